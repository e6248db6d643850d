import { env } from "node:process";
import { FEATURE_GAMES } from "./features.ts";
import { game } from "./game.ts";
import { OPTIONS } from "./story.ts";

const { serve } = await import(`rollroom/${env.RUNTIME}`);
const { url } = await serve(FEATURE_GAMES[env.KIND] ?? game, {
  ...OPTIONS,
  port: 0,
  dataDir: env.DATA_DIR,
});
console.log(`listening ${url}`);
