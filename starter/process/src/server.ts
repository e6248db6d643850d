import { env } from "node:process";
import { serve } from "rollroom/bun";
import { postgres } from "rollroom/postgres";
import game from "./game.ts";

// Set HOST to 0.0.0.0 to let other machines in.
const { PORT = 8787, HOST, DATABASE_URL, PROXIES, ROLLROOM_DEV } = env;
const { url } = await serve(game, {
  port: +PORT,
  hostname: HOST,
  // On Postgres, any number of these share the rooms. Without it, this one keeps them in data/.
  cluster: DATABASE_URL ? postgres({ url: DATABASE_URL }) : undefined,
  // How many proxies stand in front, so that limits count against each player's own address.
  trustProxy: PROXIES ? +PROXIES : undefined,
  // In development, Vite serves the page and passes the rooms on to this server.
  publicDir: ROLLROOM_DEV ? undefined : "dist",
  // A forgotten tab would keep its room running.
  idleMs: 5 * 60_000,
});
if (!ROLLROOM_DEV) console.log(`Ready on ${url}`);
