import { joinRoom } from "rollroom/client";

const FRAMES = 20;

/** Plays in a room of its own, until a desync or for some frames. */
export async function playWith(game) {
  const room = await joinRoom(game, { url: location.origin, roomId: crypto.randomUUID() });
  const last = room.confirmed.frame + FRAMES;
  while (room.confirmed.frame < last && !room.stats.desyncs) {
    await new Promise((wake) => setTimeout(wake, 20));
  }
  room.leave();
  return room.stats.desyncs ? "desync" : "exact";
}
