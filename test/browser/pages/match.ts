import { joinRoom } from "../../../src/page/index.ts";
import { probe } from "../../support/games.ts";

/** Joins and plays, the same way in a page and on Node. */
export async function play(options) {
  const room = await joinRoom(probe, options);
  const joinedOn = room.confirmed.frame;
  const hashes = {};
  room.on("confirmed", ({ frame, hash }) => {
    hashes[frame] = hash;
    if (frame % 3 === 0) room.setInput({ x: 2 * Math.random() - 1, aim: 7 * Math.random() });
  });
  return { room, record: () => ({ joinedOn, hashes, stats: room.stats, error: room.error }) };
}
