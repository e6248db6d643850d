import { env } from "node:process";
import { fileURLToPath } from "node:url";
import { serve } from "rollroom/deno";
import { isAllowed } from "./access.ts";
import game from "./game.ts";

const server = await serve(game, {
  port: Number(env.PORT || 8787),
  hostname: env.HOST || "127.0.0.1",
  publicDir: fileURLToPath(new URL("public", import.meta.url)),
  dataDir: env.DATA_DIR || "data",
  publicReplays: true,
  authorize: (access) => isAllowed(access, env.HINT_SECRET),
});
console.log(`The arena is at ${server.url}`);
