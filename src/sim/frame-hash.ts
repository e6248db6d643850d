import { digest } from "../base/digest.ts";
import type { Game } from "./game-types.ts";
import type { Moment } from "./moment.ts";
import { type Member, presenceOf } from "./roster.ts";

/** One list serves every hash, and keeps its memory from one to the next. */
const lanes: number[] = [];

/** 32 bits over all that decides later frames. */
export function hashFrame(game: Game, moment: Moment): number {
  const { frame, state, checkpoint, roster, history, sleep } = moment;
  // Before any lane is set, since a store may run a simulation of its own.
  const stateHash = game.store.hash(state);
  const historyHash = history?.hash();
  let at = 0;
  lanes[at++] = frame;
  lanes[at++] = stateHash;
  for (let i = 0; i < checkpoint.length; i++) lanes[at++] = checkpoint[i] as number;
  for (let place = 0; place < roster.length; place++) {
    const { player, values } = roster[place] as Member;
    lanes[at++] = player.id;
    lanes[at++] = player.slot;
    lanes[at++] = presenceOf(player);
    for (let i = 0; i < values.length; i++) lanes[at++] = values[i] as number;
  }
  if (historyHash !== undefined) lanes[at++] = historyHash;
  if (sleep) {
    lanes[at++] = sleep.sleptMs;
    lanes[at++] = sleep.untilMs ?? -1;
  }
  lanes.length = at;
  return digest(lanes) >>> 0;
}
