import { describe, expect, test } from "vitest";
import { REMEMBERED_KICKS } from "../../src/room/limits.ts";
import { openProbeWith, probeRules, probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";

const RULES = {
  tickRate: 20,
  commands: { ...probeRules.commands, kick: (value) => value },
  onCommand(state, player, command, ctx) {
    if (command.name === "kick") ctx.kick(command.data.id, command.data.options);
    else probeRules.onCommand(state, player, command, ctx);
  },
};
const game = probeWith(RULES);
const authorize = ({ token }) => ({ userId: token });
const errorOf = ({ room }) => [room.error?.code, room.error?.message];
const present = ({ room }) => [...room.confirmed.state.players.keys()];

function comeBack(world, player) {
  player.refresh();
  runUntil(world, () => player.joined || player.room.error);
}

describe.each([
  ["the default mode", probeWith],
  ["state mode", openProbeWith],
])("in %s", (_, gameWith) => {
  const options = { game: gameWith(RULES), authorize, room: { lateWindowFrames: 4 } };
  const kickers = [
    ["the game", (_, host, id, options) => host.room.send("kick", { id, options })],
    ["the server", (world, _, playerId, options) => world.kick({ playerId, ...options })],
  ];

  test.each(kickers)("a player whom %s kicks is told why, and may come back", (_, kick) =>
    play((world) => {
      const [host, guest] = [seated(world), seated(world, { token: "zoe" })];
      kick(world, host, 2, { reason: "<i>Be nice.</i>" });
      world.run(500);
      expect([errorOf(guest), present(host)]).toEqual([["kicked", "<i>Be nice.</i>"], [1]]);
      comeBack(world, guest);
      expect(guest.room.playerId).toBe(3);
    }, options),
  );

  test.each(kickers)("a user whom %s bans stays out, on any device and after a crash", (_, kick) =>
    play((world) => {
      const [host, guest] = [seated(world), seated(world, { token: "zoe" })];
      kick(world, host, 2, { reason: "Cheating.", ban: true });
      runUntil(world, () => guest.room.error);
      world.crash();
      expect(errorOf(seated(world, { token: "zoe" }))).toEqual(["banned", "Cheating."]);
      expect(seated(world, { token: "eve" }).room.playerId).toBe(3);
      expect(present(host)).toEqual([1, 3]);
    }, options),
  );

  test.each(kickers)("a user whom %s bans cannot watch, and other spectators go on", (_, kick) =>
    play((world) => {
      const [host] = [seated(world), seated(world, { token: "eve" })];
      const watch = (token) => seated(world, { token, spectate: true });
      const [secondTab, other] = [watch("eve"), watch("zoe")];
      kick(world, host, 2, { reason: "Spam.", ban: true });
      world.run(500);
      expect(errorOf(secondTab)).toEqual(["banned", "Spam."]);
      expect([other.room.status, other.room.stats.reconnects]).toEqual(["connected", 0]);
      world.crash();
      expect(errorOf(watch("eve"))).toEqual(["banned", "Spam."]);
    }, options),
  );
});

test("a kick that is only predicted removes no one", () =>
  play(
    (world) => {
      const [host, guest] = [seated(world), seated(world)];
      host.cut(5000);
      host.room.send("kick", { id: 2 });
      world.run(8000);
      expect([host.events.dropped.length, guest.room.error]).toEqual([1, null]);
    },
    { game },
  ));

test("a player who was offline for their kick hears of it on reconnecting", () =>
  play(
    (world) => {
      seated(world);
      const guest = seated(world);
      guest.cut(2000);
      world.run(500);
      expect(world.kick({ playerId: 2, reason: "Away." })).toEqual({ playerId: 2 });
      world.run(4000);
      expect(errorOf(guest)).toEqual(["kicked", "Away."]);
    },
    { game },
  ));

test("a kick is told also after a crash, and the oldest of too many is forgotten", () =>
  play(
    (world) => {
      seated(world);
      const guests = [seated(world), seated(world)];
      for (const guest of guests) guest.cut(10_000);
      world.run(500);
      for (const playerId of [2, 3]) world.kick({ playerId, reason: `Away ${playerId}.` });
      for (let count = 1; count < REMEMBERED_KICKS; count++) {
        const passer = world.join({ link: {}, play: false });
        runUntil(world, () => passer.joined);
        world.kick({ playerId: passer.room.playerId });
        for (const guest of guests) guest.cut(1000);
      }
      world.crash();
      runUntil(world, () => guests.every(({ room }) => room.error));
      expect(guests.map(errorOf)).toEqual([
        ["seat_expired", expect.any(String)],
        ["kicked", "Away 3."],
      ]);
      guests[0].closeTab();
    },
    { game },
  ));

test("without a userId, a ban holds for that browser's key and no further", () =>
  play(
    (world) => {
      const guest = seated(world);
      world.kick({ playerId: 1, ban: true });
      world.restart();
      comeBack(world, guest);
      expect(errorOf(guest)).toEqual(["banned", "You are banned from this room."]);
      expect(seated(world).room.playerId).toBe(2);
    },
    { game },
  ));

test("a user can be banned before they come, or after they have gone", () =>
  play(
    (world) => {
      seated(world, { token: "ada" }).room.leave();
      world.run(500);
      world.restart();
      for (const who of [{ userId: "zoe" }, { userId: "zoe" }, { playerId: 1 }]) {
        expect(world.kick({ ...who, ban: true })).toEqual({ playerId: null });
      }
      expect(logged(world, "kicked")).toHaveLength(2);
      world.crash();
      for (const token of ["ada", "zoe"]) {
        expect(seated(world, { token }).room.error.code).toBe("banned");
      }
    },
    { game, authorize },
  ));

test.each([
  ["the game", (_, { room }) => room.send("kick", { id: 2, options: { ban: true } })],
  ["the server", (world) => world.kick({ playerId: 2, ban: true })],
])("a user does not dodge a ban by %s by leaving and joining again", (_, ban) =>
  play(
    (world) => {
      const host = seated(world, { token: "ada" });
      seated(world, { token: "eve" }).room.leave();
      world.run(500);
      const again = seated(world, { token: "eve" });
      expect(present(host)).toEqual([1, 3]);
      ban(world, host);
      world.run(1000);
      expect([present(host), again.room.error.code]).toEqual([[1], "kicked"]);
    },
    { game, authorize },
  ),
);

test("a game can ban in onLeave", () =>
  play(
    (world) => {
      seated(world, { token: "ada" }).room.leave();
      world.run(500);
      expect(errorOf(seated(world, { token: "ada" }))).toEqual(["banned", "You quit."]);
    },
    {
      game: probeWith({
        onLeave: (_, { id }, ctx) => ctx.kick(id, { ban: true, reason: "You quit." }),
      }),
      authorize,
    },
  ));

test("a kick in a sleeping room runs the leave at once", () =>
  play(
    (world) => {
      seated(world).closeTab();
      world.run(1000);
      world.restart();
      world.kick({ playerId: 1 });
      expect(world.ends).toHaveLength(1);
      expect(() => world.kick({ playerId: 1 })).toThrow("has ended");
    },
    { game: probeWith({ onLeave: (_, __, ctx) => ctx.end() }) },
  ));

test.each([
  [{ playerId: 9 }, "player_not_found"],
  [{ playerId: 9, ban: true }, "player_not_found"],
  [{ userId: "nobody" }, "player_not_found"],
  [{}, "bad_request"],
  [{ playerId: 1, userId: "ada" }, "bad_request"],
  [{ playerId: "1" }, "bad_request"],
  [{ playerId: 1, bann: true }, "bad_request"],
])("the kick %j is refused with %s", (request, code) =>
  play(
    (world) => {
      const player = seated(world);
      expect(() => world.kick(request)).toThrow(expect.objectContaining({ code }));
      world.run(200);
      expect(player.room.status).toBe("connected");
    },
    { game },
  ),
);
