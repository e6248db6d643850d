import { describe, expect, test, vi } from "vitest";
import { hills } from "../../bench/physics/hills.ts";
import {
  advance,
  begin,
  bytesOf,
  firstDrift,
  inexactFrames,
  restored,
} from "../../bench/physics/restores.ts";
import { rubble } from "../../bench/physics/rubble.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { Simulation } from "../../src/sim/simulation.ts";
import { links } from "../../src/testing/index.ts";
import { sameBytes } from "../state/support.ts";
import { play } from "../support/play.ts";
import { ENGINES, FLAT, hinge, run, yard } from "./support.ts";

// `npm run bench -- physics --restores` runs 300 frames on from every frame, which takes minutes.
describe.each(ENGINES)("%s", (_, R) => {
  test("56 bodies, restored on every frame, stay with the unbroken run", async () => {
    expect(await firstDrift(rubble(R), 1, 200)).toBeUndefined();
  });

  test("56 bodies, restored in a storm, are exact 300 frames later", async () => {
    expect(await inexactFrames(rubble(R), 2, [0, 90], 300)).toEqual([]);
  });

  test("500 bodies, restored on every frame, stay with the unbroken run", async () => {
    expect(await firstDrift(rubble(R, { bodies: 500 }), 3, 60)).toBeUndefined();
  });

  test("restored on every frame, scenery gives bit for bit what an ordinary collider does", async () => {
    const game = hills(R, { stormy: true });
    const ordinary = await begin(hills(R, { stormy: true, inWorld: true }), 1);
    const [unsaved, hashed] = [await begin(game, 1), await begin(game, 1)];
    let broken = restored(hashed);
    const seen = { asleep: 0, grounded: 0, touches: 0 };
    const factsOf = ({ state }) => JSON.stringify([[...state.physics.poses], state.answers]);
    while (broken.frame < 300) {
      const before = advance(broken, 1);
      broken = restored(before);
      before.dispose();
      expect(broken.hash(), `frame ${broken.frame}`).toBe(advance(hashed, 1).hash());
      expect(factsOf(broken), `frame ${broken.frame}`).toBe(factsOf(advance(ordinary, 1)));
      const { physics, bodies, answers } = broken.state;
      seen.asleep += bodies.slice(10).some((body) => physics.body(body).isSleeping());
      seen.grounded += answers[3].grounded;
      seen.touches += answers[4].length;
    }
    expect(advance(unsaved, 300).hash()).toBe(broken.hash());
    expect(Math.min(...Object.values(seen)), JSON.stringify(seen)).toBeGreaterThan(20);
    for (const it of [ordinary, unsaved, hashed, broken]) it.dispose();
  });

  test("a restore between two physics steps keeps what was done since the first", async () => {
    expect(await firstDrift(rubble(R, { bodies: 20, divisor: 4 }), 4, 400)).toBeUndefined();
  });
});

// Each of these drifts with Rapier's snapshots alone.
test.each([
  ["joints added and removed", ["join", "unjoin"]],
  ["jointed bodies removed", ["replace"]],
  ["multibodies", ["limb"]],
])("%s survive a restore", async (_, only) => {
  for (const seed of [3, 4]) {
    expect(await firstDrift(rubble(FLAT, { bodies: 24, only }), seed, 100)).toBeUndefined();
  }
});

const { ColliderDesc, RigidBodyDesc } = FLAT;
const crate = () => ColliderDesc.cuboid(0.5, 0.5);
const ramp = () =>
  ColliderDesc.trimesh(Float32Array.of(0, 0, 2, 0, 1, 1, 3, 1), Uint32Array.of(0, 1, 2, 1, 3, 2));

function place(world, shape, x, y, desc = RigidBodyDesc.dynamic()) {
  const body = world.createRigidBody(desc.setTranslation(x, y));
  world.createCollider(shape, body);
  return body;
}

function placeHinged(world, x) {
  const pair = [place(world, crate(), x, 0.5), place(world, ColliderDesc.ball(0.5), x, 1.5)];
  world.createImpulseJoint(hinge(FLAT), ...pair, true);
}

// So do these, by what Rapier's pipeline and its CCD solver remember.
test.each([
  [
    "a jointed body that is put to sleep",
    (world, frame) => {
      if (frame === 0) placeHinged(world, 0);
      if (frame === 5) world.bodies.getAll()[1].sleep();
    },
  ],
  [
    "ground that appears under bodies and throws them",
    (world, frame) => {
      if (frame === 0) place(world, crate(), -3.4, 0.5);
      if (frame === 0) placeHinged(world, 7.6);
      const ramps = { 1: [-4.651927840895951, -3.342112749814987], 14: [6.269413367845118] };
      for (const x of ramps[frame] ?? []) place(world, ramp(), x, 0, RigidBodyDesc.fixed());
    },
  ],
])("%s survives a restore", async (_, act) => {
  const { store, physics } = await yard(FLAT);
  let broken = physics;
  for (let frame = 0; frame < 60; frame++) {
    broken = store.copy(broken);
    for (const it of [physics, broken]) {
      act(it.world, frame);
      run(it, 1);
    }
    expect(store.hash(broken), `frame ${frame}`).toBe(store.hash(physics));
  }
});

