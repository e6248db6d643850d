import { env } from "node:process";
import { postgres } from "rollroom/postgres";
import { servedFor } from "./served.ts";

const { serve } = await import(`rollroom/${env.RUNTIME}`);
const [game, options] = servedFor(env.KIND);
const { url } = await serve(game, {
  ...options,
  port: 0,
  ...(env.DATA_DIR.startsWith("postgres:")
    ? { cluster: postgres({ url: env.DATA_DIR, leaseMs: 30_000 }) }
    : { dataDir: env.DATA_DIR }),
});
console.log(`listening ${url}`);
