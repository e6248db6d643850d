import { env } from "node:process";
import { postgres } from "rollroom/postgres";
import { FEATURE_GAMES } from "./features.ts";
import { game } from "./game.ts";
import { OPTIONS } from "./story.ts";

const { serve } = await import(`rollroom/${env.RUNTIME}`);
const { url } = await serve(FEATURE_GAMES[env.KIND] ?? game, {
  ...OPTIONS,
  port: 0,
  ...(env.DATA_DIR.startsWith("postgres:")
    ? { cluster: postgres({ url: env.DATA_DIR, leaseMs: 30_000 }) }
    : { dataDir: env.DATA_DIR }),
});
console.log(`listening ${url}`);
