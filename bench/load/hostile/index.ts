import { prepare } from "../../../src/sim/game.ts";
import { gameOf } from "../../../test/operating/fixture/game.ts";
import {
  bundleScript,
  RUNTIMES,
  scratchFolder,
  startProcess,
} from "../../../test/support/processes.ts";
import { startWorkerd } from "../../../test/support/workerd.ts";
import type { Row } from "../../benchmark.ts";
import { canStore, type Host, type HostName, residentMb, serverPid } from "../hosts.ts";
import { Attacker } from "./attacker.ts";
import { TRIES, type Try } from "./tries.ts";

export const TRY_NAMES = Object.keys(TRIES) as (keyof typeof TRIES)[];

/** A host that passes this is killed, and its row says so. */
const MAX_HOST_MB = 3000;
const WATCH_MS = 50;
/** For the healthy room to make up what it can, and for the last gap to close. */
const AFTER_MS = 300;

async function startTarget(name: HostName, folder: string, { options = {} }: Try): Promise<Host> {
  const { inMemory, ...rest } = options;
  const dataDir = !inMemory && (await canStore(name)) ? `${folder}/data` : undefined;
  const { url, pid, lines, kill } = await (name === "workerd"
    ? startWorkerd("test/operating/fixture/worker.ts", {
        define: { CONFIG: JSON.stringify(rest) },
        detached: false,
      })
    : startProcess(
        [...RUNTIMES[name], await bundleScript("test/operating/fixture/process.ts", folder)],
        { CONFIG: JSON.stringify({ port: 0, trustProxy: 1, dataDir, ...rest }) },
        false,
      ));
  return { url, pid: name === "workerd" ? serverPid(pid) : pid, lines, stop: kill };
}

async function attack(host: Host, attempt: Try, seconds: number): Promise<Row> {
  const stop = new AbortController();
  const deadline = setTimeout(() => stop.abort(), 1000 * seconds);
  let peakMb = 0;
  const watch = setInterval(() => {
    try {
      peakMb = Math.max(peakMb, residentMb(host.pid));
      if (peakMb > MAX_HOST_MB) process.kill(host.pid, "SIGKILL");
    } catch {
      // The host has died, which the healthy room's row will show.
      stop.abort();
    }
  }, WATCH_MS);
  try {
    const outcome = await attempt.run(new Attacker(host, stop.signal));
    await new Promise((resume) => setTimeout(resume, AFTER_MS));
    const memory = `${peakMb.toFixed(0)} MB${peakMb > MAX_HOST_MB ? ", and killed" : ""}`;
    return { outcome, "peak memory": memory };
  } finally {
    clearTimeout(deadline);
    clearInterval(watch);
    stop.abort();
  }
}

/** Each try gets a new host, with one healthy room on it, and at most `seconds`. */
export async function hostile(
  name: HostName,
  tries: typeof TRY_NAMES,
  seconds: number,
): Promise<Row[]> {
  await prepare(gameOf());
  const rows: Row[] = [];
  for (const attempt of tries.map((key): Try => TRIES[key])) {
    if (name === "workerd" && attempt.onWorkerd === false) continue;
    const [folder, own] = [scratchFolder(), scratchFolder()];
    const host = await startTarget(name, folder.path, attempt);
    try {
      const script = await bundleScript("bench/load/hostile/healthy.ts", own.path);
      const healthy = await startProcess([process.execPath, script], { URL: host.url }, false);
      const row = await attack(host, attempt, seconds).finally(healthy.kill);
      const { rate, gapMs } = JSON.parse(`${healthy.lines.at(-1)}`);
      const frames = { "frames/s": rate.toFixed(1), "longest gap": `${gapMs.toFixed(0)} ms` };
      rows.push({ try: attempt.what, ...frames, ...row });
    } finally {
      await host.stop();
      folder.remove();
      own.remove();
    }
  }
  return rows;
}
