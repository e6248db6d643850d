import { describe, expect, test } from "vitest";
import { verifyReplay } from "../../src/testing/index.ts";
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
    ["as the room sleeps", () => {}],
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

test.each([
  ["after its seats", { graceMs: 5000, roomTtlMs: 20_000 }],
  ["before its seats", { roomTtlMs: 20_000 }],
])("a room that expires %s ends first, and is deleted on time", (_, room) =>
  play(
    (world) => {
      seated(world).closeTab();
      const tookMs = runUntil(world, () => logged(world, "expired").length);
      expect(tookMs).toBeGreaterThan(19_900);
      expect(tookMs).toBeLessThan(20_200);
      expect(world.ends).toHaveLength(1);
    },
    { game, room },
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
      world.run(61_000);
      expect(logged(world, "game_error")).toHaveLength(2);
      expect(logged(world, "expired")).toHaveLength(1);
    },
    {
      game: probeWith({ tickRate: 10, onLeave: (state) => state.missing.field }),
      room: { graceMs: 1000, roomTtlMs: 60_000 },
    },
  ));
