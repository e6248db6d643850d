import { expect, test } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { interest } from "../../src/sim/index.ts";
import { syncTest } from "../../src/testing/index.ts";
import { play, runUntil, seated } from "../support/play.ts";
import { around, FAR, RADIUS, stepsOf, watch, withWolves, woodsWith } from "./woods.ts";

const link = { rttMs: 200 };

/** Wolves count the frames on which they were not skipped. */
const prowling = (wolves, prowl = () => {}, rules = {}) =>
  woodsWith({
    setup: withWolves(wolves.map((wolf, id) => ({ ...wolf, id, frames: 0 }))),
    step(state, ctx) {
      for (const wolf of state.wolves.values()) {
        if (ctx.isCulled(wolf)) continue;
        wolf.frames++;
        prowl(wolf, ctx, state);
      }
    },
    ...rules,
  });
const NEAR_AND_FAR = [FAR, 0].map((y) => ({ x: 0, y }));
const skippedIn = ({ frame, state }) => [...state.wolves.values()].map((it) => frame - it.frames);

test("a prediction skips what is far for no longer than it is deep, and the confirmed state nothing", () =>
  play(
    (world) => {
      const viewer = seated(world, { link });
      const { room } = viewer;
      watch(world, viewer, 3000, () => {
        expect(skippedIn(room.confirmed)).toEqual([0, 0]);
        expect(skippedIn(room.predicted)).toEqual([room.predicted.frame - room.confirmed.frame, 0]);
      });
      expect(room.stats.predictionFrames).toBeGreaterThan(4);
    },
    { game: prowling(NEAR_AND_FAR) },
  ));

test.each([
  ["nothing is far", prowling([{ x: 0, y: 0 }])],
  ["the game has no interest", prowling(NEAR_AND_FAR, undefined, { interest: undefined })],
])("a prediction whose guesses are right is kept, if %s", (_, game) =>
  play(
    (world) => {
      const viewer = seated(world, { link });
      const { rollbacks } = viewer.room.stats;
      watch(world, viewer, 1000);
      expect([viewer.room.stats.rollbacks, ...new Set(skippedIn(viewer.room.predicted))]).toEqual([
        rollbacks,
        0,
      ]);
    },
    { game },
  ),
);

test("in state mode nothing is culled", () =>
  play(
    (world) => {
      const { room } = seated(world, { link });
      expect(room.predicted.frame).toBeGreaterThan(room.confirmed.frame);
      expect(room.predicted.state.wasCulled).toBe(false);
    },
    {
      game: stateMode(
        woodsWith({ step: (state, ctx) => (state.wasCulled = ctx.isCulled({ x: 0, y: FAR })) }),
        { visibleTo: (state) => state, effectVisibleTo: () => true },
      ),
    },
  ));

test("what comes from afar while every guess is right is on time when it gets into sight", () =>
  play(
    (world) => {
      const viewer = seated(world, { link });
      const seen = watch(world, viewer, 5000, ({ wolves }) => [
        wolves.get(0)?.x,
        skippedIn(viewer.room.predicted)[0],
      ]).filter(([x]) => x !== undefined);
      expect(seen[0][0]).toBeLessThan(3 - RADIUS);
      expect(new Set(seen.map(([, skipped]) => skipped))).toEqual(new Set([0]));
      for (const step of stepsOf(seen.map(([x]) => x))) expect(step / 2).toBeCloseTo(1, 0.9);
    },
    { game: prowling([{ x: -500, y: 0 }], (wolf) => (wolf.x += 4)) },
  ));

test("a player who warps finds nothing there stale, from the first draw on", () =>
  play(
    (world) => {
      const { room } = seated(world, { link });
      room.setInput({ warp: true });
      runUntil(world, () => room.view().wolves.has(0));
      expect(skippedIn(room.predicted)[0]).toBe(0);
    },
    { game: prowling(NEAR_AND_FAR) },
  ));

