import { expect, test } from "vitest";
import { stateAsJson } from "../../src/sim/state/as-json.ts";
import { openProbeWith, probeRules, probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";

const authorize = ({ token }) => ({ userId: token });
const stateIn = (world) => world.server.call({ name: "state", argument: null });

test("every entry of the log about a player has their userId", () => {
  const game = probeWith({
    maxPlayers: 2,
    messages: { chat: String },
    onCommand() {
      throw new Error("as ordered");
    },
  });
  const onMessage = () => "neither a yes nor a no";
  return play(
    (world) => {
      const [ada, zoe] = [seated(world, { token: "ada" }), seated(world, { token: "zoe" })];
      seated(world, { token: "late" });
      ada.room.send("say", 1);
      ada.room.sendMessage("chat", "hi");
      world.run(500);
      world.kick({ userId: "absent", ban: true });
      world.kick({ playerId: 1 });
      world.run(500);
      world.crash();
      runUntil(world, () => zoe.room.confirmed.epoch === 2);
      zoe.room.leave();
      world.run(500);
      const usersIn = (event) => logged(world, event).map(({ userId }) => userId);
      expect(usersIn("joined")).toEqual(["ada", "zoe"]);
      expect(usersIn("left")).toEqual(["ada", "zoe"]);
      expect(usersIn("kicked")).toEqual(["absent", "ada"]);
      expect(usersIn("socket_closed")).toEqual(["late", "ada"]);
      expect([usersIn("command_rejected"), usersIn("on_message_failed")]).toEqual([
        ["ada"],
        ["ada"],
      ]);
    },
    { game, authorize, onMessage, expected: [/room_full/] },
  );
});

test("in state mode an admin sees the state of a room that is only stored, and that starts no epoch", () =>
  play(
    (world) => {
      const ada = seated(world, { token: "ada" });
      ada.room.send("say", 7);
      world.run(1500);
      ada.room.disconnect();
      world.run(500);
      world.crash(100);
      world.run(200);
      const { state, ...rest } = stateIn(world);
      expect(state.players).toMatchObject([[1, { said: [7] }]]);
      expect(rest).toEqual({
        epoch: 1,
        frame: world.status().frame,
        players: [{ id: 1, userId: "ada" }],
      });
    },
    { game: openProbeWith({}), authorize },
  ));

test("a state that is too large to show is refused, with what to do instead", () => {
  const setup = (ctx) => ({ ...probeRules.setup(ctx), ballast: new Uint8Array(2_200_000) });
  return play(
    (world) => {
      seated(world);
      expect(() => stateIn(world)).toThrow(/at most 2097152.*Download a clip/);
    },
    { game: probeWith({ tickRate: 1, setup }) },
  );
});

test("what JSON has no form for is still shown, and sharing and depth cannot blow it up", () => {
  const ship = { x: NaN, gold: 5n, gone: undefined };
  const state = { ships: new Map([[1, ship]]), ship, seen: new Set("a"), map: Uint8Array.of(1, 2) };
  expect(stateAsJson(Object.assign(state, { self: state }))).toEqual({
    ships: [[1, "(the same as state.ship)"]],
    ship: { x: "NaN", gold: "5n", gone: null },
    seen: ["a"],
    map: [1, 2],
    self: "(the same as state)",
  });
  let doubling = {};
  for (let i = 0; i < 50_000; i++) doubling = { a: doubling, b: doubling };
  expect(JSON.stringify(stateAsJson(doubling))).toContain('"(too deep)"');
});
