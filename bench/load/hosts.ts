import { readFileSync } from "node:fs";
import {
  bundleScript,
  RUNTIMES,
  scratchFolder,
  startProcess,
} from "../../test/support/processes.ts";
import { startWorkerd } from "../../test/support/workerd.ts";

export const HOSTS = ["bun", "deno", "node", "workerd"] as const;
export type HostName = (typeof HOSTS)[number];

export interface Host {
  readonly url: string;
  readonly pid: number;
  stop(): Promise<unknown>;
}

/** Linux counts a process's time in hundredths of a second. */
const MS_PER_TICK = 10;

const about = (pid: number, file: string): string => readFileSync(`/proc/${pid}/${file}`, "utf8");

export function cpuMs(pid: number): number {
  const [user, system] = `${about(pid, "stat").split(") ")[1]}`.split(" ").slice(11, 13);
  return MS_PER_TICK * (Number(user) + Number(system));
}

export const residentMb = (pid: number): number =>
  Number(/VmRSS:\s*(\d+)/.exec(about(pid, "status"))?.[1]) / 1024;

export const canStore = async (name: HostName): Promise<boolean> =>
  name !== "node" || !!(await import("node:sqlite").catch(() => undefined));

/** Serves the arena, storing its rooms where the runtime can; or relays to `upstream`. */
export async function startHost(name: HostName, upstream?: Host): Promise<Host> {
  if (name === "workerd") {
    const { url, pid, kill } = await startWorkerd("examples/arena/worker.ts", { detached: false });
    // The process that was started is Miniflare, and its child is workerd.
    return { url, pid: Number.parseInt(about(pid, `task/${pid}/children`), 10), stop: kill };
  }
  const folder = scratchFolder();
  const script = await bundleScript("bench/load/server.ts", folder.path);
  const env = {
    RUNTIME: name,
    UPSTREAM: upstream?.url,
    DATA_DIR: (await canStore(name)) ? folder.path : undefined,
  };
  const { url, pid, kill } = await startProcess([...RUNTIMES[name], script], env, false);
  return { url, pid, stop: () => kill().finally(folder.remove) };
}
