import { stateMachine } from "rollroom";
import { stance } from "./ships.ts";
import type { Ctx, Ship, State } from "./types.ts";

export const WINNING_SCORE = 10;
export const ROUND_FRAMES = 3600;
export const BREAK_FRAMES = 240;

export const round = stateMachine<"playing" | "over", State, Ctx>({
  initial: "playing",
  states: {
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

/** A tie plays on until someone breaks it. */
export function stepRound(state: State, ctx: Ctx): void {
  round.update(state.round, ctx, state);
  const leader = leaderOf(state);
  const timeIsUp = ctx.frame - state.round.since >= ROUND_FRAMES;
  if (!leader || !(timeIsUp || leader.score >= WINNING_SCORE)) return;
  if (!round.enter(state.round, "over", ctx, state)) return;
  leader.wins++;
  ctx.emit("victory", { ship: leader.id, name: leader.name, color: leader.color });
}
