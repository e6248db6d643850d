import { describe, expect, test } from "vitest";
import { ground, hills } from "../../bench/physics/hills.ts";
import { stateMode } from "../../src/modes/state/index.ts";
import { rapier } from "../../src/rapier/index.ts";
import { defineGame, plain } from "../../src/sim/index.ts";
import { simulate, syncTest, verifyReplay } from "../../src/testing/index.ts";
import { bytesOf, failure, fromBytes, viaBytes } from "../state/support.ts";
import { play } from "../support/play.ts";
import { dt, ENGINES, FLAT, run, SOLID, vector } from "./support.ts";

async function stage(R, pieces) {
  const store = rapier(R, { gravity: vector(0, -10) });
  await store.load();
  const scenery = store.scenery(pieces);
  return { store, scenery, physics: store.create({ dt }, { scenery }) };
}

function drop(R, { world }, desc) {
  const body = world.createRigidBody(desc);
  world.createCollider(R.ColliderDesc.ball(0.5), body);
  return body.handle;
}

const heightAt = (R, { world }, x) =>
  20 - world.castRay(new R.Ray(vector(x, 20, 0.1), vector(0, -1)), 99, true)?.timeOfImpact;

/** A level square of mesh, or in 2D a line, that reaches `half` from the origin. */
const sheet = (R, half) =>
  R === FLAT
    ? R.ColliderDesc.polyline(Float32Array.of(-half, 0, 0, 0, half, 0))
    : R.ColliderDesc.trimesh(
        Float32Array.from([-1, 0, -1, -1, 0, 1, 1, 0, -1, 1, 0, 1], (it) => it * half),
        Uint32Array.of(0, 1, 2, 2, 1, 3),
      );

const turn = (R, angle) =>
  R === FLAT ? angle : { x: 0, y: 0, z: Math.sin(angle / 2), w: Math.cos(angle / 2) };

describe.each(ENGINES)("%s", (_, R) => {
  test("bodies, bullets, characters and rays meet it, from setup on and after a restore", async () => {
    const { store, scenery, physics: first } = await stage(R, [sheet(R, 500)]);
    expect(heightAt(R, first, 400)).toBe(0);
    const { dynamic, kinematicPositionBased } = R.RigidBodyDesc;
    const ball = drop(R, first, dynamic().setTranslation(-300, 1, 0));
    const bullet = drop(
      R,
      first,
      dynamic().setTranslation(0, 9, 0).setLinvel(0, -300, 0).setCcdEnabled(true),
    );
    const hero = drop(R, first, kinematicPositionBased().setTranslation(30, 1, 0));
    let physics = viaBytes(store, first);
    const { grounded, hits } = physics.moveCharacter(hero, vector(0, -5));
    expect([grounded, hits[0].collider]).toEqual([true, scenery.colliders[0]]);
    for (let frame = 0; frame < 180; frame++) {
      physics = store.copy(physics);
      run(physics, 1);
    }
    for (const body of [ball, bullet, hero]) expect(physics.poses.get(body).y).toBeCloseTo(0.5, 1);
    expect(physics.body(ball).isSleeping()).toBe(true);
    expect(physics.castRay({ poses: new Map() }, vector(-300, 8), vector(0, -1))).toMatchObject({
      collider: scenery.colliders[0],
      body: null,
      distance: expect.closeTo(8),
    });
  });

  test("a snapshot is no larger for a large mesh, or for a thousand pieces", async () => {
    const boxes = (count) =>
      Array.from({ length: count }, (_, i) =>
        R.ColliderDesc.cuboid(1, 1, 1).setTranslation(i, 9, 0),
      );
    const sheets = (count) => Array.from({ length: count }, () => sheet(R, 1).setFriction(0));
    const sizes = [];
    for (const [cells, count] of [
      [2, 1],
      [100, 500],
    ]) {
      const { store, physics } = await stage(R, [
        ground(R, cells, 99),
        ...boxes(count),
        ...sheets(count),
      ]);
      sizes.push(bytesOf(store, physics).length);
    }
    expect(sizes[1]).toBe(sizes[0]);
    expect(sizes[0]).toBeLessThan(3000);
  });

  test("merged pieces keep their places, and those with other settings their own colliders", async () => {
    const box = (x) => R.ColliderDesc.cuboid(1, 2, 1).setTranslation(x, 1, 0);
    const { store, scenery, physics } = await stage(R, [
      sheet(R, 2).setTranslation(0, 3, 0),
      box(10),
      sheet(R, 2)
        .setTranslation(20, 5, 0)
        .setRotation(turn(R, Math.PI / 4)),
      box(30).setRotation(turn(R, Math.PI / 2)),
      box(40).setFriction(0.25),
      box(50).setSensor(true),
      box(60).setSensor(true),
    ]);
    const copy = viaBytes(store, physics);
    const heights = [1, 5, 10, 21, 31.5].map((x) => heightAt(R, copy, x));
    expect(heights).toEqual([3, NaN, 3, 6, 2].map((it) => (it ? expect.closeTo(it) : it)));
    const { colliders } = scenery;
    expect(colliders.map((it) => colliders.indexOf(it))).toEqual([0, 1, 0, 1, 4, 5, 6]);
    expect(copy.world.getCollider(colliders[4]).friction()).toBe(0.25);
  });

  test("a character sets off a sensor of the scenery", async () => {
    const gate = R.ColliderDesc.ball(1).setSensor(true).setActiveEvents(1).setTranslation(3, 0, 0);
    let { store, physics } = await stage(R, [gate]);
    const hero = drop(R, physics, R.RigidBodyDesc.kinematicPositionBased());
    const heard = [];
    for (let frame = 0; frame < 30; frame++) {
      physics.moveCharacter(hero, vector(0.2, 0));
      physics = store.copy(physics);
      heard.push(...run(physics, 1).map(({ type }) => type));
    }
    expect(heard).toEqual(["start", "stop"]);
  });

  test("it cannot be changed, through the world or through what it was made of", async () => {
    const piece = sheet(R, 7);
    const { store, scenery, physics } = await stage(R, [piece]);
    const floor = physics.world.getCollider(scenery.colliders[0]);
    for (const change of [() => floor.setFriction(0), () => physics.world.removeCollider(floor)]) {
      expect(failure(change)).toMatch(/^bad_state: \w+ was called on scenery/);
    }
    piece.shape.vertices.fill(0);
    expect(heightAt(R, store.create({ dt }, { scenery }), 6)).toBe(0);
  });
});

