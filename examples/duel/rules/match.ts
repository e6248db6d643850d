//   waiting ──▶ countdown ──▶ fight ──▶ roundOver ──▶ the end
//                   ▲─────────────────────┘
import { act, roundStart } from "./fighter.ts";
import { exchangeHits, separate } from "./hits.ts";
import { readControls } from "./motion.ts";
import type { Context, Fighter, State } from "./types.ts";

export const WINS_NEEDED = 2;
export const COUNTDOWN_FRAMES = 180;
const ROUND_FRAMES = 60 * 60;
const ROUND_OVER_FRAMES = 140;

export const rivalOf = (state: State, id: number): Fighter | undefined =>
  state.fighters.find((fighter) => fighter.id !== id);

/** The one with more health. A draw has none, and is fought again. */
export const leaderOf = (state: State): Fighter | undefined =>
  state.fighters.find(({ id, health }) => health > (rivalOf(state, id)?.health ?? 0));

function enter(state: State, phase: State["phase"]): void {
  state.phase = phase;
  state.phaseFrames = 0;
}

function startRound(state: State): void {
  for (const fighter of state.fighters) Object.assign(fighter, roundStart(fighter.slot));
  state.framesLeft = ROUND_FRAMES;
  enter(state, "countdown");
}

function moveBoth(a: Fighter, b: Fighter): void {
  const [ax, bx] = [a.x, b.x];
  act(a, bx);
  act(b, ax);
  separate(a, b);
}

function fight(state: State, a: Fighter, b: Fighter, ctx: Context): void {
  for (const { id, input } of ctx.players) readControls(id === a.id ? a : b, input);
  // Hit stop gives a blow its weight, and gives the network time: a rollback within it moves nothing.
  if (state.hitStopFrames) {
    state.hitStopFrames--;
    return;
  }
  if (a.health && b.health && state.framesLeft) {
    state.framesLeft--;
    moveBoth(a, b);
    exchangeHits(state, a, b, ctx);
    return;
  }
  const winner = leaderOf(state);
  if (winner) winner.wins++;
  for (const fighter of [a, b]) Object.assign(fighter, { directions: [], buffered: null });
  enter(state, "roundOver");
}

/** One frame of a match that is not paused. */
export function advance(state: State, ctx: Context): void {
  const [a, b] = state.fighters;
  if (!(a && b)) return;
  state.phaseFrames++;
  if (state.phase === "waiting") startRound(state);
  else if (state.phase === "fight") fight(state, a, b, ctx);
  else if (state.phase === "countdown") {
    if (state.phaseFrames >= COUNTDOWN_FRAMES) enter(state, "fight");
  } else if (state.phaseFrames < ROUND_OVER_FRAMES) moveBoth(a, b);
  else {
    const champion = state.fighters.find(({ wins }) => wins >= WINS_NEEDED);
    if (champion) ctx.end({ winnerId: champion.id });
    else {
      state.round++;
      startRound(state);
    }
  }
}
