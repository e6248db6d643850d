import { enableMapSet, freeze } from "immer";
import { describe, expect, test } from "vitest";
import { copyState } from "../../src/page/index.ts";
import { defineGame, plain, slab, table } from "../../src/sim/index.ts";
import { links } from "../../src/testing/index.ts";
import { openProbeWith, probe, probeRules, probeWith } from "../support/games.ts";
import { logged, play, seated } from "../support/play.ts";

enableMapSet();

/** Hands a store what `pick` gives, 60 times a second, and walks meanwhile. */
function playWithStore(world, pick) {
  const player = seated(world, { link: links.mobile });
  world.join();
  player.room.setInput({ x: 1 });
  for (let draw = 0; draw < 240; draw++) {
    freeze(pick(player.room), true);
    if (draw % 60 === 30) player.room.setInput({ tap: true });
    world.run(1000 / 60);
  }
  world.run(500);
  const { room, events } = player;
  expect([room.status, room.stats.desyncs, events.desync]).toEqual(["connected", 0, []]);
  expect(logged(world, "desync")).toEqual([]);
  expect(player.self().taps).toBe(4);
  expect(room.predicted.frame).toBeGreaterThan(room.confirmed.frame);
  return events.error;
}
const expected = [/The page froze the state/];
const TOLD = { code: "state_frozen", message: expect.stringMatching(/immer.*copyState/) };

describe("a page that freezes the live state is told why, once, and plays on", () => {
  test.each([
    ["the confirmed state", (room) => room.confirmed.state],
    ["a part of it", (room) => room.confirmed.state.players],
    ["one player", (room) => room.confirmed.state.players.get(1)],
    ["the prediction", (room) => room.predicted.state],
    ["a part of that", (room) => room.predicted.state.players],
  ])("%s", (_, pick) =>
    play((world) => expect(playWithStore(world, pick)).toMatchObject([TOLD]), { expected }),
  );

  test("a view that is not smoothed", () =>
    play((world) => expect(playWithStore(world, (room) => room.view())).toMatchObject([TOLD]), {
      game: probeWith({ view: undefined }),
      expected,
    }));
});

test("so is one that freezes its prediction in state mode", () => {
  const pick = (room) => room.predicted.state.players;
  const script = (world) => expect(playWithStore(world, pick)).toMatchObject([TOLD]);
  return play(script, { game: openProbeWith(), expected });
});

test.each([
  ["a smoothed view", probe, (room) => room.view()],
  ["the confirmed state in state mode", openProbeWith(), (room) => room.confirmed.state],
])("freezing %s does no harm, if no frame is made from it", (_, game, pick) =>
  play((world) => expect(playWithStore(world, pick)).toEqual([]), { game }),
);

test("a copy may be frozen", () =>
  play((world) => {
    const pick = (room) => copyState(probe, { all: room.view(), me: room.confirmed.state.players });
    expect(playWithStore(world, pick)).toEqual([]);
  }));

test("copyState copies a slab, and keeps declared classes", () => {
  class Point {
    x = 1;
  }
  const point = new Point();
  const copy = copyState(probeWith({ store: plain({ classes: { Point } }) }), [point]);
  expect([copy[0] instanceof Point, copy[0] === point]).toEqual([true, false]);

  const store = slab({ dots: table(4, { x: "f64" }) });
  const state = store.create();
  state.dots.spawn({ x: 5 });
  const kept = copyState(defineGame({ ...probeRules, view: undefined, store }), state);
  state.dots.spawn({ x: 6 });
  expect([...kept.dots].map(({ x }) => x)).toEqual([5]);
});
