import { describe, expect, test } from "vitest";
import { openProbeWith, probeRules, probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";

const RULES = {
  tickRate: 10,
  onCommand(state, player, command, ctx) {
    probeRules.onCommand(state, player, command, ctx);
    if (command.data === 0) ctx.end({ winner: player.id });
  },
};
const ownPart = (state, player) => ({
  ...state,
  players: new Map([...state.players].filter(([id]) => id === player?.id)),
});
const authorize = ({ token }) => ({ userId: token });
const DAY_MS = 86_400_000;

describe.each([
  ["the default mode", probeWith(RULES), [1, 2]],
  ["state mode", openProbeWith({ ...RULES, step() {} }, { visibleTo: ownPart }), [2]],
])("in %s", (_, game, visibleIds) => {
  test("a page that disconnects keeps its seat, and what it had just sent", async () => {
    let pending;
    await play(
      (world) => {
        const [ada, zoe] = [seated(world), seated(world)];
        pending = zoe.room.request("say", 4).catch(({ code }) => code);
        zoe.room.disconnect();
        expect([zoe.room.status, zoe.room.error]).toEqual(["closed", null]);
        world.run(30_000);
        expect(world.status().players.map(({ connected }) => connected)).toEqual([true, false]);
        zoe.refresh();
        runUntil(world, () => zoe.joined);
        expect([zoe.room.playerId, zoe.self().said, ada.room.status]).toEqual([
          2,
          [4],
          "connected",
        ]);
        expect(logged(world, "left")).toEqual([]);
      },
      { game },
    );
    expect(await pending).toBe("closed");
  });

  test("a player who was away at the end sees it days later, and a stranger does not", async () => {
    const heard = [];
    const { ends } = await play(
      (world) => {
        const [ada, zoe] = [seated(world, { token: "ada" }), seated(world, { token: "zoe" })];
        zoe.room.send("say", 4);
        zoe.room.disconnect();
        world.run(1000);
        ada.room.send("say", 0);
        world.run(DAY_MS);
        world.crash();
        const phone = seated(world, { token: "zoe" });
        expect([phone.room.playerId, phone.room.status, phone.room.error]).toEqual([
          2,
          "closed",
          null,
        ]);
        expect([...phone.room.view().players.keys()]).toEqual(visibleIds);
        expect([phone.self().said, phone.events.end]).toEqual([[4], ada.events.end]);
        for (const name of ["status", "end"]) phone.room.on(name, (event) => heard.push(event));
        expect(seated(world, { token: "eve" }).room.error.code).toBe("room_ended");
        expect(world.server.hasTimer).toBe(false);
        world.run(7 * DAY_MS + 1000);
        expect(logged(world, "expired")).toHaveLength(1);
      },
      { game, authorize, expected: [/Client 3 closed with room_ended/] },
    );
    expect(heard).toEqual([{ frame: ends[0].frame, result: { winner: 1 } }, "closed"]);
    expect(ends).toHaveLength(1);
  });

  test("after the end a reload shows it again, but gives no new seat", () =>
    play(
      (world) => {
        const players = [seated(world), seated(world, { resume: false })];
        players[0].room.send("say", 0);
        world.run(120_000);
        for (const player of players) player.refresh();
        world.run(1000);
        expect(players.map(({ room }) => room.error?.code)).toEqual([undefined, "room_ended"]);
        expect(players[0].self().said).toEqual([0]);
      },
      { game, expected: [/Client 1 closed with room_ended/] },
    ));
});
