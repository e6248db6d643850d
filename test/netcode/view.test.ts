import { expect, test } from "vitest";
import { blend, defineGame, input } from "../../src/sim/index.ts";
import { Delays } from "../../src/sim/view/delays.ts";
import { links } from "../../src/testing/index.ts";
import { play, seated } from "../support/play.ts";

const DRAW_MS = 1000 / 144;

const gameWith = (owner, options = {}) =>
  defineGame({
    ...{ name: "track", version: 1, tickRate: 30, maxPlayers: 4 },
    input: { x: input.axis(), warp: input.press(), fire: input.press() },
    view: blend(
      {
        wheel: { angle: "angle", travelled: "linear" },
        players: { each: { x: "linear" }, owner },
        shots: {
          each: { x: "linear" },
          id: (shot) => shot.id,
          owner: owner && ((shot) => shot.by),
        },
      },
      { teleport: 50, ...options },
    ),
    setup: () => ({
      wheel: { angle: 0, travelled: 0 },
      players: new Map(),
      shots: [],
      terrain: [1, 2, 3],
    }),
    onJoin: (state, { id }) => void state.players.set(id, { x: 0 }),
    step(state, ctx) {
      state.wheel = { angle: (state.wheel.angle + 1) % (2 * Math.PI), travelled: ctx.frame };
      state.shots = state.shots.filter((shot) => ++shot.x < 4);
      for (const { id, input } of ctx.players) {
        state.players.get(id).x += input.x + (input.warp ? 500 : 0);
        if (input.fire) state.shots.unshift({ id: ctx.frame * 10 + id, by: id, x: 0 });
      }
    },
  });
const owned = gameWith((_, id) => id);
const unowned = gameWith(undefined);

/** What `pick` finds in each draw at 144 Hz. */
function watch(world, { room }, ms, pick) {
  return Array.from({ length: Math.round(ms / DRAW_MS) }, () => {
    world.run(DRAW_MS);
    return pick(room.view());
  });
}
const stepsOf = (values) => values.slice(1).map((value, i) => value - values[i]);
const PER_DRAW = 30 / 144;

test.each([false, true])(
  "a 30 Hz game advances evenly at 144 Hz, and angles go the short way (spectator: %s)",
  (spectate) =>
    play(
      (world) => {
        seated(world, { play: undefined });
        const viewer = seated(world, { link: { rttMs: 60, jitterMs: 30 }, spectate });
        watch(world, viewer, 1000, () => {});
        const wheels = watch(world, viewer, 10_000, ({ wheel }) => wheel);
        for (const step of stepsOf(wheels.map(({ travelled }) => travelled))) {
          expect(Math.abs(step / PER_DRAW - 1)).toBeLessThan(0.051);
        }
        for (const step of stepsOf(wheels.map(({ angle }) => angle)))
          expect(Math.sin(step)).toBeCloseTo(PER_DRAW, 0.8);
        if (spectate)
          expect(viewer.stats).toMatchObject({
            rollbacks: 0,
            resimulatedFrames: 0,
            predictionFrames: 0,
          });
      },
      { game: owned },
    ),
);

test("spawns, removals and teleports do not smear", () =>
  play(
    (world) => {
      const player = seated(world);
      const seen = new Map();
      const positions = new Set();
      for (const action of [
        { fire: true },
        { fire: true, warp: true },
        {},
        { fire: true },
        {},
        {},
        {},
      ]) {
        player.room.setInput(action);
        watch(world, player, 70, ({ shots, players }) => {
          positions.add(players.get(1).x);
          for (const { id, x } of shots) seen.set(id, [...(seen.get(id) ?? []), x]);
        });
      }
      expect([...positions]).toEqual([0, 500]);
      expect(seen.size).toBe(3);
      for (const xs of seen.values()) {
        expect([xs[0], Math.round(xs.at(-1))]).toEqual([0, 3]);
        for (const step of stepsOf(xs)) expect(step >= 0 && step < 1.1 * PER_DRAW).toBe(true);
      }
    },
    { game: owned },
  ));

test("a correction fades in about 100 ms instead of snapping, unless it is a teleport", () =>
  play(
    (world) => {
      const [runner, viewer] = [seated(world), seated(world, { link: { rttMs: 300 } })];
      const errors = () =>
        watch(
          world,
          viewer,
          1000,
          ({ players }) => players.get(1).x - runner.self(viewer.room.predicted.state).x,
        );
      runner.room.setInput({ x: 1 });
      errors();
      runner.room.setInput({ x: 0 });
      const fading = errors().filter((error) => error > 0);
      expect(fading[0]).toBeGreaterThan(6);
      expect(fading[Math.round(30 / DRAW_MS)] / fading[0]).toBeCloseTo(0.43, 1);
      expect(fading[Math.round(100 / DRAW_MS)] / fading[0]).toBeCloseTo(0.05, 1);
      runner.room.setInput({ warp: true });
      expect(Math.max(...errors().map(Math.abs))).toBeLessThan(0.01);
    },
    { game: unowned },
  ));