test("equal maps share their scenery, and worlds on different ones hash apart", async () => {
  const [a, b] = [await stage(SOLID, [sheet(SOLID, 3)]), await stage(SOLID, [sheet(SOLID, 3)])];
  expect(b.scenery).toBe(a.scenery);
  const flipped = sheet(SOLID, 3);
  flipped.shape.indices.reverse();
  const c = await stage(SOLID, [flipped]);
  expect(c.store.hash(c.physics)).not.toBe(a.store.hash(a.physics));
});

test("a faulty piece is refused by its number, and Rapier goes on", async () => {
  const { store } = await stage(SOLID, []);
  const { trimesh, ball, convexHull } = SOLID.ColliderDesc;
  const corners = [0, 0, 0, 1, 0, 0, 0, 0, 1];
  for (const [piece, message] of [
    [FLAT.ColliderDesc.ball(1), /Piece 1 .* must be a ColliderDesc/],
    [trimesh(corners, [0, 1, 3]), /Piece 1 .* the index 3, and only 3 vertices/],
    [trimesh(corners, [0, 1]), /Piece 1 .* groups of 3/],
    [trimesh(corners, []), /Piece 1 .* groups of 3/],
    [trimesh(corners.slice(1), [0, 1, 2]), /Piece 1 .* of 3 numbers each/],
    [trimesh(Float32Array.from(corners).fill(NaN, 8), [0, 1, 2]), /Piece 1 .* not finite/],
    [ball(1).setTranslation(1e39, 0, 0), /Piece 1 .* not finite/],
    [convexHull(new Float32Array(9)), /cannot build/],
  ]) {
    const refusal = failure(() => store.scenery([ball(1), piece]));
    expect(refusal).toMatch(/^bad_option/);
    expect(refusal).toMatch(message);
  }
  expect(failure(() => store.create({ dt }, { scenery: [] }))).toMatch(/^bad_option.*scenery/);
  const scenery = store.scenery([trimesh(corners, [0, 1, 2])]);
  expect(heightAt(SOLID, store.create({ dt }, { scenery }), 0.1)).toBe(0);
});

