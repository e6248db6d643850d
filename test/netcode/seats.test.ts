import { describe, expect, test } from "vitest";
import { probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";

const duel = probeWith({ tickRate: 10, maxPlayers: 2 });
const game = probeWith({ tickRate: 10 });
const ids = (world) => world.status().players.map(({ id }) => id);

function reload(world, player) {
  player.refresh();
  runUntil(world, () => player.joined || player.room.error, 1000);
}

describe("a reload without resume", () => {
  test.each([{}, { graceMs: 20_000 }])("gets into a full room at once, with %o", (room) =>
    play(
      (world) => {
        seated(world);
        const player = seated(world, { resume: false });
        reload(world, player);
        expect([player.room.playerId, ids(world)]).toEqual([3, [1, 3]]);
      },
      { game: duel, room },
    ),
  );

  test.each([{}, { graceMs: 5000 }])("leaves no ghost, with %o", (room) =>
    play(
      (world) => {
        reload(world, seated(world, { resume: false }));
        expect(ids(world)).toEqual([2]);
      },
      { game, room },
    ),
  );
});

describe("a room with no one connected", () => {
  test.each([
    ["90 s in another app", {}, 90_000, 1],
    ["nine minutes", {}, 540_000, 1],
    ["eleven minutes", {}, 660_000, 2],
    ["90 s, where the server chose a minute", { graceMs: 60_000 }, 90_000, 2],
    ["90 s, where it chose both", { graceMs: 1000, emptyGraceMs: 100_000 }, 90_000, 1],
  ])("decides the seat after %s", (_, room, awayMs, id) =>
    play(
      (world) => {
        const player = seated(world);
        player.closeTab();
        world.run(awayMs);
        reload(world, player);
        expect(player.room.playerId).toBe(id);
      },
      { game, room },
    ),
  );

  test.each([90_000, 540_000])(
    "holds the seat of a page that a phone suspends for %i ms",
    (awayMs) =>
      play(
        (world) => {
          const player = seated(world);
          player.freeze(awayMs);
          player.cut(awayMs);
          world.run(awayMs + 5000);
          expect([player.room.status, player.room.playerId]).toEqual(["connected", 1]);
        },
        { game },
      ),
  );

  test("starts the minute when the friend who was sent the link arrives", () =>
    play(
      (world) => {
        seated(world).closeTab();
        world.run(80_000);
        seated(world);
        world.run(55_000);
        expect(ids(world)).toEqual([1, 2]);
        world.run(5000);
        expect(ids(world)).toEqual([2]);
      },
      { game },
    ));
});

describe("a user", () => {
  const authorize = ({ token }) => (token ? { userId: token, rating: 1200 } : true);

  test("moves to another device, which keeps the seat through a crash", () =>
    play(
      (world) => {
        const laptop = seated(world, { token: "user-ada" });
        laptop.cut(3000);
        const phone = world.join({ token: "user-ada" });
        runUntil(world, () => phone.joined);
        world.crash();
        world.run(6000);
        expect([phone.room.playerId, phone.room.status]).toEqual([1, "connected"]);
        expect([laptop.room.error.code, ids(world)]).toEqual(["seat_replaced", [1]]);
        expect(
          JSON.stringify([world.status(), phone.room.confirmed.state.players.get(1)]),
        ).not.toContain("user-ada");
      },
      { game: duel, authorize },
    ));

  test("has the seat after a reload without resume", () =>
    play(
      (world) => {
        const player = seated(world, { token: "ada", resume: false });
        reload(world, player);
        expect(player.room.playerId).toBe(1);
      },
      { game, authorize },
    ));

  test("has one seat, though a slow page is welcomed to another that has gone since", () =>
    play(
      (world) => {
        const slow = world.join({ token: "ada", play: false, link: { rttMs: 2000 } });
        const seatedAs = [];
        slow.room.on("status", (it) => it === "connected" && seatedAs.push(ids(world)));
        runUntil(world, () => logged(world, "joined").length);
        world.kick({ playerId: 1 });
        world.run(200);
        seated(world, { token: "ada" });
        expect(slow.room.playerId).toBe(1);
        expect(seatedAs).toEqual([[2]]);
      },
      { game, authorize },
    ));

  test("does not get the seat of whoever used the browser before", () => {
    let userId = "ada";
    return play(
      (world) => {
        const player = seated(world);
        userId = "zoe";
        reload(world, player);
        expect(player.room.playerId).toBe(2);
      },
      { game, authorize: () => ({ userId }), expected: [/two seats/, /2 seats are taken by 1/] },
    );
  });
});

describe("authorize", () => {
  test("gives the player its reason", () =>
    play(
      (world) => {
        const { code, message } = seated(world).room.error;
        expect([code, message]).toEqual(["unauthorized", "<b>Season pass needed.</b>"]);
      },
      { authorize: () => ({ refuse: "<b>Season pass needed.</b>" }), expected: [/unauthorized/] },
    ));

  test.each([
    [{ refuse: undefined }, /refuse must be a string/],
    [{ userId: 7 }, /userId must be a string of 1 to 256/],
    [{ userId: "" }, /userId must be/],
    [{ userid: "ada" }, /no field "userid"/],
    [{ rating: Number.NaN }, /rating must be a finite number/],
  ])("lets no one in with %o, and the log says why", (answer, why) =>
    play(
      (world) => {
        const player = seated(world);
        player.closeTab();
        expect(logged(world, "authorize_failed")[0].message).toMatch(why);
        expect(logged(world, "joined")).toEqual([]);
      },
      { authorize: () => answer },
    ),
  );
});