test("each effect plays once and is confirmed as the room had it, though culling changes the draws", () =>
  play(
    (world) => {
      const viewer = seated(world, { link });
      const { room } = viewer;
      const log = { howl: [], bite: [], cancelled: [], bitesAhead: new Set() };
      const fromFrame = room.predicted.frame + 2;
      for (const name of ["howl", "bite"]) {
        room.onEffect(name, {
          play(data, { frame }) {
            if (name === "bite" && data.wolf) log.bitesAhead.add(frame > room.confirmed.frame);
          },
          confirm: (_, data) => void log[name].push(data),
          cancel: (_, data) => void log.cancelled.push(data),
        });
      }
      log.bitesAhead.clear();
      watch(world, viewer, 3000);
      const isLate = ({ frame }) => frame >= fromFrame;
      const truth = room.confirmed.state.calls.filter(isLate);
      expect(truth.length).toBeGreaterThan(10);
      expect([log.howl.filter(isLate), log.bite.filter(isLate), log.cancelled]).toEqual([
        truth,
        truth,
        [],
      ]);
      expect(log.bitesAhead).toContain(true);
    },
    {
      game: prowling(NEAR_AND_FAR, (wolf, { random, frame, emit }, state) => {
        const call = { id: `${wolf.id} ${frame}`, wolf: wolf.id, frame, pitch: random.next() };
        if (frame % 10) return;
        state.calls = [...(state.calls ?? []), call];
        emit("howl", call);
        emit("bite", call);
      }),
    },
  ));

const checked = (game) => syncTest(game, { frames: 120 });

test("the sync test passes a game that culls soundly, with no advice", async () => {
  const game = prowling(NEAR_AND_FAR, (wolf) => (wolf.x += 0.1));
  expect(await checked(game)).toMatchObject({ failure: null, notes: [] });
});

test("the sync test advises a game whose culling changes what is near", async () => {
  const { failure, notes } = await checked(
    prowling(NEAR_AND_FAR, (wolf, ctx, state) => {
      wolf.x = ctx.random.next();
      state.bites = (state.bites ?? 0) + 1;
      ctx.emit("bite", { id: `${wolf.id} ${state.bites}` });
    }),
  );
  expect(failure).toBe(null);
  expect(notes).toEqual(
    [/changes where things are/, /changes which effects/].map((it) => expect.stringMatching(it)),
  );
});

const hidden = (game) =>
  stateMode(game, { visibleTo: (state) => state, effectVisibleTo: () => true });

test.each([
  ["shown", (game) => game],
  ["sent", hidden],
])(
  "the sync test says that a collection whose name is misspelt is %s whole",
  async (verb, inMode) => {
    const of = { wolfs: (it) => it, cubs: (it) => it };
    const step = (state, { frame }) => (state.cubs = frame === 50 ? [] : undefined);
    const { notes } = await checked(
      inMode(woodsWith({ interest: interest({ around, of }), step })),
    );
    expect(notes).toEqual([expect.stringMatching(`^game.interest.of.wolfs .*\n.* is ${verb} all`)]);
  },
);

test("in state mode the sync test blames interest, and not visibleTo, for what interest throws", async () => {
  const mistaken = interest({ around: (state, { id }) => around(state, { id }), of });
  const { failure } = await checked(hidden(woodsWith({ interest: mistaken })));
  expect(failure?.message).toMatch(/game.interest threw for a spectator/);
});

let wasCulled = false;
const of = { wolves: (it) => it };
test.each([
  [
    /threw for a spectator/,
    { interest: interest({ around: (state, { id }) => around(state, { id }), of }) },
  ],
  [
    /changed the state/,
    { interest: interest({ around: (state) => void state.bushes.push(1), of }) },
  ],
  [
    /prediction of player \d+ threw.*undefined/,
    { step: ({ wolves }, ctx) => [...wolves.values()].filter((it) => !ctx.isCulled(it))[1].x++ },
  ],
  [
    /given to ctx.isCulled needs numbers/,
    { step: (_, ctx) => ctx.isCulled({ at: { x: 0, y: 0 } }) },
  ],
  [
    /changed how the next one ran/,
    {
      step({ wolves }, ctx) {
        wasCulled ||= ctx.isCulled(wolves.get(0));
        if (!wasCulled) wolves.get(0).x++;
      },
    },
  ],
])("the sync test fails with %s", async (message, rules) => {
  const { failure } = await checked(woodsWith({ setup: withWolves(NEAR_AND_FAR), ...rules }));
  expect(failure?.message).toMatch(message);
});