test("a world whose map is gone can be read and stored, and says why it cannot step", async () => {
  const { store, scenery, physics } = await stage(FLAT, [sheet(FLAT, 4)]);
  const ball = drop(FLAT, physics, FLAT.RigidBodyDesc.dynamic().setTranslation(1, 2));
  const bytes = Buffer.from(bytesOf(store, physics));
  bytes.writeDoubleLE(1, bytes.indexOf(new Uint8Array(Float64Array.of(scenery.id).buffer)));
  const old = store.copy(fromBytes(store, bytes));
  expect(old.poses.get(ball)).toMatchObject({ x: 1, y: 2 });
  for (const change of [() => run(old, 1), () => old.body(ball).wakeUp()]) {
    expect(failure(change)).toMatch(/^bad_state: .*scenery that this level lacks/);
  }
  expect(bytes.equals(bytesOf(store, old))).toBe(true);
});

const MODES = [
  ["inputs", (game) => game],
  ["state", (game) => stateMode(game, { visibleTo: (state) => state })],
];

test.each(MODES)("in %s mode it outlasts a late join and a crash, and replays", async (_, mode) => {
  const game = mode(hills(FLAT, { stormy: true }));
  const { players, replay } = await play(
    (world) => {
      world.join();
      world.run(700);
      world.crash(200);
      world.join({ link: { rttMs: 40 } });
      world.run(1000);
    },
    { game },
  );
  expect(players[0].room.confirmed.epoch).toBe(2);
  expect(heightAt(FLAT, players[1].room.predicted.state.physics, 19)).toBeCloseTo(
    -Math.cos(19 / 4),
  );
  expect(await verifyReplay(game, await replay())).toMatchObject({ ok: true, skippedFrames: 0 });
});

test("a new version with another map moves a stored room's bodies to a new world", async () => {
  const physics = rapier(FLAT, { gravity: vector(0, -10) });
  const begin = (ctx, { x, y }) => {
    const part = physics.create(ctx, { scenery: ctx.level });
    drop(FLAT, part, FLAT.RigidBodyDesc.dynamic().setTranslation(x, y));
    return part;
  };
  const withFloorAt = (version, y) =>
    defineGame({
      name: "floors",
      version,
      tickRate: 20,
      maxPlayers: 2,
      input: {},
      load: physics.load,
      store: plain({ parts: { physics } }),
      level: () => physics.scenery([sheet(FLAT, 9).setTranslation(0, y)]),
      setup: (ctx) => ({ physics: begin(ctx, vector(2, 0.5)), isStale: false }),
      migrate: (state) => ({ ...state, isStale: true }),
      step(state, ctx) {
        if (state.isStale) state.physics = begin(ctx, state.physics.poses.get(0));
        state.isStale = false;
        state.physics.step(ctx);
      },
    });
  const next = withFloorAt(2, -1);
  const { players } = await play(
    (world) => {
      world.join();
      world.run(1500);
      world.restart(200, next);
      world.run(300);
      world.join();
      world.run(3000);
    },
    { game: withFloorAt(1, 0), expected: [/Client 0 closed with version_mismatch/] },
  );
  const { x, y } = players[1].room.confirmed.state.physics.poses.get(0);
  expect([x, y]).toEqual([expect.closeTo(2, 1), expect.closeTo(-0.5, 1)]);
});

test("the sync test passes a game with scenery", async () => {
  expect((await syncTest(hills(FLAT, { stormy: true }), { frames: 60 })).failure).toBeNull();
});

describe("scenery that a page would lack shows in a simulation, where one process has it all", () => {
  const physics = rapier(FLAT, { gravity: vector(0, -10) });
  const sceneryOf = (half = 1) => physics.scenery([sheet(FLAT, half)]);
  const rules = {
    name: "ledge",
    version: 1,
    tickRate: 30,
    maxPlayers: 2,
    input: {},
    load: physics.load,
    store: plain({ parts: { physics } }),
    level: (map) => ({ maps: new Map([["first", sceneryOf(map?.half)]]) }),
    setup: (ctx) => ({ physics: physics.create(ctx, { scenery: ctx.level.maps.get("first") }) }),
    step: (state, ctx) => void state.physics.step(ctx),
  };
  const hiding = (payloadVisibleTo) =>
    stateMode(defineGame(rules), { visibleTo: (state) => state, payloadVisibleTo });
  const setup = (ctx) => ({ physics: physics.create(ctx, { scenery: sceneryOf(2) }) });

  test.each([
    ["made in setup", defineGame({ ...rules, setup }), true],
    ["made of what state mode hides", hiding(() => ({})), true],
    ["but not what is shown", hiding((map) => map), false],
  ])("%s", async (_, game, isLacking) => {
    const { problems } = await simulate(game, { payload: { half: 5 }, durationMs: 500 });
    if (isLacking) expect(problems.join()).toMatch(/scenery that this level lacks/);
    else expect(problems).toEqual([]);
  });
});
