// What Linux says of another process.
import { readFileSync } from "node:fs";

/** Linux counts a process's time in hundredths of a second. */
const MS_PER_TICK = 10;

export const about = (pid: number, file: string): string =>
  readFileSync(`/proc/${pid}/${file}`, "utf8");

export function cpuMs(pid: number): number {
  const [user, system] = `${about(pid, "stat").split(") ")[1]}`.split(" ").slice(11, 13);
  return MS_PER_TICK * (Number(user) + Number(system));
}