test("each remote player is drawn as far back as their input is late, gradually, and the local one is not", () =>
  play(
    (world) => {
      const zigzag = (room, random) => room.setInput({ x: random.pick([-1, 1]) });
      const [prompt, early] = [
        seated(world, { play: zigzag }),
        seated(world, { play: zigzag, inputDelayFrames: 10 }),
      ];
      const viewer = seated(world, { link: { rttMs: 200 }, play: zigzag });
      const delaysOver = (ms) => watch(world, viewer, ms, () => viewer.room.viewDelayMs(1));
      const rising = delaysOver(12_000);
      expect(Math.max(...stepsOf(rising.filter(Boolean)))).toBeLessThan(0.07 * DRAW_MS);
      expect(rising.at(-1)).toBeCloseTo(230, -2);
      expect([early, viewer].map(({ room }) => viewer.room.viewDelayMs(room.playerId))).toEqual([
        0, 0,
      ]);

      const draws = watch(world, viewer, 5000, ({ players }) => [
        players.get(1).x,
        viewer.self({ players }).x - viewer.self(viewer.room.predicted.state).x,
      ]);
      expect(Math.max(...stepsOf(draws.map(([x]) => x)).map(Math.abs))).toBeLessThan(
        1.2 * PER_DRAW,
      );
      expect(Math.max(...draws.map(([, ownLag]) => Math.abs(ownLag)))).toBeLessThanOrEqual(1);

      viewer.setLink(links.cable);
      expect(delaysOver(30_000).at(-1)).toBeLessThan(90);
      expect(prompt.stats.lateInputs).toBe(0);
    },
    { game: owned },
  ));

test("a remote player's shot is drawn whole, though it is over before it is heard of", () =>
  play(
    (world) => {
      const shooter = seated(world, {
        play: (room, random) => room.setInput({ x: random.next() }),
      });
      const viewer = seated(world, { link: { rttMs: 250 } });
      watch(world, viewer, 8000, () => {});
      shooter.room.setInput({ fire: true });
      const draws = watch(world, viewer, 1000, ({ shots }) => [
        shots[0]?.x,
        viewer.room.predicted.state.shots.length,
      ]);
      const xs = draws.map(([x]) => x).filter((x) => x !== undefined);
      expect([xs[0], Math.round(xs.at(-1)), draws.some(([, predicted]) => predicted)]).toEqual([
        0,
        3,
        false,
      ]);
    },
    { game: owned },
  ));

test("drawing copies only what blends, and changes no hash", async () => {
  const hashes = [];
  for (const draws of [true, false]) {
    await play(
      (world) => {
        const [viewer] = [seated(world, { link: links.wifi }), seated(world, { play: undefined })];
        for (let i = 0; i < 300; i++) {
          world.run(DRAW_MS);
          if (!draws) continue;
          const view = viewer.room.view();
          expect(view.terrain).toBe(viewer.room.predicted.state.terrain);
          view.players.get(1).x = view.wheel.angle = 99;
        }
        hashes.push(viewer.room.confirmed.hash);
      },
      { game: owned },
    );
  }
  expect(hashes[0]).toBe(hashes[1]);
});

test("the view goes on through a reset, a repair and a room that slept", () =>
  play(
    (world) => {
      const viewer = seated(world, { link: links.cable });
      for (const disturb of [
        () => world.crash(500),
        () => viewer.cut(3000),
        () => viewer.self().x++,
        () => viewer.freeze(9000),
      ]) {
        disturb();
        const lags = watch(
          world,
          viewer,
          12_000,
          (view) => viewer.room.predicted.frame - view.wheel.travelled,
        );
        expect(Math.max(...lags.slice(-100).map(Math.abs))).toBeLessThanOrEqual(1);
      }
    },
    { game: owned, expected: [/desynced/] },
  ));

test("a player who stays keeps their delay while a thousand others come and go", () => {
  const delays = new Delays(10);
  delays.heard(1, 0.75);
  delays.advance(100);
  for (let id = 2; id < 1002; id++) {
    delays.heard(id, 8);
    expect(delays.of(1)).toBe(1);
  }
});
