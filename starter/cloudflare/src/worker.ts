// Each room is a Durable Object. Options, such as `authorize`, go after `game`.
import { createWorker } from "rollroom/cloudflare";
import game from "./game.ts";

export const { app, Room } = createWorker(game, {
  // A forgotten tab would keep its room running, and that is billed.
  idleMs: 5 * 60_000,
});
export default app;
