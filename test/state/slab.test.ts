import fc from "fast-check";
import { expect, test } from "vitest";
import { singleton, slab, table } from "../../src/sim/index.ts";
import { inspectState } from "../../src/sim/state/inspect.ts";
import { bytesOf, failure, fromBytes, sameBytes, viaBytes } from "./support.ts";

const world = slab({
  ants: table(3000, { x: "f32", mass: "f64", hp: "u8", friend: "handle" }),
  nest: singleton({ food: "i16", heat: "f32" }),
  eggs: table(5, { age: "u16" }),
});

const action = fc.record({
  kind: fc.constantFrom("spawn", "spawn", "despawn", "cull", "set", "egg"),
  pick: fc.nat(),
  value: fc.oneof(fc.double(), fc.constantFrom(NaN, -0, 7)),
});

/** Returns all that a game could have seen. */
function play(state, actions) {
  const { ants, nest, eggs } = state;
  const seen = actions.map(({ kind, pick, value }) => {
    const someone = ants.count ? ants.handleAt(pick % ants.count) : 0;
    if (kind === "spawn") return ants.spawn({ x: value, mass: value, friend: someone });
    if (kind === "despawn") return ants.despawn(someone);
    if (kind === "cull") return ants.despawnWhere((row) => row % 3 === pick % 9);
    if (kind === "egg")
      return eggs.count < 5 ? eggs.spawn() : eggs.despawn(eggs.handleAt(pick % 5));
    nest.heat = value;
    if (someone) ants.get(someone).hp = pick;
    return ants.has(ants.get(someone)?.friend ?? 0);
  });
  const rows = [...ants].map(({ handle, x, mass, hp }) => [handle, x, mass, hp]);
  return [seen, rows, nest.heat, [...ants.columns.mass.subarray(0, 70)]];
}

