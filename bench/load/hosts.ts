import type { PostgresOptions } from "../../src/hosts/postgres/index.ts";
import {
  bundleScript,
  freePort,
  RUNTIMES,
  scratchFolder,
  startProcess,
} from "../../test/support/processes.ts";
import { startWorkerd } from "../../test/support/workerd.ts";
import { BUILT, setUp } from "../peers/processes.ts";
import { about } from "../proc.ts";

export const HOSTS = ["bun", "deno", "node", "workerd"] as const;
export type HostName = (typeof HOSTS)[number];

export interface Host {
  readonly url: string;
  readonly pid: number;
  /** All that it has printed. */
  readonly lines: readonly string[];
  stop(): Promise<unknown>;
}

export const residentMb = (pid: number): number =>
  Number(/VmRSS:\s*(\d+)/.exec(about(pid, "status"))?.[1]) / 1024;

/** The process that was started is Miniflare, and its child is workerd. */
export const serverPid = (pid: number): number =>
  Number.parseInt(about(pid, `task/${pid}/children`), 10);

export const canStore = async (name: HostName): Promise<boolean> =>
  name !== "node" || !!(await import("node:sqlite").catch(() => undefined));

export interface Place {
  readonly port?: number;
  /** Default: a new folder, on the runtimes that can store rooms. */
  readonly dataDir?: string;
  readonly sendRateHz?: number;
  /** Makes it a process of a cluster. */
  readonly cluster?: PostgresOptions;
  /** Makes it a relay. */
  readonly upstream?: string;
  /** Takes the writing of open batches out, to measure it. */
  readonly closedBatchesOnly?: boolean;
}

/** Serves the arena. */
export async function startHost(name: HostName, place: Place = {}): Promise<Host> {
  if (name === "workerd") {
    const options = { ...place, detached: false };
    const { url, pid, lines, kill } = await startWorkerd("examples/arena/worker.ts", options);
    return { url, pid: serverPid(pid), lines, stop: kill };
  }
  const folder = scratchFolder();
  const script = await bundleScript("bench/load/server.ts", folder.path);
  const defaults = { port: 0, dataDir: (await canStore(name)) ? folder.path : undefined };
  const env = { RUNTIME: name, PLACE: JSON.stringify({ ...defaults, ...place }) };
  const { url, pid, lines, kill } = await startProcess([...RUNTIMES[name], script], env, false);
  return { url, pid, lines, stop: () => kill().finally(folder.remove) };
}

/** Serves the arena's rules from Colyseus. */
export async function startColyseus(
  name: Exclude<HostName, "workerd">,
  redisUrl?: string,
): Promise<Host> {
  await setUp();
  const command = [...RUNTIMES[name], `${BUILT}/contenders/colyseus-arena.js`];
  const env = redisUrl ? { REDIS_URL: redisUrl, PORT: `${await freePort()}` } : {};
  const { url, pid, lines, kill } = await startProcess(command, env, false);
  return { url, pid, lines, stop: kill };
}

/** Serves the arena's rules with no library. */
export async function startFloor(name: Exclude<HostName, "workerd">): Promise<Host> {
  const folder = scratchFolder();
  const script = await bundleScript("bench/load/floor-server.ts", folder.path);
  const { url, pid, lines, kill } = await startProcess([...RUNTIMES[name], script], {}, false);
  return { url, pid, lines, stop: () => kill().finally(folder.remove) };
}
