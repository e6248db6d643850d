import { describe, expect, onTestFinished, test, vi } from "vitest";
import { rapier } from "../../src/rapier/index.ts";
import { CHANGES } from "../../src/rapier/intercept.ts";
import { plain } from "../../src/sim/index.ts";
import { inspectState } from "../../src/sim/state/inspect.ts";
import { bytesOf, failure, fromBytes, sameBytes, viaBytes } from "../state/support.ts";
import { dt, ENGINES, FLAT, hinge, run, SOLID, vector, yard } from "./support.ts";

function spy(object, method) {
  const made = vi.spyOn(object, method);
  onTestFinished(() => made.mockRestore());
  return made;
}

describe.each(ENGINES)("%s", (_, R) => {
  test("a handle names its body after a restore, and never the one that took its place", async () => {
    const { store, physics, add } = await yard(R);
    const [kept, gone] = [add(1, 1), add(3, 1)];
    physics.world.removeRigidBody(physics.body(gone));
    const heir = add(5, 1);
    const game = plain({ parts: { store } });
    const state = viaBytes(game, { physics, handles: [kept, gone, heir] });
    expect(state.handles.map((handle) => state.physics.has(handle))).toEqual([true, false, true]);
    expect(state.physics.body(state.handles[2]).translation().x).toBe(5);
    expect(failure(() => state.physics.body(gone))).toMatch(/^bad_state: No body has the handle/);
    expect(game.hash({ handle: gone })).not.toBe(game.hash({ handle: heir }));
  });

  test("what Rapier keeps in JavaScript reads the same before and after a restore", async () => {
    const { store, physics, add } = await yard(R);
    const ball = add(0, 1);
    physics.body(ball).collider(0).shape;
    physics.body(ball).collider(0).setRadius(0.3);
    physics.world.gravity = vector(0, -9.81);
    const read = (it) => ({
      gravity: it.world.gravity.y,
      radius: it.body(ball).collider(0).shape.radius,
      parents: it.world.colliders.getAll().map((collider) => collider.parent()?.handle),
    });
    const expected = {
      gravity: Math.fround(-9.81),
      radius: Math.fround(0.3),
      parents: [undefined, ball],
    };
    expect([physics, store.copy(physics)].map(read)).toEqual([expected, expected]);
  });

  test("right after a restore, queries, kinematic bodies and characters answer as before", async () => {
    const { store, physics, add } = await yard(R);
    const kinematic = () => R.RigidBodyDesc.kinematicPositionBased();
    const [lift, standing, flying] = [
      [0, 1],
      [4, 0.52],
      [8, 3],
    ].map(([x, y]) => add(x, y, kinematic()));
    physics.body(lift).setNextKinematicTranslation(vector(0, 2));
    run(physics, 1);
    physics.body(lift).setNextKinematicTranslation(vector(0, 3));
    const ask = (it) => {
      const [from, down] = [vector(0, 10), vector(0, -1)];
      const upright = R.RotationOps.identity();
      const answers = {
        ray: it.world.castRay(new R.Ray(from, down), 20, true).timeOfImpact,
        shape: it.world.castShape(from, upright, down, new R.Ball(1), 0, 20, true).time_of_impact,
        grounded: [standing, flying].map(
          (body) => it.moveCharacter(body, vector(0, -0.1)).grounded,
        ),
      };
      run(it, 1);
      return { ...answers, lift: it.poses.get(lift).y };
    };
    const after = ask(viaBytes(store, physics));
    expect(after).toEqual(ask(physics));
    expect(after).toEqual({
      ray: 7.5,
      shape: expect.closeTo(6.5),
      grounded: [true, false],
      lift: 3,
    });
  });

  test("a character stops at a wall, says what it hit, and with a mass pushes", async () => {
    const { physics, add } = await yard(R);
    const [runner, ball] = [add(0, 0.52, R.RigidBodyDesc.kinematicPositionBased()), add(1.5, 0.5)];
    run(physics, 1);
    const { movement, hits } = physics.moveCharacter(runner, vector(1, 0), { up: vector(0, 1) });
    expect(movement.x).toBeCloseTo(0.5, 1);
    expect(hits[0]).toMatchObject({ body: ball, normal: { x: expect.closeTo(-1) } });
    expect(physics.body(ball).linvel().x).toBeCloseTo(0);
    physics.moveCharacter(runner, vector(1, 0), { mass: 5 });
    expect(physics.body(ball).linvel().x).toBeGreaterThan(1);
  });

  test.each([
    ["no body", () => undefined],
    ["a fixed body", () => R.RigidBodyDesc.fixed()],
    ["a kinematic body", () => R.RigidBodyDesc.kinematicPositionBased()],
  ])("a character meets a sensor with %s, and no walls, through restores", async (_, desc) => {
    let { store, physics, add } = await yard(R);
    const hero = add(0, 0.51, R.RigidBodyDesc.kinematicPositionBased());
    const place = (x, change = (it) => it) => {
      const coin = R.ColliderDesc.ball(0.2).setSensor(true).setTranslation(x, 0.5, 0);
      const body = desc() && physics.world.createRigidBody(desc());
      return physics.world.createCollider(change(coin), body).handle;
    };
    const coins = [place(2)];
    place(4, (it) => it.setActiveCollisionTypes(R.ActiveCollisionTypes.DYNAMIC_FIXED));
    const heard = [];
    for (let frame = 1; frame < 100; frame++) {
      physics.moveCharacter(hero, vector(0.1, -0.01));
      if (frame === 70) coins.push(place(physics.poses.get(hero).x));
      physics = viaBytes(store, physics);
      heard.push(...run(physics, 1).map(({ type, collider2 }) => [type, collider2]));
    }
    expect(heard).toEqual(
      coins.flatMap((coin) => [
        ["start", coin],
        ["stop", coin],
      ]),
    );
  });

  test("collisions come in the order of their colliders, with their bodies", async () => {
    const { physics, add } = await yard(R);
    const balls = [9, -3, 6, 0, -9, 3].map((x) => add(x, 0.6));
    const started = run(physics, 30);
    expect(started.map(({ type, body1, body2 }) => [type, body1, body2])).toEqual(
      balls.map((ball) => ["start", null, ball]),
    );
    physics.world.removeRigidBody(physics.body(balls[2]));
    add(0, 20);
    expect(run(physics, 1)).toEqual([{ ...started[2], type: "stop", body2: null }]);
  });

  test("a hook can let one body through the floor", async () => {
    const { physics, add } = await yard(R);
    const [ghost, solid] = [add(0, 0.6), add(3, 0.6)];
    physics.body(ghost).collider(0).setActiveHooks(R.ActiveHooks.FILTER_CONTACT_PAIRS);
    const hooks = { filterContactPair: () => null, filterIntersectionPair: () => true };
    for (let frame = 1; frame < 40; frame++) physics.step({ frame, dt }, hooks);
    expect([ghost, solid].map((body) => physics.poses.get(body).y > 0)).toEqual([false, true]);
  });

  test("a world that is only read is not saved, hashed or restored again", async () => {
    const { store, physics, add } = await yard(R, { divisor: 8 });
    const ball = add(0, 5);
    run(physics, 8);
    let copy = store.copy(physics);
    copy.body(ball);
    const hash = store.hash(physics);
    const [saves, restores] = [spy(R.World.prototype, "takeSnapshot"), spy(R.World, "fromRaw")];
    for (let frame = 9; frame < 16; frame++) {
      for (const it of [physics, copy]) {
        it.body(ball).translation();
        it.world.castRay(new R.Ray(vector(0, 9), vector(0, -1)), 20, true);
        it.step({ frame, dt });
      }
      copy = store.copy(physics, copy);
      expect([store.hash(physics), store.hash(copy)]).toEqual([hash, hash]);
    }
    expect([saves.mock.calls.length, restores.mock.calls.length]).toEqual([0, 0]);
    physics.body(ball).applyImpulse(vector(1, 0), true);
    expect(store.hash(physics)).not.toBe(hash);
    expect(copy.body(ball).linvel().x).toBe(0);
  });

  test("a divisor lengthens the step, so that things fall as fast", async () => {
    const speeds = [];
    for (const divisor of [1, 4]) {
      const { physics, add } = await yard(R, { divisor });
      const ball = add(0, 50);
      run(physics, 60);
      speeds.push(physics.body(ball).linvel().y);
    }
    expect(speeds).toEqual([expect.closeTo(-10), expect.closeTo(-10)]);
  });

  test("arguments are kept as they were at the call, whatever their class", async () => {
    const { store, physics, add } = await yard(R);
    const [a, b] = [add(0, 1), add(0, 2)];
    physics.world.createImpulseJoint(hinge(R), physics.body(a), physics.body(b), true);
    class Foreign {
      size = 1;
      get x() {
        return this.size;
      }
      y = 0;
      z = 0;
    }
    const push = new Foreign();
    physics.body(a).setLinvel(push, true);
    push.size = 7;
    const corners = R === FLAT ? [0, 0, 1, 0, 0, 1] : [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1];
    const points = Float32Array.from(corners);
    physics.world.createCollider(R.ColliderDesc.convexHull(points), physics.body(b));
    points.fill(9);
    physics.world.propagateModifiedBodyPositionsToColliders();
    const copy = viaBytes(store, physics);
    expect(copy.body(a).linvel().x).toBe(1);
    for (const it of [physics, copy]) run(it, 5);
    expect(store.hash(copy)).toBe(store.hash(physics));
  });

  test("no method of Rapier's changes a world unseen", async () => {
    const { store, physics, add } = await yard(R);
    const [a, b, c] = [add(0, 1), add(0, 2), add(0, 3)].map((handle) => physics.body(handle));
    const { world } = physics;
    const joints = [
      world.createImpulseJoint(hinge(R), a, b, true),
      world.createMultibodyJoint(hinge(R), b, c, true),
    ];
    run(physics, 2);
    const before = world.takeSnapshot();
    let tried = 0;
    for (const object of [a, a.collider(0), ...joints]) {
      for (let from = object; from !== Object.prototype; from = Object.getPrototypeOf(from)) {
        for (const name of Object.getOwnPropertyNames(from)) {
          if (CHANGES.test(name) || /^(constructor|finalize)/.test(name)) continue;
          if (typeof object[name] !== "function") continue;
          failure(() => object[name](vector(0, 0), 1, true));
          expect(sameBytes(world.takeSnapshot(), before), name).toBe(true);
          tried++;
        }
      }
    }
    expect(tried).toBeGreaterThan(80);
    store.dispose(physics);
  });
});

