// The process under load: the arena, or a relay.
import { env } from "node:process";
import game from "../../examples/arena/game.ts";

const host = await import(`rollroom/${env.RUNTIME}`);
const {
  port,
  dataDir = false,
  sendRateHz,
  upstream,
  cluster,
  closedBatchesOnly,
} = JSON.parse(`${env.PLACE}`);
if (closedBatchesOnly) {
  const entry = import.meta.resolve(`rollroom/${env.RUNTIME}`);
  const { SqliteStore } = await import(new URL("process/sqlite/store.js", entry).href);
  if (!SqliteStore.prototype.keepOpenBatch) throw new Error("There is nothing to take out.");
  SqliteStore.prototype.keepOpenBatch = undefined;
}
const server = await (upstream
  ? host.serveRelay({ port, upstream })
  : host.serve(game, {
      port,
      ...(cluster
        ? { cluster: (await import("rollroom/postgres")).postgres(cluster) }
        : { dataDir }),
      sendRateHz,
      maxRoomsPerAddress: 1000,
      maxRoomsPerMinute: 10_000,
      authorizeAdmin: () => true,
    }));
console.log(`listening ${server.url}`);
