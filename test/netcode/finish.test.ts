import { describe, expect, test } from "vitest";
import { simulate, verifyReplay } from "../../src/testing/index.ts";
import { openProbeWith, probeRules, probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";

const FORFEIT = {
  tickRate: 10,
  onLeave(state, player, ctx) {
    probeRules.onLeave(state, player, ctx);
    ctx.end({ loser: player.id });
  },
};
const authorize = ({ token }) => ({ userId: token });

/** The second player goes first, so the order of ids is not the order of leaving. */
function bothCloseTheirTabs(world) {
  const ada = seated(world, { token: "ada", data: { name: "Ada" } });
  seated(world, { token: "zoe" }).closeTab();
  world.run(2000);
  ada.closeTab();
}

describe.each([
  ["the default mode", probeWith],
  ["state mode", openProbeWith],
])("in %s, when everyone has closed their tab", (_, gameWith) => {
  const game = gameWith(FORFEIT);

  test.each([
    ["as the room empties", () => {}],
    ["after a crash", (world) => world.crash(500)],
    ["after a restart", (world) => world.restart(500)],
  ])("the first to go has lost, %s", async (_, mishap) => {
    const { ends } = await play(
      (world) => {
        bothCloseTheirTabs(world);
        world.run(1000);
        mishap(world);
        world.run(18_000);
        expect(world.ends).toEqual([]);
        world.run(1100);
        expect([world.ends.length, world.server.hasTimer]).toEqual([1, false]);
      },
      { game, authorize, room: { graceMs: 20_000, lateWindowFrames: 3 } },
    );
    expect(ends).toMatchObject([
      {
        result: { loser: 2 },
        players: [
          { id: 1, userId: "ada", data: { name: "Ada" } },
          { id: 2, userId: "zoe", data: {} },
        ],
      },
    ]);
  });

  test("a stranger does not inherit the forfeit of a seat that has expired", () =>
    play(
      (world) => {
        bothCloseTheirTabs(world);
        world.run(18_500);
        expect(seated(world, { token: "eve" }).room.error.code).toBe("room_ended");
        expect(world.ends[0].players.map(({ userId }) => userId)).toEqual(["ada", "zoe"]);
      },
      { game, authorize, room: { graceMs: 20_000 }, expected: [/Client 2 closed with room_ended/] },
    ));
});

const game = probeWith(FORFEIT);

test("a match ends whose server died with the players in it, and who never came back", () =>
  play(
    (world) => {
      const player = seated(world);
      world.crash(3000);
      player.closeTab();
      // A host may drop a sleeping room from memory at any time, which must not start the wait anew.
      for (let s = 0; s < 45; s += 5) {
        world.run(5000);
        world.restart();
      }
      expect(world.ends).toMatchObject([{ result: { loser: 1 } }]);
    },
    { game, room: { graceMs: 20_000 } },
  ));

test("by default it ends after ten minutes", () =>
  play(
    (world) => {
      seated(world).closeTab();
      world.run(599_000);
      expect(world.ends).toEqual([]);
      world.run(2000);
      expect(world.ends).toHaveLength(1);
    },
    { game },
  ));

const DAY_MS = 86_400_000;

test.each([
  ["ends", game, 1],
  ["goes on", probeWith({ tickRate: 10 }), 0],
])("a room outlives a seat of 30 days by its own seven, if the game then %s", (_, game, ends) =>
  play(
    (world) => {
      const player = seated(world);
      player.closeTab();
      world.run(29 * DAY_MS);
      player.refresh();
      world.run(3000);
      expect([player.room.playerId, logged(world, "created").length]).toEqual([1, 1]);
      player.closeTab();
      world.run(37 * DAY_MS - 1000);
      expect([world.ends.length, logged(world, "left").length]).toEqual([ends, 1]);
      expect(logged(world, "expired")).toEqual([]);
      world.run(2000);
      expect(logged(world, "expired")).toHaveLength(1);
    },
    { game, room: { graceMs: 30 * DAY_MS } },
  ),
);

test("so does a room that a deploy cannot open", () =>
  play(
    (world) => {
      seated(world).closeTab();
      world.run(1000);
      world.restart(0, probeWith({ version: 2 }));
      world.run(36 * DAY_MS);
      expect(logged(world, "expired")).toEqual([]);
      world.run(2 * DAY_MS);
      expect(logged(world, "expired")).toHaveLength(1);
    },
    { game, room: { graceMs: 30 * DAY_MS } },
  ));

test.each([
  ["comes to the empty room", 5000],
  ["was there all along", -1],
])("a spectator who %s changes no one's time", (_, afterMs) =>
  play(
    (world) => {
      const player = seated(world);
      if (afterMs < 0) seated(world, { spectate: true });
      player.closeTab();
      if (afterMs > 0) world.join({ spectate: true, joinAfterMs: afterMs });
      expect(runUntil(world, () => world.ends.length)).toBeCloseTo(20_000, -3);
    },
    { game, room: { graceMs: 3000, emptyGraceMs: 20_000 } },
  ),
);

test.each([probeWith, openProbeWith])(
  "an orderly stop keeps a leave that waits in the late window, with the last tap: %#",
  (gameWith) =>
    play(
      (world) => {
        const [stalled, leaver] = [seated(world), seated(world)];
        stalled.stall(1000);
        world.run(300);
        leaver.room.setInput({ tap: true });
        leaver.room.leave();
        world.run(20);
        expect(logged(world, "left")).toEqual([]);
        world.restart();
        world.run(6000);
        expect(stalled.room.confirmed.state.left).toEqual([[2, 1]]);
      },
      {
        game: gameWith({
          onLeave: (state, { id }) => state.left.push([id, state.players.get(id).taps]),
        }),
        room: { lateWindowFrames: 30 },
      },
    ),
);

test("a game that does not end is left empty, with a replay that holds the leaves", async () => {
  const game = probeWith({ tickRate: 10 });
  const { replay } = await play(
    (world) => {
      bothCloseTheirTabs(world);
      world.run(6000);
      expect(logged(world, "left").map(({ playerId }) => playerId)).toEqual([2, 1]);
      expect(world.status()).toMatchObject({ status: "sleeping", players: [] });
      expect(seated(world).room.confirmed.state.left).toHaveLength(2);
    },
    { game, room: { graceMs: 5000 } },
  );
  expect(await verifyReplay(game, await replay())).toMatchObject({ ok: true });
});

test("a room whose onLeave throws says so, and still expires", () =>
  play(
    (world) => {
      seated(world).closeTab();
      world.run(62_000);
      expect(logged(world, "game_error")).toHaveLength(2);
      expect(logged(world, "expired")).toHaveLength(1);
    },
    {
      game: probeWith({ tickRate: 10, onLeave: (state) => state.missing.field }),
      room: { graceMs: 1000, roomTtlMs: 60_000 },
    },
  ));

test("a repeat of onEnd has the same key, and a later match in a room of that id has another", () => {
  const keys = [];
  const onEnd = ({ key }) => keys.push(key) === 1 && JSON.parse("down");
  // Not `play`, whose checkers follow one match.
  return simulate(game, {
    ...{ onEnd, room: { roomTtlMs: 5000 } },
    script(world) {
      for (const _ of [1, 2]) {
        seated(world).room.leave();
        world.run(200);
        world.crash();
        world.run(10_000);
      }
      expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 2]);
    },
  });
});
