import { defineGame, input, singleton, slab, table } from "rollroom";

const store = slab({
  ants: table(64, { x: "f32", heading: "f64", life: "u8" }),
  nest: singleton({ born: "u32" }),
});

/** Rows that come and go, so that handles and the order of rows are covered. */
export default defineGame({
  name: "golden-slab",
  version: 1,
  tickRate: 20,
  maxPlayers: 4,
  input: { aim: input.angle(), hatch: input.press() },
  store,
  setup: () => store.create(),
  step({ ants, nest }, ctx) {
    for (const { input } of ctx.players) {
      if (!input.hatch || ants.count === ants.capacity) continue;
      ants.spawn({ heading: input.aim, life: ctx.random.int(1, 200) });
      nest.born++;
    }
    for (const ant of ants) {
      ant.x += Math.sin(ant.heading);
      if (--ant.life === 0) ants.despawn(ant.handle);
    }
  },
});