test("restoring, from a copy, into a used slab or from bytes, equals never having stopped", () => {
  const actions = fc.array(action, { maxLength: 60, size: "max" });
  fc.assert(
    fc.property(actions, actions, actions, (before, other, after) => {
      const [state, used] = [world.create(), world.create()];
      play(state, before);
      play(used, other);
      world.hash(used);
      const restored = [world.copy(state), world.copy(state, used), viaBytes(world, state)];
      for (const twin of restored) expect(world.hash(twin)).toBe(world.hash(state));
      const seen = play(state, after);
      for (const twin of restored) {
        expect(play(twin, after)).toEqual(seen);
        expect(world.hash(twin)).toBe(world.hash(state));
        expect(sameBytes(bytesOf(world, twin), bytesOf(world, state))).toBe(true);
      }
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("a handle finds its own row while it lives, and nothing after that", () => {
  fc.assert(
    fc.property(
      fc.array(fc.option(fc.nat(), { freq: 2 }), { size: "max", maxLength: 200 }),
      (picks) => {
        const { ants } = world.create();
        const living = new Map();
        const dead = [0, -1, 0.5, NaN, undefined];
        picks.forEach((pick, mass) => {
          const victim = pick === null ? undefined : [...living.keys()][pick % living.size];
          if (victim === undefined) {
            living.set(ants.spawn({ mass }), mass);
          } else {
            expect(ants.despawn(victim)).toBe(true);
            living.delete(victim);
            dead.push(victim);
          }
        });
        expect(ants.count).toBe(living.size);
        for (const [handle, mass] of living)
          expect(ants.columns.mass[ants.rowOf(handle)]).toBe(mass);
        for (const handle of dead) {
          expect([
            ants.has(handle),
            ants.get(handle),
            ants.rowOf(handle),
            ants.despawn(handle),
          ]).toEqual([false, undefined, -1, false]);
        }
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});

test("despawnWhere leaves the other rows in order under their handles, and frees the rest", () => {
  fc.assert(
    fc.property(fc.array(fc.array(fc.boolean(), { maxLength: 30 })), (rounds) => {
      const { ants } = world.create();
      const given = new Set();
      let living = [];
      for (const goes of rounds) {
        while (living.length < goes.length) {
          const handle = ants.spawn({ mass: given.size });
          expect(given.has(handle)).toBe(false);
          living.push([handle, given.size]);
          given.add(handle);
        }
        ants.despawnWhere((row) => goes[row]);
        living = living.filter((_, row) => !goes[row]);
        expect([...ants].map(({ handle, mass }) => [handle, mass])).toEqual(living);
        expect([...given].filter((handle) => ants.has(handle)).length).toBe(living.length);
      }
    }),
    { seed: 1, numRuns: 60 },
  );
  const { ants } = world.create();
  ants.spawn();
  expect(() => ants.despawnWhere(() => !ants.spawn())).toThrow(/spawned or despawned in the table/);
});

test("a handle stays stale when its slot has been reused past 32 bits", () => {
  const state = world.create();
  const first = state.eggs.spawn();
  let latest = first;
  for (let i = 0; i < 4096; i++) {
    state.eggs.despawn(latest);
    latest = state.eggs.spawn();
  }
  expect(latest - first).toBe(2 ** 32);
  const { eggs } = viaBytes(world, state);
  expect([eggs.has(first), eggs.has(latest)]).toEqual([false, true]);
});

test("a row follows its entity, and says when it is gone", () => {
  const { ants } = world.create();
  const [a, b] = [1, 2].map((hp) => ants.get(ants.spawn({ hp })));
  ants.despawn(a.handle);
  b.hp += 5;
  expect(ants.columns.hp[0]).toBe(7);
  expect(failure(() => a.hp)).toMatch(/^bad_state: .*"ants" was despawned/);
  expect(() => Object.assign(b, { hitPoints: 1 })).toThrow(TypeError);
});

test("a loop may spawn and despawn, and meets each row that is left once", () => {
  const { ants } = world.create();
  const handles = [0, 1, 2, 3, 4].map((hp) => ants.spawn({ hp }));
  const met = [];
  for (const ant of ants) {
    met.push(ant.hp);
    if (ant.hp !== 1) continue;
    for (const i of [0, 1, 3]) ants.despawn(handles[i]);
    ants.spawn({ hp: 9 });
  }
  expect(met).toEqual([0, 1, 2, 4]);
});

test("a new row starts at zero, even after a fill of the whole column", () => {
  const { ants } = world.create();
  ants.columns.hp.fill(9);
  expect(ants.get(ants.spawn()).hp).toBe(0);
});

test("the hash sees every cell in use, and the handles to come", () => {
  const changes = [
    () => {},
    ({ ants }) => ants.columns.x.fill(-0, 0, 1),
    ({ ants }) => ants.columns.hp.fill(1, 0, 1),
    ({ nest }) => Object.assign(nest, { food: -1 }),
    ({ eggs }) => eggs.spawn(),
    ({ eggs }) => eggs.despawn(eggs.spawn()),
  ];
  const hashes = changes.map((change) => {
    const state = world.create();
    state.ants.spawn();
    world.hash(state);
    change(state);
    return world.hash(state);
  });
  expect(new Set(hashes).size).toBe(changes.length);
});

test("the hash sees every part of a long column", () => {
  const large = slab({ cells: table(20_000, { value: "f64" }) });
  const state = large.create();
  for (let i = 0; i < 20_000; i++) state.cells.spawn();
  const hashes = [0, 8191, 8192, 16_384, 19_999].map((row) => {
    state.cells.columns.value[row] = 1;
    return large.hash(state);
  });
  expect(new Set(hashes).size).toBe(5);
});

test.each([[2], [2, 10], [9]])("every NaN hashes and saves as one (row %i)", (...rows) => {
  const [a, b] = [0x7fc00000, 0xffc00001].map((bits) => {
    const state = world.create();
    for (let i = 0; i < 11; i++) state.ants.spawn({ x: Infinity });
    const { buffer, byteOffset } = state.ants.columns.x;
    for (const row of rows) new Uint32Array(buffer, byteOffset)[row] = bits;
    return state;
  });
  expect(sameBytes(bytesOf(world, world.copy(a)), bytesOf(world, world.copy(b)))).toBe(true);
  expect(world.hash(a)).toBe(world.hash(b));
  expect([...a.ants.columns.x.subarray(rows[0] - 1, rows[0] + 1)]).toEqual([Infinity, NaN]);
});

test("a copy over a slab that it matched before brings back the handles too", () => {
  const state = world.create();
  const handles = Array.from({ length: 2000 }, (_, x) => state.ants.spawn({ x }));
  world.hash(state);
  const spare = world.copy(state);
  const changes = [
    () => spare.ants.columns.x.fill(7, 0, 2000),
    () => spare.ants.despawn(handles[3]),
    () => state.ants.despawn(handles[1999]),
    () => [state, spare].map(({ ants }, i) => ants.despawn(handles[10 + i])),
  ];
  for (const change of changes) {
    change();
    for (const it of [state, spare]) world.hash(it);
    world.copy(state, spare);
    expect(sameBytes(bytesOf(world, spare), bytesOf(world, state))).toBe(true);
    expect(handles.map((it) => spare.ants.rowOf(it))).toEqual(
      handles.map((it) => state.ants.rowOf(it)),
    );
  }
});

test("a copy and a snapshot touch the rows in use, not the capacity", () => {
  const roomy = slab({ dots: table(1_000_000, { x: "f32" }) });
  const [state, spare] = [roomy.create(), roomy.create()];
  state.dots.spawn({ x: 1 });
  spare.dots.columns.x[500_000] = 7;
  expect(roomy.copy(state, spare)).toBe(spare);
  expect([spare.dots.columns.x[0], spare.dots.columns.x[500_000]]).toEqual([1, 7]);
  expect(bytesOf(roomy, state).length).toBeLessThan(40);
});

test("a later schema reads an earlier snapshot by name", () => {
  const state = world.create();
  const ant = state.ants.spawn({ x: 1.5, hp: 200 });
  state.ants.spawn();
  state.nest.food = -3;
  const bytes = bytesOf(world, state);
  const later = slab({
    nest: singleton({ food: "f64" }),
    ants: table(10, { hp: "i32", x: "f32", y: "f32" }),
    bees: table(1, {}),
  });
  const { ants, nest, bees } = fromBytes(later, bytes);
  const { x, y, hp } = ants.get(ant);
  expect([x, y, hp, nest.food, bees.count]).toEqual([1.5, 0, 200, -3, 0]);
  expect(failure(() => fromBytes(slab({ ants: table(1, {}) }), bytes))).toMatch(
    /^bad_state: .*2 rows/,
  );
});

test("a damaged snapshot is refused, or reads as a sound slab", () => {
  const state = world.create();
  const handles = [1, 2, 3].map((x) => state.ants.spawn({ x }));
  state.ants.despawn(handles[0]);
  const bytes = bytesOf(world, state);
  for (let at = 0; at < bytes.length; at++) {
    expect(failure(() => fromBytes(world, bytes.subarray(0, at)))).toMatch(/^bad_message/);
    for (const flip of [1, 128]) {
      const outcome = failure(() => {
        const { ants } = fromBytes(world, bytes.with(at, bytes[at] ^ flip));
        for (let row = 0; row < ants.count; row++) expect(ants.rowOf(ants.handleAt(row))).toBe(row);
      });
      expect(outcome).toMatch(/^(bad_message|nothing was thrown)/);
    }
  }
});

test("a report sees tables by column, cut to the rows in use", () => {
  const state = world.create();
  const handle = state.eggs.spawn({ age: 4 });
  state.nest.food = 2;
  const shown = inspectState({ store: world }, state);
  state.eggs.get(handle).age++;
  expect(shown.nest).toEqual({ food: 2, heat: 0 });
  expect(shown.eggs).toMatchObject({ handle: Float64Array.of(handle), age: Uint16Array.of(4) });
});

test("misuse is named", () => {
  const { eggs } = world.create();
  expect(failure(() => eggs.spawn({ aeg: 1 }))).toMatch(/^bad_state: .*"eggs" has no column "aeg"/);
  expect(failure(() => eggs.handleAt(0))).toMatch(/^bad_state: .*no row 0/);
  for (let i = 0; i < 5; i++) eggs.spawn();
  expect(failure(() => eggs.spawn())).toMatch(/^bad_state: The table "eggs" is full at 5 rows/);
  expect(failure(() => world.copy({ eggs }))).toMatch(/^bad_state: .*create\(\)/);
});

test.each([
  [{ a: { x: "f32" } }, /slab\.a must be a call of table/],
  [{ a: table(0, {}) }, /slab\.a's capacity/],
  [{ a: table(1, { x: "float" }) }, /slab\.a\.x must be one of f64/],
  [{ a: table(1, { handle: "u8" }) }, /slab\.a\.handle needs another name/],
  [{ a: table(1_000_000, { x: "f64", y: "f64", z: "f64" }) }, /36000008 bytes, over the limit/],
])("a bad schema is refused: %#", (schema, message) => {
  expect(failure(() => slab(schema))).toMatch(message);
});
