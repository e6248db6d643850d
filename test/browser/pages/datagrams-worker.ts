import { createWorker } from "../../../src/hosts/cloudflare/index.ts";
import { game } from "./datagrams.ts";

export const { app, Room } = createWorker(game);
export default app.get("/", (c) => c.html("<!doctype html><title>Datagrams</title><body>"));
