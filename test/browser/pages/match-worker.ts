import { createWorker } from "../../../src/hosts/cloudflare/index.ts";
import { probe } from "../../support/games.ts";

export const { app, Room } = createWorker(probe);
export default app.get("/", (c) => c.html("<!doctype html><title>Match</title>"));
