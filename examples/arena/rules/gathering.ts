// Friends gather before the first round. It waits for all of them, also for those who are not here.
import type { Match } from "./parsers.ts";
import type { Ctx, Ship, State } from "./types.ts";

/** As long as a rematch holds their seats. */
const EXPECTED_FRAMES = 3600;

export const pilotsOf = (state: State): Ship[] =>
  [...state.ships.values()].filter(({ id }) => id > 0);

/** The names of those who have a seat and are not in it. */
export const absentFrom = (state: State): string[] => [
  ...pilotsOf(state).flatMap(({ name, away }) => (away ? name : [])),
  ...(state.expected ?? []),
];

export const allHereAreReady = (state: State): boolean =>
  pilotsOf(state).some(({ away }) => !away) &&
  pilotsOf(state).every(({ away, ready }) => away || ready);

/** A game sees no seat that is held for a rematch, so the payload names who may come. */
export const expectAgain = (state: State, match: Match): Match | undefined =>
  match.readyUp ? { ...match, expected: pilotsOf(state).map(({ name }) => name) } : undefined;

export function noteArrival({ expected = [] }: State, name: string): void {
  if (expected.includes(name)) expected.splice(expected.indexOf(name), 1);
}

/** Returns whether the first round can start. */
export function stepGathering(state: State, ctx: Ctx): boolean {
  if (ctx.frame >= EXPECTED_FRAMES) delete state.expected;
  return allHereAreReady(state) && !absentFrom(state).length;
}
