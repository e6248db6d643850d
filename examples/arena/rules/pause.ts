import type { Ctx, Ship, State } from "./types.ts";

/** Among friends, anyone may pause the match and anyone may go on. A stranger could hold it up for ever. */
export function setPause(state: State, by: Ship, isPaused: boolean, ctx: Ctx): void {
  if (!state.amongFriends) ctx.refuse("Only a match with friends can be paused.");
  if (isPaused) state.pausedBy ??= by.name;
  else delete state.pausedBy;
}

export const canPause = (state: State): boolean =>
  !!state.amongFriends && state.round.state !== "gathering";
