// The process under load: the arena, or a relay if UPSTREAM is set.
import { env } from "node:process";
import game from "../../examples/arena/game.ts";

const host = await import(`rollroom/${env.RUNTIME}`);
const server = await (env.UPSTREAM
  ? host.serveRelay({ port: 0, upstream: env.UPSTREAM })
  : host.serve(game, { port: 0, dataDir: env.DATA_DIR }));
console.log(`listening ${server.url}`);
