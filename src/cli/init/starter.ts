// The files of a new project: those in starter/, with its name and its host filled in.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ownManifest, PACKAGE_ROOT } from "../manifest.ts";

const DENO =
  "deno run --allow-net --allow-read --allow-write=data --allow-env --allow-sys=hostname";

const processHost = (run: string, image: string, ...folders: string[]) => ({
  folders: ["process", ...folders],
  run,
  image,
  scripts: { start: `npm run build && ${run} src/server.ts` },
  packages: ["pg"],
  tools: [],
  ship: "`npm start` | Builds and serves the game for real, as the Dockerfile does. It reads `PORT`, `HOST`, `PROXIES` and `DATABASE_URL`",
});

export const HOSTS = {
  cloudflare: {
    folders: ["cloudflare"],
    scripts: { deploy: "npm run build && wrangler deploy" },
    packages: [],
    tools: ["@cloudflare/vite-plugin", "wrangler"],
    ship: "`npm run deploy` | Puts the game on Cloudflare, after asking you to log in",
  },
  bun: processHost("bun", "oven/bun", "bun"),
  deno: processHost(DENO, "denoland/deno"),
};
export type Host = keyof typeof HOSTS;

function manifestOf(name: string, host: Host, rollroom: string): string {
  const own = ownManifest();
  // The versions that this release was tested with.
  const versions = (...names: string[]) =>
    Object.fromEntries(names.map((it) => [it, own.devDependencies[it]]));
  const manifest = {
    name,
    private: true,
    type: "module",
    scripts: {
      dev: "vite",
      // On Node alone, so that a build does not depend on the browsers that a machine has.
      build: "npm run check -- --engines node && vite build",
      ...HOSTS[host].scripts,
      test: "vitest run",
      check: "tsc && rollroom check src/game.ts",
    },
    dependencies: { ...versions("hono", ...HOSTS[host].packages), rollroom },
    devDependencies: versions("@types/node", "typescript", "vite", "vitest", ...HOSTS[host].tools),
  };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

function* filesIn(folder: string, prefix = ""): Iterable<[path: string, text: string]> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    // npm leaves a .gitignore out of a package, so such files are stored without their dot.
    const name = prefix + entry.name.replace(/^\w+ignore$/, ".$&");
    if (entry.isDirectory()) yield* filesIn(path, `${name}/`);
    else yield [name, readFileSync(path, "utf8")];
  }
}

/** The text in starter/ that stands for something of the project's own, and what takes its place. */
function blanksOf(name: string, host: Host): Record<string, string> {
  const facts = HOSTS[host];
  const common = { SHIP: facts.ship, "my-game": name };
  if (!("run" in facts)) return common;
  const asList = (command: string): string => `["${command.replaceAll(" ", '", "')}"]`;
  return {
    ...common,
    "rollroom/bun": `rollroom/${host}`,
    '["bun"]': asList(facts.run),
    $START: asList(`${facts.run} src/server.ts`),
    $IMAGE: `${facts.image}:${ownManifest().devDependencies[host]}`,
    // Each image has a user of its program's name.
    $USER: host,
  };
}

/** Each file's text, by its path. `rollroom` is what package.json is to depend on. */
export function starterFiles(name: string, host: Host, rollroom: string): Map<string, string> {
  const files = new Map([["package.json", manifestOf(name, host, rollroom)]]);
  const blanks = Object.entries(blanksOf(name, host));
  for (const folder of ["common", ...HOSTS[host].folders]) {
    for (const [path, text] of filesIn(join(PACKAGE_ROOT, "starter", folder))) {
      files.set(
        path,
        blanks.reduce((filled, blank) => filled.replaceAll(...blank), text),
      );
    }
  }
  return files;
}
