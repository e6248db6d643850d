import { join, resolve } from "node:path";
import { build } from "esbuild";
import { packagedWasm } from "../../src/cli/bundle.ts";
import { scratchFolder, startProcess } from "./processes.ts";

/**
 * Runs a worker on real workerd. `assets` is a folder of static files; `dataDir` and `port` let a
 * second start take over from a first; `define` replaces names in the source.
 */
export async function startWorkerd(
  entry,
  { assets, dataDir, port = 0, define, bindings, d1, detached } = {},
) {
  const folder = scratchFolder();
  const scriptPath = join(folder.path, "worker.mjs");
  await build({
    entryPoints: [entry],
    outfile: scriptPath,
    bundle: true,
    format: "esm",
    target: "es2022",
    conditions: ["workerd"],
    loader: { ".wasm": "copy" },
    plugins: [packagedWasm],
    define,
  });
  const options = {
    scriptPath,
    modulesRoot: folder.path,
    port,
    bindings,
    d1Databases: d1,
    d1Persist: dataDir,
    durableObjectsPersist: dataDir ?? join(folder.path, "data"),
    assets: assets && { directory: resolve(assets), routerConfig: { has_user_worker: true } },
  };
  // Miniflare only starts workerd, and loads faster on a recent Node.
  const node = process.env.NEW_NODE ?? process.execPath;
  const command = [node, "test/support/miniflare.js", JSON.stringify(options)];
  const server = await startProcess(command, { TMPDIR: folder.path }, detached);
  const kill = (signal?) => server.kill(signal).finally(folder.remove);
  return { ...server, kill, close: () => kill() };
}
