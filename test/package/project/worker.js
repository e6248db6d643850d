import { createWorker } from "rollroom/cloudflare";
import game from "./game.js";

export const { app, Room } = createWorker(game);
export default app;
