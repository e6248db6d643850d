// The process under load: the arena, or a relay.
import { env } from "node:process";
import game from "../../examples/arena/game.ts";

const host = await import(`rollroom/${env.RUNTIME}`);
const { port, dataDir, upstream } = JSON.parse(`${env.PLACE}`);
const server = await (upstream
  ? host.serveRelay({ port, upstream })
  : host.serve(game, { port, dataDir }));
console.log(`listening ${server.url}`);
