import { createWorker } from "rollroom/cloudflare";
import game from "./game.ts";

export const { app, Room } = createWorker(game, { idleMs: 5 * 60_000 });
export default app;