test("a 2D and a 3D world share one state", async () => {
  const [flat, solid] = [await yard(FLAT), await yard(SOLID)];
  const balls = [flat.add(1, 2), solid.add(3, 4)];
  const store = plain({ parts: { flat: flat.store, solid: solid.store } });
  const worlds = viaBytes(store, [flat.physics, solid.physics]);
  expect(worlds.map((world, i) => world.poses.get(balls[i]))).toEqual([
    { x: 1, y: 2, angle: 0 },
    { x: 3, y: 4, z: 0, rotation: { x: 0, y: 0, z: 0, w: 1 } },
  ]);
  expect(inspectState({ store }, worlds)[1].bodies[0]).toMatchObject({ y: 4, sleeping: false });
});

describe("mistakes are named", async () => {
  const R = FLAT;
  test.each([
    [({ physics }) => physics.world.step(), /bad_game: A game cannot call world.step/],
    [({ physics }) => physics.world.createCharacterController(0.1), /Call moveCharacter/],
    [({ physics }) => physics.step(dt), /needs the ctx/],
    [({ store }) => store.create(), /needs the ctx of setup/],
    [({ physics }) => Object.assign(physics.world.gravity, { y: 1 }), /read only property 'y'/],
    [({ body }) => body.applyImpulse(vector(NaN, 0), true), /applyImpulse was given NaN/],
    [({ add }) => add(NaN, 0), /createRigidBody was given NaN/],
    [({ physics }) => physics.body(undefined), /No body has the handle undefined/],
    [({ physics, body }) => physics.moveCharacter(body.handle, vector(1, 0)), /kinematicPosition/],
    [({ physics }) => physics.moveCharacter(0, vector(1, 0), { snap: 1 }), /no field "snap"/],
    [
      ({ store, physics, body }) => Object.assign(body, { userData: 1 }) && store.hash(physics),
      /bad_state: A body has userData/,
    ],
    [({ physics, body }) => physics.world.removeRigidBody(body) ?? body.wakeUp(), /been removed/],
    [({ store, physics }) => store.dispose(physics) ?? physics.poses, /was freed/],
    [() => rapier({}, { gravity: vector(0, 0) }), /bad_game: rapier's first argument/],
    [() => rapier(SOLID, { gravity: { x: 0, y: 1 } }), /gravity must be a vector with x, y, z/],
    [() => rapier(R, { gravity: vector(0, 0), divisor: 1.5 }), /divisor must be an integer/],
    [
      () => rapier({ ...R, World: class {} }, { gravity: vector(0, 0) }).create({ dt }),
      /Give the game `load: physics.load`/,
    ],
  ])("%#: %s", async (mistake, message) => {
    const made = await yard(R);
    const body = made.physics.body(made.add(0, 1));
    expect(failure(() => mistake({ ...made, body }))).toMatch(message);
  });

  test("a panic in Rapier, which spares other worlds", async () => {
    const [{ store, physics, add }, other] = [await yard(R), await yard(R)];
    const [a, b] = [add(0, 1), add(0, 2)].map((handle) => physics.body(handle));
    physics.world.createMultibodyJoint(hinge(R), a, b, true);
    run(physics, 1);
    b.setBodyType(R.RigidBodyType.Fixed, true);
    a.setEnabled(false);
    expect(failure(() => run(physics, 2))).toMatch(/^bad_state: Rapier failed in a step/);
    store.dispose(physics);
    other.add(0, 0.6);
    expect(run(other.physics, 30)).toHaveLength(1);
  });

  test("a world that is changed for ever and never stepped", async () => {
    const { physics, add } = await yard(R);
    const body = physics.body(add(0, 1));
    physics.world.removeRigidBody(physics.body(add(0, 2)));
    const nag = () => {
      for (let i = 0; i < 200_000; i++) body.wakeUp();
    };
    expect(failure(nag)).toMatch(/changed 200000 times without a step/);
  });

  test("bytes from another build, or cut short", async () => {
    const [flat, solid] = [await yard(FLAT), await yard(SOLID)];
    const bytes = bytesOf(flat.store, flat.physics);
    expect(failure(() => fromBytes(solid.store, bytes))).toMatch(
      /^version_mismatch: .* saved by Rapier 2D 0\.\d+\.\d+, and this is 3D/,
    );
    expect(failure(() => fromBytes(flat.store, bytes.slice(0, -9)))).toMatch(/^bad_message/);
    expect(failure(() => fromBytes(flat.store, bytes.slice().fill(255, 30, -1)))).toMatch(
      /^bad_message/,
    );
  });
});
