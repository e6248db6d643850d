import { custom, defineGame, input } from "rollroom";

class World {
  wave = 0;
  scores = new Map();
}

const store = custom({
  create: () => new World(),
  serialize(stream, world) {
    world.wave = stream.u16(world.wave);
    world.scores = stream.map(world.scores, stream.u32, stream.f64);
  },
});

export default defineGame({
  name: "golden-custom",
  version: 1,
  tickRate: 20,
  maxPlayers: 4,
  input: { push: input.axis() },
  store,
  setup: () => store.create(),
  onLeave(world, { id }) {
    world.scores.delete(id);
  },
  step(world, ctx) {
    world.wave = ctx.random.int(0, 65_535);
    for (const { id, input } of ctx.players) {
      world.scores.set(id, Math.tanh(world.scores.get(id) ?? 0) + input.push);
    }
  },
});
