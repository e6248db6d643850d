import { describe, expect, onTestFinished, test, vi } from "vitest";
import { localRoom } from "../../src/local/index.ts";
import { stateMode } from "../../src/modes/state/index.ts";
import { playReplay } from "../../src/page/replay/index.ts";
import { blend, interest, lagCompensation, slab, table } from "../../src/sim/index.ts";
import { play, seated } from "../support/play.ts";
import { FAR, RADIUS, stepsOf, watch, withWolves, woodsWith } from "./woods.ts";

const at = (...xs) => xs.map((x) => ({ x, y: 0 }));
const setup = withWolves([...at(50, 105, 400), { x: 400, y: 0, radius: 320 }], at(-300, 99, 101));
const keysOf = ({ wolves, bushes }) => [[...wolves.keys()], bushes.map(({ x }) => x)];
const NEAR = [[0, 3], [99]];
const changesOf = (values) => values.filter((value, i) => i && value !== values[i - 1]);

test.each([
  ["a player", {}, {}],
  ["a spectator", {}, { spectate: true }],
  ["a player of a game with no view", { view: undefined }, {}],
  ["a player of a match that sleeps", { step: (_, ctx) => ctx.sleep() }, {}],
])("%s is shown only what is near, and the state stays whole", (_, rules, options) =>
  play(
    (world) => {
      seated(world);
      const viewer = seated(world, options);
      for (const keys of watch(world, viewer, 200, keysOf)) expect(keys).toEqual(NEAR);
      for (const { state } of [viewer.room.predicted, viewer.room.confirmed]) {
        expect(keysOf(state).flat()).toHaveLength(7);
      }
      viewer.room.leave();
      expect(keysOf(viewer.room.view())).toEqual(NEAR);
    },
    { game: woodsWith({ setup, ...rules }) },
  ),
);

test("an area of null shows nothing of the collections that are named, and all else", () =>
  play(
    (world) => {
      const view = watch(world, seated(world), 50).at(-1);
      expect([keysOf(view), view.scouts.size]).toEqual([[[], []], 1]);
    },
    {
      game: woodsWith({
        setup,
        interest: interest({ around: () => null, of: { wolves: (it) => it, bushes: (it) => it } }),
      }),
    },
  ));

test.each([
  ["blends", blend({ ants: { each: { x: "linear" } } })],
  ["does not blend", undefined],
])("a slab's table that %s is cut down by a sphere", (_, view) => {
  const store = slab({ ants: table(8, { x: "f32", y: "f32", z: "f32" }) });
  return play(
    (world) => {
      const { ants } = watch(world, seated(world), 50).at(-1);
      expect([ants.count, [...ants.columns.z], ants.get(ants.handleAt(1)).z]).toEqual([
        2,
        [0, 9],
        9,
      ]);
    },
    {
      game: woodsWith({
        store,
        view,
        interest: interest({
          around: () => ({ x: 0, y: 0, z: 0, radius: 10 }),
          of: { ants: (it) => it },
        }),
        setup() {
          const state = store.create();
          for (const z of [0, 50, 9]) state.ants.spawn({ z });
          return state;
        },
        onJoin: undefined,
        onLeave: undefined,
      }),
    },
  );
});

test("a player who warps sees at once who is there, at the time that they are drawn at", () =>
  play(
    (world) => {
      const other = seated(world);
      other.room.setInput({ warp: true });
      const viewer = seated(world, { link: { rttMs: 250 } });
      for (let i = 0; i < 40; i++) {
        other.room.setInput({ x: i % 2 ? 0.1 : 0.11 });
        watch(world, viewer, 100);
      }
      viewer.room.setInput({ warp: true });
      const views = watch(world, viewer, 600).filter(({ scouts }) => scouts.get(2).y === FAR);
      expect(viewer.room.viewDelayMs(1)).toBeGreaterThan(200);
      for (const step of stepsOf(views.map(({ scouts }) => scouts.get(1).x))) {
        expect(step).toBeCloseTo(0.105, 1);
      }
    },
    { game: woodsWith({}) },
  ));

