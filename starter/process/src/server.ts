import { env } from "node:process";
import { serve } from "rollroom/bun";
import game from "./game.ts";

// Set HOST to 0.0.0.0 to let other machines in.
const { PORT = 8787, HOST, ROLLROOM_DEV } = env;
const { url } = await serve(game, {
  port: +PORT,
  hostname: HOST,
  // In development, Vite serves the page and passes the rooms on to this server.
  publicDir: ROLLROOM_DEV ? undefined : "dist",
  // A forgotten tab would keep its room running.
  idleMs: 5 * 60_000,
});
if (!ROLLROOM_DEV) console.log(`Ready on ${url}`);
