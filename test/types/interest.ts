import { defineGame, interest, type SlabOf, slab, table } from "rollroom";
import { expectTypeOf } from "vitest";

const colony = slab({ ants: table(10, { x: "f32", y: "f32" }) });

interface State {
  cells: Map<number, { x: number; y: number; radius: number }>;
  food: { at: { x: number; y: number; z: number } }[];
  colony: SlabOf<typeof colony>;
  round: number;
}

defineGame({
  name: "near",
  version: 1,
  tickRate: 30,
  maxPlayers: 4,
  input: {},
  interest: interest<State>({
    around: (state, player) => player && state.cells.get(player.id),
    of: {
      cells(cell, id) {
        expectTypeOf(id).toEqualTypeOf<number>();
        return cell;
      },
      food: (pellet) => pellet.at,
      colony: { ants: (ant) => ant },
    },
  }),
  setup: (): State => ({ cells: new Map(), food: [], colony: colony.create(), round: 0 }),
  step(state, ctx) {
    for (const cell of state.cells.values()) if (!ctx.isCulled(cell)) cell.x++;
    // @ts-expect-error: a pellet is no place
    for (const pellet of state.food) ctx.isCulled(pellet);
  },
});

interest<State, { team: string }>({
  around: (_, player) => (player?.data.team.length ? { x: 0, y: 0, radius: 1 } : null),
  // @ts-expect-error: a number is no collection
  of: { round: () => null },
});

// @ts-expect-error: an area needs a radius
interest<State>({ around: () => ({ x: 0, y: 0 }), of: { cells: (cell) => cell } });
