import type { Random } from "rollroom";
import { rivalOf } from "./match.ts";
import type { Controls, State } from "./types.ts";

const THINKS_EVERY_FRAMES = 12;

/** The sparring partner. Between two thoughts it returns nothing, and so holds what it held. */
export function playBot(state: State, id: number, random: Random): Partial<Controls> | undefined {
  const own = state.fighters.find((fighter) => fighter.id === id);
  const rival = rivalOf(state, id);
  if (!(own && rival) || state.phaseFrames % THINKS_EVERY_FRAMES) return undefined;
  const [forward, back, down] = [{ x: own.facing }, { x: -own.facing }, { y: 1 }];
  if (rival.fireball) return random.pick([back, { ...forward, y: -1 }]);
  // Forward and a punch after a crouch is the fireball's motion.
  if (own.action === "crouch") return random.pick([{ ...forward, punch: true }, forward]);
  if (Math.abs(rival.x - own.x) > 150) return random.pick([forward, forward, forward, {}, down]);
  return random.pick([{ punch: true }, { kick: true }, { ...down, kick: true }, back, back, {}]);
}
