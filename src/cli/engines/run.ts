import { readdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { bundle } from "../bundle.ts";
import { inScratchFolder } from "../scratch.ts";
import { answering, outputListener } from "./answer.ts";
import { askBrowser } from "./browser.ts";
import { type Launch, whileRunning } from "./child.ts";
import type { Engine } from "./find.ts";

export interface Job {
  /** A module whose default export is called as `(input, ...modules)`, and may be async. */
  readonly entry: string;
  /** Files whose exports the entry is given, such as a game. */
  readonly modules?: readonly string[];
  /** JSON. */
  readonly input?: unknown;
  /** Default: two minutes. */
  readonly timeoutMs?: number;
}

/** Unlike most developers' machines, so that a game which reads its zone or language shows it. */
const ELSEWHERE = { TZ: "Pacific/Chatham", LC_ALL: "tr_TR.UTF-8" };

const PROCESSES: Record<string, Launch> = {
  node: { args: [], env: ELSEWHERE },
  bun: { args: ["run", "--no-install"], env: { DO_NOT_TRACK: "1" } },
  deno: {
    args: ["run", "--allow-all", "--no-config", "--no-lock", "--no-remote"],
    env: { DENO_NO_UPDATE_CHECK: "1" },
  },
};

/** `workerd test` calls a Worker's `test` handler, and needs no port. */
async function workerd(folder: string): Promise<Launch> {
  const wasm = (await readdir(folder)).filter((file) => file.endsWith(".wasm"));
  const modules = [
    '(name = "main.mjs", esModule = embed "main.mjs")',
    ...wasm.map((file) => `(name = "${file}", wasm = embed "${file}")`),
  ];
  const config = join(folder, "config.capnp");
  await writeFile(
    config,
    `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (services = [(name = "main", worker = (
  modules = [${modules.join(", ")}],
  compatibilityDate = "2024-09-23",
  compatibilityFlags = ["nodejs_compat", "enable_weak_ref"],
))]);`,
  );
  return { args: ["test", config] };
}

function sourceOf({ entry, modules = [], input }: Job): string {
  const from = (file: string): string => `from ${JSON.stringify(resolve(file))};`;
  return [
    `import entry ${from(entry)}`,
    ...modules.map((file, i) => `import * as module${i} ${from(file)}`),
    answering(
      `entry(JSON.parse(${JSON.stringify(JSON.stringify(input ?? null))}), ${modules.map((_, i) => `module${i}`)})`,
    ),
  ].join("\n");
}

/**
 * Bundles a job, runs it on an engine, and gives what its entry returned, through JSON.
 *
 * @throws `EngineFailure` if there is no answer; `bad_game` if the job does not compile.
 * @example
 * const verdict = await runOnEngine(findEngine("bun"), { entry: "verify.ts", input: { seed: 1 } });
 */
export function runOnEngine(engine: Engine, job: Job): Promise<unknown> {
  const { name, path } = engine;
  const { timeoutMs = 120_000 } = job;
  const source = sourceOf(job);
  return inScratchFolder(async (folder) => {
    const main = join(folder, "main.mjs");
    const launch = PROCESSES[name];
    if (launch) {
      await bundle(`${source}\nanswer().then(console.log);`, "process", main);
      return whileRunning(
        path,
        { ...launch, args: [...launch.args, main] },
        timeoutMs,
        outputListener(),
      );
    }
    if (name === "workerd") {
      const worker = "export default { test: () => answer().then(console.log) };";
      await bundle(`${source}\n${worker}`, "workerd", main);
      return whileRunning(path, await workerd(folder), timeoutMs, outputListener());
    }
    await bundle(`${source}\nexport { answer };`, "browser", main);
    return askBrowser(engine, folder, timeoutMs);
  });
}
