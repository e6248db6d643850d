import { execSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";
import { Child } from "../child-process.ts";
import type { Calls } from "./child.ts";

const ROOT = resolve("bench/peers");
/** From here, the bundles find the peers first, and then the repository's own packages. */
export const BUILT = `${ROOT}/node_modules/.cache/built`;
const INSTALLED_LOCK = `${ROOT}/node_modules/.installed-lock`;
const LOBBY_PARTS = ["lobby/child.ts", "lobby/colyseus.ts", "lobby/rollroom.ts"];

/** Installs the peers, unless they are there at the locked versions, and bundles the contenders. */
export async function setUp(): Promise<void> {
  const lock = readFileSync(`${ROOT}/package-lock.json`, "utf8");
  if (!existsSync(INSTALLED_LOCK) || readFileSync(INSTALLED_LOCK, "utf8") !== lock) {
    console.error("Installing the peers in bench/peers.");
    execSync("npm ci --ignore-scripts --no-audit --no-fund --loglevel=error", {
      cwd: ROOT,
      stdio: ["ignore", 2, 2],
    });
    writeFileSync(INSTALLED_LOCK, lock);
  }
  rmSync(BUILT, { recursive: true, force: true });
  await build({
    absWorkingDir: ROOT,
    entryPoints: ["child.ts", "contenders/*.ts", ...LOBBY_PARTS],
    outdir: BUILT,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    alias: { rollroom: "../../src/sim/index.ts", "netplayjs/src": "./node_modules/netplayjs/src" },
  });
}

export const startChild = (): Child<Calls> => new Child(`${BUILT}/child.js`);
