import { env } from "node:process";
import { fileURLToPath } from "node:url";
import type { ServeOptions } from "rollroom/bun";
import { mayHint } from "./access.ts";
import { queues } from "./queues.ts";

/** How the arena is served from a process, on Bun or Deno. */
export const options: ServeOptions = {
  port: Number(env.PORT || 8787),
  hostname: env.HOST || "127.0.0.1",
  publicDir: fileURLToPath(new URL("public", import.meta.url)),
  dataDir: env.DATA_DIR || "data",
  queues,
  idleMs: 5 * 60_000,
  publicReplays: true,
  authorizeAdmin: (access) => mayHint(access, env.HINT_SECRET),
};
