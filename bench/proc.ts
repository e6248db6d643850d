// What Linux says of another process.
import { readdirSync, readFileSync } from "node:fs";

/** Linux counts a process's time in hundredths of a second. */
const MS_PER_TICK = 10;

export const about = (pid: number, file: string): string =>
  readFileSync(`/proc/${pid}/${file}`, "utf8");

export function cpuMs(pid: number): number {
  const [user, system] = `${about(pid, "stat").split(") ")[1]}`.split(" ").slice(11, 13);
  return MS_PER_TICK * (Number(user) + Number(system));
}

/** The time of each thread of a process and of its children, which the scheduler counts exactly. */
function threadMs(pid: number, into = new Map<string, number>()): Map<string, number> {
  try {
    for (const id of readdirSync(`/proc/${pid}/task`)) {
      into.set(id, Number.parseInt(about(pid, `task/${id}/schedstat`), 10) / 1e6);
      for (const child of about(pid, `task/${id}/children`).match(/\d+/g) ?? [])
        threadMs(+child, into);
    }
  } catch (thrown) {
    if (!["ENOENT", "ESRCH"].includes(Object(thrown).code)) throw thrown;
  }
  return into;
}

/** Gives a function that tells the share of a core which a process and its children have taken since. */
export function meter(pid: number): () => number {
  const [before, startMs] = [threadMs(pid), performance.now()];
  return () =>
    [...threadMs(pid)].reduce((sum, [id, ms]) => sum + ms - (before.get(id) ?? 0), 0) /
    (performance.now() - startMs);
}
