import { defineGame, effect, input } from "rollroom";
import { playBot } from "./rules/bot.ts";
import { createFighter } from "./rules/fighter.ts";
import { advance, rivalOf } from "./rules/match.ts";
import { isPaused } from "./rules/pause.ts";
import type { Hit, State } from "./rules/types.ts";

export const MAX_NAME_LENGTH = 12;

/** A name as it is shown, whatever was typed. */
export const tidyName = (typed: unknown): string =>
  [...(typeof typed === "string" ? typed.trim() : "")].slice(0, MAX_NAME_LENGTH).join("") ||
  "Guest";

export default defineGame({
  name: "duel",
  version: 1,
  tickRate: 60,
  maxPlayers: 2,

  // Both screens show the same frame, and both players have the same delay and the same rollbacks.
  sharedClock: { inputDelayFrames: "auto" },
  // Half a second of silence pauses the fight, so a dead link costs one hit at most.
  maxSilenceMs: 500,

  // Moves are inputs and not commands, since only inputs reach the rival ahead of their frame.
  input: { x: input.axis(), y: input.axis(), punch: input.press(), kick: input.press() },
  // With the key, a hit that a rollback moves by a few frames sparks once.
  effects: { hit: effect<Hit>({ key: ({ slot, blocked }) => `${slot} ${blocked}` }) },
  payload: (given) => ({ practice: Object(given).practice === true }),
  playerData(given) {
    const { name, rating } = Object(given);
    return { name: tidyName(name), rating: Number.isFinite(rating) ? (rating as number) : null };
  },
  result: (given) => given as { winnerId: number },
  // There is no `view`. A fighter is drawn on the newest frame, and a rollback skips the start of a move.

  setup: (): State => ({
    fighters: [],
    phase: "waiting",
    phaseFrames: 0,
    round: 1,
    framesLeft: 0,
    hitStopFrames: 0,
    resumeFrames: 0,
    awaitedId: null,
  }),
  bots: {
    fillTo: ({ practice }) => (practice ? 2 : 0),
    data: { name: "Sensei" },
    play: (state, { id }, ctx) => playBot(state, id, ctx.random),
  },

  onJoin(state, { id, slot, data }) {
    state.fighters.push(createFighter({ id, slot, ...data }));
    state.fighters.sort((a, b) => a.slot - b.slot);
  },
  onLeave(state, { id }, ctx) {
    const rival = rivalOf(state, id);
    if (rival && state.phase !== "waiting") ctx.end({ winnerId: rival.id });
    else state.fighters = state.fighters.filter((fighter) => fighter.id !== id);
  },
  step(state, ctx) {
    if (!isPaused(state, ctx)) advance(state, ctx);
  },
});
