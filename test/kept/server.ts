import { env } from "node:process";
import { game } from "./game.ts";
import { OPTIONS } from "./story.ts";

const { serve } = await import(`rollroom/${env.RUNTIME}`);
const { url } = await serve(game, { ...OPTIONS, port: 0, dataDir: env.DATA_DIR });
console.log(`listening ${url}`);
