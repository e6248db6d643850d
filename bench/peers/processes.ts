import { type ChildProcess, execSync, fork } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";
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

export class Child {
  readonly #process: ChildProcess;
  readonly #exit: Promise<unknown>;

  constructor() {
    this.#process = fork(`${BUILT}/child.js`, { execArgv: ["--expose-gc"] });
    this.#exit = new Promise((resolve) => this.#process.once("exit", resolve));
  }

  call<Name extends keyof Calls>(
    name: Name,
    ...args: Parameters<Calls[Name]>
  ): Promise<Awaited<ReturnType<Calls[Name]>>> {
    return new Promise((resolve, reject) => {
      this.#exit.then(() =>
        reject(new Error(`A contender stopped before its "${name}" was done.`)),
      );
      this.#process.once("message", ([result]: [never]) => resolve(result));
      // If it cannot be sent, the exit says so.
      this.#process.send([name, ...args], () => {});
    });
  }

  /** @throws if it had stopped by itself, which spoils what was measured beside it. */
  async stop(): Promise<void> {
    this.#process.kill("SIGKILL");
    if ((await this.#exit) !== null) throw new Error("A contender failed. Its error is above.");
  }
}