test("a correction that takes an entity out of the area is drawn until it has faded across the edge", () =>
  play(
    (world) => {
      const [runner, viewer] = [seated(world), seated(world, { link: { rttMs: 300 } })];
      runner.room.setInput({ x: 1 });
      const xs = watch(world, viewer, 1000, ({ wolves }) => wolves.get(0)?.x);
      expect(xs.filter((x) => x > 96).length).toBeGreaterThan(1);
      expect([xs[0], xs.at(-1)]).toEqual([95, undefined]);
    },
    {
      game: woodsWith({
        view: blend({ wolves: { each: { x: "linear" } } }, { teleport: Infinity }),
        setup: withWolves(at(95)),
        step: ({ scouts, wolves }) => (wolves.get(0).x = scouts.get(1)?.x ? 118 : 95),
      }),
    },
  ));

describe.each([
  ["the default mode", (game) => game],
  [
    "state mode",
    (game) => stateMode(game, { visibleTo: (state) => state, effectVisibleTo: () => true }),
  ],
])("in %s", (_, inMode) => {
  test("what trembles on the edge enters once, and leaves only when it is well out", () =>
    play(
      (world) => {
        const viewer = seated(world);
        const counts = (ms) =>
          changesOf(
            watch(world, viewer, ms, (view) =>
              keysOf(view)
                .map((it) => it.length)
                .join(),
            ),
          );
        const walk = (x, ms) => {
          viewer.room.setInput({ x });
          return counts(ms);
        };
        const trembling = Array.from({ length: 20 }, (_, i) => walk(i % 2 ? -1 : 1, 100));
        expect(trembling.slice(1).flat()).toEqual([]);
        expect(keysOf(viewer.room.view())).toEqual([[0], [RADIUS + 3]]);
        expect(walk(-1, 500).at(-1)).toBe("0,0");
      },
      { game: inMode(woodsWith({ setup: withWolves(at(RADIUS + 3), at(RADIUS + 3)) })) },
    ));

  test("what runs through the area moves evenly from edge to edge, each time that it comes round", () =>
    play(
      (world) => {
        const xs = watch(world, seated(world), 7000, ({ wolves }) => wolves.get(0)?.x ?? NaN).slice(
          3,
        );
        expect(changesOf(xs.map(Number.isNaN)).length).toBeGreaterThanOrEqual(4);
        stepsOf(xs).forEach((step, i) => {
          if (Number.isNaN(step)) return;
          // In state mode it waits where it was first and last sent.
          if (Math.abs(xs[i]) < 0.75 * RADIUS) expect(step / 4).toBeCloseTo(1, 0.9);
          else expect(step >= 0 && step < 4.3).toBe(true);
        });
        const shown = xs.filter(Number.isFinite);
        expect(Math.min(...shown)).toBeGreaterThanOrEqual(-RADIUS);
        expect(Math.min(...shown)).toBeLessThan(-0.8 * RADIUS);
        expect(Math.max(...shown)).toBeLessThanOrEqual(1.1 * RADIUS);
        expect(Math.max(...shown)).toBeGreaterThan(0.9 * RADIUS);
      },
      {
        game: inMode(
          woodsWith({
            setup: withWolves(at(0)),
            step: ({ wolves }, { frame }) =>
              wolves.forEach((wolf) => {
                wolf.x = ((8 * frame) % 640) - 320;
              }),
          }),
        ),
      },
    ));

  test("localRoom shows only what is near", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
    onTestFinished(() => void vi.useRealTimers());
    const room = await localRoom(inMode(woodsWith({ setup })));
    vi.advanceTimersByTime(100);
    expect(keysOf(room.view())).toEqual(NEAR);
    for (const x of [1, -1, -1]) {
      room.setInput({ x });
      vi.advanceTimersByTime(x > 0 ? 100 : 50);
      // What has come into sight stays, within the margin.
      expect(keysOf(room.view())).toEqual([
        [0, 1, 3],
        [99, 101],
      ]);
    }
    room.leave();
  });

  test.each([undefined, lagCompensation({ inputs: ["warp"] })])(
    "a replay shows everything, and as a player what they were near",
    async (rewind) => {
      const game = inMode(woodsWith({ setup, rewind }));
      const { replay } = await play((world) => void seated(world), { game });
      const player = await playReplay(game, await replay());
      await player.seek(20);
      for (const [playerId, count] of [
        [null, 7],
        [1, 3],
        [null, 7],
      ]) {
        await player.watchAs(playerId);
        expect(keysOf(player.view()).flat()).toHaveLength(count);
      }
      player.close();
    },
  );
});
