import { describe, expect, test } from "vitest";
import { custom, defineGame, input } from "../../src/sim/index.ts";
import { links, verifyReplay } from "../../src/testing/index.ts";
import { aNumber, openProbeWith, probeRules, probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";

/** Does all that a hook can do, and only then throws. */
function spoil(state, ctx) {
  state.gifts.push("half done");
  state.noise = Math.random();
  ctx.emit("tapped", { id: 0, count: -1 });
  ctx.kick(1);
  ctx.end("spoilt");
  throw new Error("the secret is 42");
}

const RULES = {
  tickRate: 30,
  onJoin(state, player, ctx) {
    probeRules.onJoin(state, player, ctx);
    if (player.data.bad) spoil(state, ctx);
  },
  onCommand(state, player, command, ctx) {
    probeRules.onCommand(state, player, command, ctx);
    if (command.data < 0) spoil(state, ctx);
  },
  onEvent(state, event, ctx) {
    probeRules.onEvent(state, event, ctx);
    if (event.data < 0) spoil(state, ctx);
  },
};
const game = probeWith(RULES);
const droppedBy = ({ events }) => events.dropped.flatMap(({ commands }) => commands);

describe.each([
  ["the default mode", probeWith, 0],
  ["the default mode with a late window", probeWith, 15],
  ["state mode", openProbeWith, 0],
  ["state mode with a late window", openProbeWith, 15],
])("in %s", (_, gameWith, lateWindowFrames) => {
  const options = { game: gameWith(RULES), link: links.wifi, room: { lateWindowFrames } };

  test("a command that throws is taken out alone, and its sender is told", async () => {
    const { replay } = await play((world) => {
      const [other, sender] = [seated(world), seated(world)];
      const confirmed = [];
      other.room.onEffect("tapped", { confirm: (_, { count }) => confirmed.push(count) });
      // The first throw rebuilds the state, and the second goes back to a copy.
      for (const round of [1, 2]) {
        sender.room.setInput({ tap: true });
        for (const data of [round, -round, 10 * round]) sender.room.send("say", data);
        other.room.send("say", round);
        world.run(1500);
      }
      expect(sender.self()).toMatchObject({ said: [1, 10, 2, 20], taps: 2 });
      expect([other.self().said, confirmed]).toEqual([
        [1, 2],
        [1, 2],
      ]);
      expect(other.room.confirmed.state.gifts).toEqual([]);
      expect(droppedBy(sender)).toEqual([-1, -2].map((data) => ({ name: "say", data })));
      expect(logged(world, "command_rejected")[0]).toMatchObject({
        level: "error",
        playerId: 2,
        name: "say",
        message: expect.stringContaining("the secret is 42"),
        stack: expect.stringContaining("spoil"),
      });
    }, options);
    expect(await verifyReplay(options.game, await replay())).toMatchObject({ ok: true });
  });

  test("no one's screen stops or jumps back for it", () =>
    play((world) => {
      // A third player who has gone quiet holds the late window open.
      const [other, sender, quiet] = [seated(world), seated(world), seated(world)];
      for (const { room } of [other, sender]) room.setInput({ x: 1 });
      world.run(500);
      quiet.stall(1000);
      sender.room.send("say", -1);
      const seen = () => [
        sender.self(sender.room.predicted.state).x,
        sender.self(other.room.predicted.state).x,
      ];
      for (let before = seen(), i = 0; i < 8; i++, before = seen()) {
        world.run(100);
        for (const [who, x] of seen().entries()) expect(x).toBeGreaterThan(before[who]);
      }
    }, options));

  test("a join that throws is turned away, and takes no seat", () =>
    play((world) => {
      const first = seated(world);
      const { error } = seated(world, { data: { bad: true } }).room;
      expect(error.code).toBe("game_error");
      expect(error.message.includes("42")).toBe(gameWith === probeWith);
      world.crash();
      seated(world);
      expect([...first.room.confirmed.state.players.keys()]).toEqual([1, 3]);
      expect(first.room.confirmed.state).toMatchObject({ gifts: [], left: [] });
      expect(logged(world, "join_rejected")).toHaveLength(1);
    }, options));

  test("an event that throws is taken out for good, and a retry says so", () =>
    play((world) => {
      const player = seated(world);
      const bad = { name: "gift", data: -1, key: "bad" };
      const { frame } = world.sendEvent(bad);
      world.sendEvent({ name: "gift", data: 5 });
      world.crash();
      world.run(2000);
      world.crash();
      world.run(2000);
      expect(player.room.confirmed.state.gifts).toEqual([[5, frame]]);
      expect(world.sendEvent(bad)).toEqual({ frame, duplicate: true, rejected: true });
      expect(world.status().rejectedEvents).toEqual([{ frame, name: "gift", key: "bad" }]);
      expect(logged(world, "event_rejected")).toMatchObject([{ frame, name: "gift", key: "bad" }]);
    }, options));
});

test("a sender who lost the socket just then is told on the next", () =>
  play(
    (world) => {
      const sender = seated(world, { link: links.wifi });
      for (const data of [1, -1]) sender.room.send("say", data);
      runUntil(world, () => logged(world, "command_rejected").length);
      sender.cut();
      world.run(1000);
      expect([sender.self().said, droppedBy(sender)]).toEqual([[1], [{ name: "say", data: -1 }]]);
    },
    { game },
  ));

test("someone who keeps doing it is closed, and the others play on", () =>
  play(
    (world) => {
      const [other, sender] = [seated(world), seated(world)];
      for (let i = 0; i < 200; i++) sender.room.send("say", -1);
      world.run(2000);
      expect(logged(world, "command_rejected").length).toBeLessThanOrEqual(16);
      expect(other.room.status).toBe("connected");
      expect(sender.room.error).toMatchObject({
        code: "rate_limited",
        message: expect.stringContaining("throw"),
      });
    },
    { game },
  ));

test("reconnecting after each throw gains nothing, and the seat is there once the wait is over", () =>
  play(
    (world) => {
      const [, sender] = [seated(world), seated(world)];
      for (let i = 0; i < 40; i++) {
        if (sender.room.status === "connected") sender.room.send("say", -1);
        world.run(100);
        sender.refresh();
        world.run(150);
      }
      expect(logged(world, "command_rejected")).toHaveLength(12);
      world.run(6000);
      sender.refresh();
      world.run(500);
      expect([sender.room.status, sender.room.playerId]).toEqual(["connected", 2]);
    },
    { game },
  ));

test("the first throw runs under a quarter of a second of frames again", () => {
  let steps = 0;
  return play(
    (world) => {
      const { room } = seated(world, { maxPredictionFrames: 0 });
      world.run(3000);
      // The page steps each frame too.
      const surplus = () => steps - world.status().frame - room.confirmed.frame;
      const before = surplus();
      for (const data of [1, -1]) {
        room.send("say", data);
        world.run(150);
      }
      expect(logged(world, "command_rejected")).toHaveLength(1);
      expect(surplus() - before).toBeLessThan(8);
    },
    { game: probeWith({ ...RULES, step: () => steps++ }) },
  );
});

test("a throw takes back nothing that the game had listed before", () =>
  play(
    (world) => {
      const { room } = seated(world);
      world.run(6000);
      room.send("say", -1);
      world.run(1000);
      expect(logged(world, "command_rejected")).toHaveLength(1);
      expect(world.server.lastCommit.simulation.listing).toBe('{"open":false}');
    },
    {
      game: probeWith({
        ...RULES,
        step: (_, ctx) => ctx.frame === 1 && ctx.setListing({ open: false }),
      }),
    },
  ));

test("a slip now and then closes no one", () =>
  play(
    (world) => {
      const sender = seated(world);
      for (let i = 0; i < 15; i++) {
        sender.room.send("say", -1);
        world.run(6000);
      }
      expect(droppedBy(sender)).toHaveLength(15);
    },
    { game: probeWith({ ...RULES, tickRate: 5 }) },
  ));

test("the room copies no state for plain frames, and one for several commands in a row", () => {
  let copies = 0;
  const store = custom({
    copy(state) {
      copies++;
      return { ...state };
    },
    create: () => ({ total: 0, frames: 0 }),
    serialize(stream, state) {
      state.total = stream.f64(state.total);
      state.frames = stream.f64(state.frames);
    },
  });
  const counter = defineGame({
    name: "counter",
    version: 1,
    tickRate: 30,
    maxPlayers: 1,
    input: { x: input.axis() },
    commands: { add: aNumber },
    store,
    setup: () => ({ total: 0, frames: 0 }),
    onCommand(state, _, { data }) {
      state.total += data;
      if (data < 0) throw new Error("No.");
    },
    step: (state) => state.frames++,
  });
  return play(
    (world) => {
      const { room } = seated(world, { maxPredictionFrames: 0 });
      const copiesFor = (...commands) => {
        const before = copies;
        for (const data of commands) {
          room.send("add", data);
          world.run(40);
        }
        world.run(1000);
        return copies - before;
      };
      expect([copiesFor(1, 0, 0), copiesFor(-5), copiesFor(), copiesFor(2)]).toEqual([1, 2, 0, 1]);
      const { frame, state } = room.confirmed;
      expect(state).toEqual({ total: 3, frames: frame });
    },
    { game: counter },
  );
});
