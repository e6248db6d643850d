import { createWorker } from "rollroom/cloudflare";
import game from "./game.ts";

export const { app, Room } = createWorker(game);
export default app;
