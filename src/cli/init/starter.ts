// The files of a new project: those in starter/, with its name and its host filled in.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ownManifest, PACKAGE_ROOT } from "../manifest.ts";

const DENO = "deno run --allow-net --allow-read --allow-write=data --allow-env";

const processHost = (run: string) => ({
  folder: "process",
  scripts: {
    dev: `node dev.js ${run} src/server.ts`,
    start: `npm run build && ${run} src/server.ts`,
  },
  tools: [],
  ship: "`npm start` | Builds and serves the game for real. It reads `PORT` and `HOST`",
});

export const HOSTS = {
  cloudflare: {
    folder: "cloudflare",
    scripts: { dev: "wrangler dev", deploy: "wrangler deploy" },
    tools: ["wrangler"],
    ship: "`npm run deploy` | Puts the game on Cloudflare, after asking you to log in",
  },
  bun: processHost("bun"),
  deno: processHost(DENO),
};
export type Host = keyof typeof HOSTS;

function manifestOf(name: string, host: Host, rollroom: string): string {
  const own = ownManifest();
  // The versions that this release was tested with.
  const versions = (...names: string[]) =>
    Object.fromEntries(names.map((it) => [it, own.devDependencies[it] ?? own.dependencies[it]]));
  const manifest = {
    name,
    private: true,
    type: "module",
    scripts: {
      ...HOSTS[host].scripts,
      build: "esbuild src/page.ts --bundle --minify --sourcemap --format=esm --outdir=public",
      test: "vitest run",
      check: "tsc && rollroom check src/game.ts",
    },
    dependencies: { ...versions("hono"), rollroom },
    devDependencies: versions(
      "@types/node",
      "esbuild",
      "typescript",
      "vitest",
      ...HOSTS[host].tools,
    ),
  };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

function* filesIn(folder: string, prefix = ""): Iterable<[path: string, text: string]> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    // npm leaves a .gitignore out of a package.
    const name = prefix + entry.name.replace(/^gitignore$/, ".gitignore");
    if (entry.isDirectory()) yield* filesIn(path, `${name}/`);
    else yield [name, readFileSync(path, "utf8")];
  }
}

/** Each file's text, by its path. `rollroom` is what package.json is to depend on. */
export function starterFiles(name: string, host: Host, rollroom: string): Map<string, string> {
  const files = new Map([["package.json", manifestOf(name, host, rollroom)]]);
  for (const folder of ["common", HOSTS[host].folder]) {
    for (const [path, text] of filesIn(join(PACKAGE_ROOT, "starter", folder))) {
      const hosted = text
        .replace("SHIP", HOSTS[host].ship)
        .replace("rollroom/bun", `rollroom/${host}`);
      files.set(path, hosted.replaceAll("my-game", name));
    }
  }
  return files;
}