test("the rubble does collide, sleep, and gain and lose bodies and joints", async () => {
  const simulation = await begin(rubble(FLAT), 1);
  const seen = { touches: 0, asleep: 0, grounded: new Set(), bodies: new Set(), joints: new Set() };
  while (simulation.frame < 300) {
    seen.touches += simulation.step(emptyRecord()).length;
    const { physics, grounded } = simulation.state;
    const bodies = physics.world.bodies.getAll();
    seen.asleep = Math.max(seen.asleep, bodies.filter((body) => body.isSleeping()).length);
    seen.grounded.add(grounded);
    seen.joints.add(physics.world.impulseJoints.len());
    for (const { handle } of bodies) seen.bodies.add(handle);
  }
  expect(seen.touches).toBeGreaterThan(200);
  expect(seen.asleep).toBeGreaterThan(5);
  expect(seen.grounded.size).toBe(2);
  expect(seen.bodies.size).toBeGreaterThan(80);
  expect(seen.joints.size).toBeGreaterThan(3);
});

test("copying and hashing a world do not change how it goes on", async () => {
  const game = rubble(FLAT, { bodies: 24, divisor: 2 });
  const [quiet, watched, copy] = [await begin(game, 5), await begin(game, 5), new Simulation(game)];
  while (watched.frame < 200) {
    advance(copy.copyFrom(advance(watched, 1)), 1);
    watched.hash();
  }
  expect(sameBytes(bytesOf(watched), bytesOf(advance(quiet, 200)))).toBe(true);
});

test("100,000 entities and 56 bodies at a divisor of 8 roll back 5 to 12 frames to the byte", async () => {
  const game = rubble(FLAT, { entities: 100_000, divisor: 8 });
  const [confirmed, straight] = [await begin(game, 6), await begin(game, 6)];
  const predicted = new Simulation(game);
  // Each depth, from each of the eight frames of a physics step.
  for (let depth = 5; depth <= 12; depth++) {
    for (let phase = 0; phase < 8; phase++) {
      advance(predicted.copyFrom(advance(confirmed, 1)), depth);
      advance(straight, predicted.frame - straight.frame);
      expect(straight.frame).toBe(predicted.frame);
      expect(sameBytes(bytesOf(predicted), bytesOf(straight))).toBe(true);
    }
  }
});

test.each([
  [56, 1500],
  [500, 300],
])("a late joiner stays in sync with %i bodies", async (bodies, forMs) => {
  const link = { rttMs: 30 };
  const { players } = await play(
    (world) => {
      world.join({ link });
      world.run(forMs);
      world.join({ link });
      world.run(Math.max(forMs, 700));
    },
    { game: rubble(FLAT, { bodies }) },
  );
  expect(players[1].room.confirmed.state.physics.poses.size).toBe(bodies);
  expect(players[1].stats.rollbacks).toBeGreaterThan(0);
});

test("a room's world comes back from storage after a crash", async () => {
  const { players } = await play(
    (world) => {
      world.join();
      world.run(2500);
      world.crash(200);
      world.run(2500);
    },
    { game: rubble(FLAT, { bodies: 20 }) },
  );
  expect(players[0].room.confirmed.epoch).toBe(2);
});

test("512 Hz logic runs over 64 Hz physics, with 64 messages a second", async () => {
  const steps = vi.spyOn(FLAT.World.prototype, "step");
  const game = rubble(FLAT, { bodies: 20, divisor: 8 });
  advance(await begin(game, 1), 512);
  expect(steps).toHaveBeenCalledTimes(64);
  steps.mockRestore();

  const arrivals = new Set();
  let frames = 0;
  const { players } = await play(
    (world) => {
      world.join({ link: links.wifi });
      world.run(1003);
      const late = world.join({ link: { rttMs: 40 } });
      world.run(1000);
      const off = late.room.on("confirmed", () => {
        arrivals.add(world.timeMs);
        frames++;
      });
      world.run(1000);
      off();
    },
    { game, room: { sendRateHz: 64 } },
  );
  expect(Math.abs(frames - 512)).toBeLessThanOrEqual(8);
  expect(Math.abs(arrivals.size - 64)).toBeLessThanOrEqual(1);
  expect(players[1].stats.rollbacks).toBeGreaterThan(0);
});
