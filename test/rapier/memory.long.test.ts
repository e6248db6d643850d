import { expect, test, vi } from "vitest";
import { ground } from "../../bench/physics/hills.ts";
import { viaBytes } from "../state/support.ts";
import { dt, FLAT, hinge, SOLID, vector, yard } from "./support.ts";

// Nothing is awaited in the loop, so no finalizer can tidy up after a leak.
test.each([
  ["2D", 100_000, FLAT],
  ["3D", 10_000, SOLID],
])("%s: Wasm memory is flat over %i restores, and over many maps", async (_, restores, R) => {
  const instantiate = vi.spyOn(WebAssembly, "instantiate");
  const { store, physics, add } = await yard(R);
  const { memory } = instantiate.mock.settledResults
    .map(({ value }) => value?.instance?.exports)
    .find((exports) => exports?.rawvector_new);
  instantiate.mockRestore();
  const [a, b] = [add(0, 0.5), add(0, 1.5)];
  const runner = add(3, 0.6, R.RigidBodyDesc.kinematicPositionBased());
  physics.step({ frame: 1, dt });

  let copy;
  const restore = (times) => {
    for (let i = 0; i < times; i++) {
      copy = store.copy(physics, copy);
      copy.body(a).wakeUp();
      if (i % 50) continue;
      copy.world.createImpulseJoint(hinge(R), copy.body(a), copy.body(b), true);
      copy.moveCharacter(runner, vector(0.1, -0.1), { up: vector(0, 1), mass: 1 });
      store.dispose(viaBytes(store, copy));
      copy.step({ frame: 2, dt });
    }
    return memory.buffer.byteLength;
  };
  const warm = restore(200);
  expect(restore(restores)).toBe(warm);

  // Each room has a map of its own, which is kept, as by a collector that never runs.
  const maps = [];
  const playRooms = (rooms) => {
    for (let room = 0; room < rooms; room++) {
      maps.push(store.scenery([ground(R, R === FLAT ? 2000 : 30, 50 + maps.length)]));
      const world = store.create({ dt }, { scenery: maps.at(-1) });
      add(0, 0, undefined, world);
      for (let frame = 1; frame < 12; frame++) {
        world.step({ frame, dt });
        store.dispose(viaBytes(store, world));
      }
      store.dispose(world);
    }
    return memory.buffer.byteLength;
  };
  const warmWithScenery = playRooms(8);
  // The heap may fragment by a page or two. Forty maps would take several megabytes.
  expect(playRooms(40) - warmWithScenery).toBeLessThan(300_000);
});
