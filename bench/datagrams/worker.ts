import { createWorker } from "rollroom/cloudflare";
import { gameAt } from "./game.ts";

declare const TICK_RATE: number;

export const { app, Room } = createWorker(gameAt(TICK_RATE));
export default app.get("/", (c) => c.html("<!doctype html><title>Datagrams</title>"));
