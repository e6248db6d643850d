import { describe, expect, test } from "vitest";
import { verifyReplay } from "../../src/testing/index.ts";
import { openProbeWith, probeRules, probeWith } from "../support/games.ts";
import { play, runUntil, seated } from "../support/play.ts";

const link = { rttMs: 60, jitterMs: 10 };

/** Notes who is hidden, and counts the frames on which anyone was hidden or not connected. */
const watching = {
  step(state, ctx) {
    probeRules.step(state, ctx);
    for (const { id, hidden, connected } of ctx.players) {
      const own = state.players.get(id);
      own.changes = (own.changes ?? 0) + +(!!hidden !== !!own.hidden);
      own.hidden = !!hidden;
      own.awayFrames = (own.awayFrames ?? 0) + +!connected;
    }
  },
};

describe.each([
  ["the default mode", probeWith],
  ["state mode", openProbeWith],
])("in %s", (_, gameWith) => {
  const game = gameWith(watching);

  test("a hidden tab shows in the game, to a late joiner too, and in the replay", async () => {
    const result = await play(
      (world) => {
        const [ada, bob] = [seated(world, { link }), seated(world, { link })];
        const hiddenFor = ({ room }) => ada.self(room.predicted.state).hidden;
        ada.hide(4000);
        expect(runUntil(world, () => hiddenFor(bob))).toBeLessThan(120);
        const late = seated(world, { link });
        expect([ada, late].map(hiddenFor)).toEqual([true, true]);
        expect(bob.self().hidden).toBe(false);
        world.run(3200);
        expect(ada.self()).toMatchObject({ hidden: false, changes: 2, awayFrames: 0 });
      },
      { game },
    );
    expect(await verifyReplay(game, await result.replay())).toMatchObject({ ok: true });
  });

  test.each([
    ["a reconnect", (_, ada) => ada.cut(200)],
    ["a hand-over", (world) => world.handOver()],
    ["a crash", (world) => world.crash(100)],
  ])("a page stays hidden through %s", (_, fault) =>
    play(
      (world) => {
        const [ada, bob] = [seated(world, { link }), seated(world, { link })];
        ada.hide(8000);
        world.run(2000);
        fault(world, ada);
        world.run(3000);
        expect(ada.self(bob.room.confirmed.state)).toMatchObject({ hidden: true, changes: 1 });
        world.run(6000);
        expect(ada.self()).toMatchObject({ hidden: false, changes: 2 });
      },
      { game },
    ),
  );
});

test("a player who was never hidden has no such field, so a game that stores players hashes as it did", () =>
  play(
    (world) => {
      const ada = seated(world);
      const keys = () => ada.room.confirmed.state.keys;
      expect(keys()).toBe("id,slot,data,input,connected");
      ada.hide(100);
      world.run(500);
      expect(keys()).toBe("id,slot,data,input,connected");
    },
    {
      game: probeWith({
        step(state, { players }) {
          state.keys = Object.keys(players[0] ?? {}).join();
        },
      }),
    },
  ));

test.each([false, true])(
  "a game that sleeps while a page is hidden wakes when it shows (hibernated: %s)",
  (hibernates) =>
    play(
      (world) => {
        world.server.keepsSockets = hibernates;
        const ada = seated(world, { link });
        ada.hide(10_000);
        world.run(5000);
        if (hibernates) world.server.hibernate();
        else expect(world.status().status).toBe("sleeping");
        world.run(5200);
        expect(world.status().status).toBe("running");
        expect(ada.self()).toMatchObject({ hidden: false, changes: 2, awayFrames: 0 });
      },
      {
        game: probeWith({
          maxSilenceMs: 300,
          step(state, ctx) {
            watching.step(state, ctx);
            if (ctx.players.some((it) => it.hidden)) ctx.sleep();
          },
        }),
      },
    ),
);

test("hiding the page of a match that sleeps sends nothing, and makes no frame", () =>
  play(
    (world) => {
      const ada = seated(world, { link });
      world.run(3000);
      const before = [world.status().frame, ada.stats.bytesSent];
      ada.hide(1000);
      world.run(3000);
      expect([world.status().frame, ada.stats.bytesSent]).toEqual(before);
    },
    { game: probeWith({ step: (_, ctx) => ctx.sleep() }) },
  ));

test.each([
  [undefined, 1500, 2100],
  [300, 200, 400],
])(
  "with a maxSilenceMs of %s, a still player stays connected and a silent one does not",
  (maxSilenceMs, fromMs, toMs) =>
    play(
      (world) => {
        const ada = seated(world, { link });
        const bob = seated(world);
        const seen = () => ada.self(bob.room.confirmed.state);
        world.run(5000);
        expect(seen().awayFrames).toBe(0);
        ada.stall(3000);
        const tookMs = runUntil(world, () => !seen().connected);
        expect([tookMs > fromMs, tookMs < toMs]).toEqual([true, true]);
        runUntil(world, () => seen().connected, 3000);
      },
      { game: probeWith({ ...watching, maxSilenceMs }) },
    ),
);

test("a short maxSilenceMs costs a spectator no more heartbeats", async () => {
  const sentBy = async (maxSilenceMs) => {
    let bytes;
    await play(
      (world) => {
        seated(world);
        const spectator = world.join({ spectate: true });
        world.run(1000);
        const before = spectator.stats.bytesSent;
        world.run(3000);
        bytes = spectator.stats.bytesSent - before;
      },
      { game: probeWith({ maxSilenceMs }) },
    );
    return bytes;
  };
  expect(await sentBy(300)).toBe(await sentBy(undefined));
});

test("a maxSilenceMs that heartbeats could not keep is refused", () => {
  expect(() => probeWith({ maxSilenceMs: 100 })).toThrow(/maxSilenceMs must be .* 300 to 4000/);
});
