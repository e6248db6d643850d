// A cluster that passes for one host: every request comes in at a process that owns nothing.
import { newDatabase, query } from "./postgres.ts";

const databases = new Map();

/** `start(runtime, cluster, isFront)` starts one process. A `dataDir` names the database to come back to. */
export async function startForwarding(start, dataDir) {
  const url = databases.get(dataDir) ?? (await newDatabase());
  if (dataDir) databases.set(dataDir, url);
  // No test of these waits for a lease, and none may lose one to a busy machine.
  const cluster = { url, leaseMs: 30_000 };
  const [owner, front] = await Promise.all([
    start("bun", cluster, false),
    start("node", cluster, true),
  ]);
  return {
    url: front.url,
    get lines() {
      return [...owner.lines, ...front.lines];
    },
    async kill(signal) {
      await Promise.all([front.kill(signal), owner.kill(signal)]);
      await query(url, "DELETE FROM rollroom.processes");
    },
  };
}
