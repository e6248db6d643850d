import { Hono } from "hono";
import { RollroomError } from "rollroom";
import { createWorker } from "rollroom/cloudflare";
import game, { ROOM_OPTIONS } from "./game.ts";

const MOON_SECONDS = 4;
const MOON_EVERY_MS = 30_000;

const rooms = createWorker(game, ROOM_OPTIONS);
export const { Room } = rooms;

const app = new Hono();

// Anyone may ask, but the server picks the event. A room applies one event for each key, so a key
// that changes twice a minute is the rate limit.
app.post("/rooms/:id/moon", async (c) => {
  const nowMs = Date.now();
  const key = `moon ${Math.floor(nowMs / MOON_EVERY_MS)}`;
  const moon = { name: "moon", data: { seconds: MOON_SECONDS }, key } as const;
  try {
    const { duplicate } = await rooms.sendEvent(c.env, c.req.param("id"), moon);
    return c.json({ rose: !duplicate, nextInMs: MOON_EVERY_MS - (nowMs % MOON_EVERY_MS) });
  } catch (error) {
    if (!(error instanceof RollroomError)) throw error;
    return c.text(error.message, error.code === "room_not_found" ? 404 : 400);
  }
});

export default app.route("/", rooms.app);
