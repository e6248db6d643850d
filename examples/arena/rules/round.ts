import { stateMachine } from "rollroom";
import { allHereAreReady, stepGathering } from "./gathering.ts";
import { countRound } from "./match.ts";
import { stance } from "./ships.ts";
import type { Ctx, Phase, Ship, State } from "./types.ts";

export const WINNING_SCORE = 10;
export const ROUND_FRAMES = 3600;
export const BREAK_FRAMES = 240;

export const round = stateMachine<Phase, State, Ctx>({
  initial: "playing",
  states: {
    gathering: {
      onExit(state) {
        for (const ship of state.ships.values()) delete ship.ready;
        delete state.expected;
      },
    },
    playing: {
      onEnter(state, ctx) {
        for (const ship of state.ships.values()) {
          ship.score = 0;
          stance.enter(ship.stance, "arriving", ctx, { state, ship });
        }
      },
    },
    over: {
      frames: BREAK_FRAMES,
      next: "playing",
      onEnter(state) {
        state.shots = [];
      },
    },
  },
});

export const roundFramesOf = (state: State): number => state.match?.roundFrames ?? ROUND_FRAMES;

/** The ship that is ahead of all others, if one is. */
export function leaderOf(state: State): Ship | undefined {
  let leader: Ship | undefined;
  let best = 0;
  for (const ship of state.ships.values()) {
    if (ship.score >= best) leader = ship.score > best ? ship : undefined;
    best = Math.max(best, ship.score);
  }
  return leader;
}

/** For those who would not wait for a friend who is absent. */
export function startNow(state: State, ctx: Ctx): void {
  if (!allHereAreReady(state)) ctx.refuse("Not everyone here is ready.");
  round.enter(state.round, "playing", ctx, state);
}

/** A tie plays on until someone breaks it, or in a match with an end for at most as long again. */
export function stepRound(state: State, ctx: Ctx): void {
  if (ctx.frame === 1 && ctx.payload.readyUp) round.enter(state.round, "gathering", ctx, state);
  if (state.round.state === "gathering" && stepGathering(state, ctx)) {
    round.enter(state.round, "playing", ctx, state);
  }
  round.update(state.round, ctx, state);
  if (state.round.state !== "playing") return;
  const leader = leaderOf(state);
  const elapsed = (ctx.frame - state.round.since) / roundFramesOf(state);
  const isOver = leader
    ? elapsed >= 1 || leader.score >= WINNING_SCORE
    : state.match && elapsed >= 2;
  if (!isOver) return;
  round.enter(state.round, "over", ctx, state);
  if (leader) {
    leader.wins++;
    ctx.emit("victory", { ship: leader.id, name: leader.name, color: leader.color });
  }
  countRound(state, ctx);
}
