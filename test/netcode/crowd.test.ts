import { describe, expect, test } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { defineGame, input } from "../../src/sim/index.ts";
import { plainStore } from "../../src/sim/state/plain/plain.ts";
import { addLightPlayers, removeLightPlayers } from "../support/light-players.ts";
import { play, runUntil, seated } from "../support/play.ts";

/** A game whose state is `bytes` of noise and the sum of all input. It counts its snapshots. */
function crowdGame(bytes = 0) {
  const counts = { snapshots: 0 };
  const write = (writer, state) => {
    counts.snapshots++;
    plainStore.write(writer, state);
  };
  const game = defineGame({
    name: "crowd",
    version: 1,
    tickRate: 30,
    maxPlayers: 256,
    input: { x: input.axis() },
    store: { ...plainStore, write },
    setup: ({ random }) => ({
      sum: 0,
      ballast: Uint8Array.from({ length: bytes }, () => random.int(0, 255)),
    }),
    step(state, ctx) {
      for (const player of ctx.players) state.sum += player.input.x;
    },
  });
  return { game, counts };
}

const areIn = (players, count) => players.length === count && players.every((it) => it.welcome);

test("200 who arrive in ten seconds share snapshots, and each has the room's state", () => {
  const { game, counts } = crowdGame(50_000);
  return play(
    (world) => {
      const first = world.join();
      const others = addLightPlayers(world, 195, 10_000);
      const pages = [1010, 2230, 5450, 9670].map((joinAfterMs) => world.join({ joinAfterMs }));
      world.run(10_100);
      expect(areIn(others, 195)).toBe(true);
      // Two a second are sent. This host stores the state as Cloudflare does: four or five a second.
      expect(counts.snapshots).toBeLessThan(75);
      for (const { stats } of [first, ...pages]) expect(stats.desyncs).toBe(0);
      removeLightPlayers(world, others);
    },
    { game },
  );
});

test("a repair gets the present frame, though a joiner's snapshot is still being shared", () => {
  const { game } = crowdGame(100_000);
  return play(
    (world) => {
      const player = seated(world);
      world.run(100);
      const others = addLightPlayers(world, 1, 0);
      world.run(100);
      player.room.confirmed.state.sum = 7;
      runUntil(world, () => player.events.desync.length);
      expect(player.events.desync[0].differences).toMatchObject([{ path: "state.sum" }]);
      removeLightPlayers(world, others);
    },
    { game, expected: [/desynced/] },
  );
});

describe.each([
  ["the default mode", (game) => game, true],
  ["state mode", (game) => stateMode(game, { visibleTo: ({ sum }) => ({ sum }) }), false],
])("in %s", (_, wrap, shares) => {
  test("a full room that returns at once after a restart is let in a few to a frame", () => {
    const { game, counts } = crowdGame(20_000);
    return play(
      (world) => {
        const page = world.join({ play: false });
        const others = addLightPlayers(world, 255, 0);
        runUntil(world, () => areIn(others, 255));
        world.restart(100);
        runUntil(world, () => others.some((it) => it.welcome?.epoch === 2));
        counts.snapshots = 0;
        expect(runUntil(world, () => areIn(others, 255))).toBeLessThan(1100);
        const frames = others.map(({ welcome }) => welcome.frame);
        const most = Math.max(...frames.map((at) => frames.filter((it) => it === at).length));
        expect(most).toBeLessThanOrEqual(9);
        if (shares) expect(counts.snapshots).toBeLessThan(12);
        expect(new Set(others.flatMap((it) => it.errors))).toEqual(new Set(["restarting"]));
        runUntil(world, () => page.room.status === "connected");
        expect(world.status().players.filter((it) => it.connected)).toHaveLength(256);
        removeLightPlayers(world, others);
      },
      { game: wrap(game) },
    );
  });
});

test.each([0, 6])(
  "in a large room with a late window of %i, early inputs cost few messages and still end rollbacks",
  (lateWindowFrames) =>
    play(
      (world) => {
        const others = addLightPlayers(world, 40, 0);
        const page = seated(world, { link: { rttMs: 20 } });
        const [rollbacks, messages] = [page.stats.rollbacks, others[0].messages];
        for (let frame = 0; frame < 30; frame++) {
          page.room.setInput({ x: frame % 2 });
          for (const [i, other] of others.entries())
            other.input([1 + ((frame + i) % 7)], 5 + lateWindowFrames);
          world.run(1000 / 30);
          void page.room.predicted;
        }
        expect(page.room.confirmed.state.sum).toBeGreaterThan(20);
        expect(page.stats.rollbacks - rollbacks).toBe(0);
        expect(others[0].messages - messages).toBeLessThan(lateWindowFrames ? 70 : 35);
        removeLightPlayers(world, others);
      },
      { game: crowdGame().game, room: { lateWindowFrames } },
    ),
);
