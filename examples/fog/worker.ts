import { Hono } from "hono";
import { RollroomError } from "rollroom";
import { createWorker } from "rollroom/cloudflare";
import game, { ROOM_OPTIONS } from "./game.ts";

const MOON_SECONDS = 4;

const rooms = createWorker(game, { ...ROOM_OPTIONS, idleMs: 5 * 60_000 });
export const { Room } = rooms;

const app = new Hono();

// Anyone may ask, but the server picks the event. A room applies one event for each key, so a key
// that changes once a second bounds what a crowd can send. How often the moon rises is up to the rules.
app.post("/rooms/:id/moon", async (c) => {
  const key = `moon ${Math.floor(Date.now() / 1000)}`;
  const moon = { name: "moon", data: { seconds: MOON_SECONDS }, key } as const;
  try {
    return c.json(await rooms.sendEvent(c.env, c.req.param("id"), moon));
  } catch (error) {
    if (!(error instanceof RollroomError)) throw error;
    return c.text(error.message, error.code === "room_not_found" ? 404 : 400);
  }
});

export default app.route("/", rooms.app);
