import { type Access, createWorker } from "rollroom/cloudflare";
import { isAllowed } from "./access.ts";
import game from "./game.ts";

export const { app, Room } = createWorker(game, {
  publicReplays: true,
  authorize: (access: Access<{ HINT_SECRET?: string }>) =>
    isAllowed(access, access.env.HINT_SECRET),
});
export default app;
