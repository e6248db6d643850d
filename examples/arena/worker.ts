import { createWorker, type LobbyAccess } from "rollroom/cloudflare";
import { isAllowed } from "./access.ts";
import game from "./game.ts";
import { queues } from "./queues.ts";

export const { app, Room } = createWorker(game, {
  queues,
  idleMs: 5 * 60_000,
  publicReplays: true,
  authorize: (access: LobbyAccess<{ HINT_SECRET?: string }>) =>
    isAllowed(access, access.env.HINT_SECRET),
});
export default app;
