import { env } from "node:process";
import { serve } from "rollroom/bun";
import game from "./game.ts";

// Set HOST to 0.0.0.0 to let other machines in.
const { PORT = 8787, HOST } = env;
const options = { port: +PORT, hostname: HOST, publicDir: "public", dataDir: "data" };
console.log(`Ready on ${(await serve(game, options)).url}`);
