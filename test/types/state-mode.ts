import { defineGame, type Game, type GameTypes, input, plain, slab, table } from "rollroom";
import { stateMode } from "rollroom/state-mode";

const gameOf = <State>(setup: () => State) =>
  defineGame({
    name: "typed",
    version: 1,
    tickRate: 30,
    maxPlayers: 2,
    input: { go: input.button() },
    store: plain({}),
    setup,
    step() {},
  });
const visibleTo = <State>(state: State) => state;

interface Ship {
  at: { x: number; y: number };
  fuel?: number;
  target: Ship | null;
  shots: Set<{ speed: number } | { spin: number }>;
}
const dust = slab({ motes: table(9, { drift: "f32" }) });
const fleet = gameOf(() => ({ ships: new Map<number, Ship[]>(), dust: dust.create() }));

stateMode(fleet, { visibleTo, precision: "f32" });
stateMode(fleet, { visibleTo, precision: { at: 1, x: 1, fuel: 1, spin: 1, drift: "f32" } });
stateMode(fleet, { visibleTo, precision: {} as Record<string, number> });
// @ts-expect-error: no field has this name
stateMode(fleet, { visibleTo, precision: { x: 0.1, fule: 0.1 } });

// Where the type cannot show every field, any name will do.
class Boat {
  x = 0;
  sail() {}
}
stateMode(
  gameOf(() => ({ boats: [new Boat()] })),
  { visibleTo, precision: { cargo: 1 } },
);
stateMode(
  gameOf(() => ({ by: {} as Record<string, number> })),
  { visibleTo, precision: { red: 1 } },
);
stateMode(
  gameOf(() => ({ extra: 0 as unknown })),
  { visibleTo, precision: { red: 1 } },
);
export const coarse = <T extends GameTypes>(game: Game<T>) =>
  stateMode(game, { visibleTo, precision: { x: 1 } });
