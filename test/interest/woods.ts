import { blend, defineGame, effect, input, interest } from "../../src/sim/index.ts";

export const RADIUS = 100;
export const FAR = 5000;

export const around = (state, player) => {
  const scout = state.scouts.get(player?.id ?? 1);
  return scout && { x: scout.x, y: scout.y, radius: RADIUS };
};

/** Scouts walk along x, and a warp takes one FAR along y and back. `rules.step` moves the rest. */
export const woodsWith = ({ step, ...rules }) =>
  defineGame({
    ...{ name: "woods", version: 1, tickRate: 30, maxPlayers: 4 },
    input: { x: input.axis(), warp: input.press() },
    effects: { howl: effect(), bite: effect({ key: ({ id }) => id }) },
    view: blend({
      scouts: { each: { x: "linear", y: "linear" }, owner: (_, id) => id },
      wolves: { each: { x: "linear", y: "linear" } },
    }),
    interest: interest({
      around,
      of: { scouts: (it) => it, wolves: (it) => it, bushes: (it) => it },
    }),
    setup: () => ({ scouts: new Map(), wolves: new Map(), bushes: [] }),
    onJoin: (state, { id }) => void state.scouts.set(id, { x: 0, y: 0 }),
    onLeave: (state, { id }) => void state.scouts.delete(id),
    step(state, ctx) {
      for (const { id, input } of state.scouts ? ctx.players : []) {
        const scout = state.scouts.get(id);
        scout.x += 2 * input.x;
        if (input.warp) scout.y = FAR - scout.y;
      }
      step?.(state, ctx);
    },
    ...rules,
  });

/** A `setup` with wolves at these places, by index. */
export const withWolves =
  (wolves, bushes = []) =>
  () => ({ scouts: new Map(), wolves: new Map(wolves.entries()), bushes });

export const DRAW_MS = 1000 / 60;

/** What `pick` finds in each draw. */
export const watch = (world, { room }, ms, pick = (view) => view) =>
  Array.from({ length: Math.round(ms / DRAW_MS) }, () => {
    world.run(DRAW_MS);
    return pick(room.view());
  });

export const stepsOf = (values) => values.slice(1).map((value, i) => value - values[i]);
