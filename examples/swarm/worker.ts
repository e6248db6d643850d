import { createWorker } from "rollroom/cloudflare";
import game from "./game.ts";

export const { app, Room } = createWorker(game, { publicReplays: true });
export default app;
