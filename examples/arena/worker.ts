import { type AdminAccess, createWorker } from "rollroom/cloudflare";
import { mayHint } from "./access.ts";
import game from "./game.ts";
import { queues } from "./queues.ts";

export const { app, Room } = createWorker(game, {
  queues,
  idleMs: 5 * 60_000,
  publicReplays: true,
  authorizeAdmin: (access: AdminAccess<{ HINT_SECRET?: string }>) =>
    mayHint(access, access.env.HINT_SECRET),
});
export default app;
