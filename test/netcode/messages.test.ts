import { setImmediate as promises } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { Client } from "../../src/client-sdk/client.ts";
import { encodeChat } from "../../src/protocol/upstream.ts";
import { RelayedStream } from "../../src/server/relay/relayed-stream.ts";
import { links, syncTest } from "../../src/testing/index.ts";
import { openProbeWith, probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";
import { sleeper } from "../support/sleeper.ts";

const rules = {
  messages: { all: z.string(), team: z.string(), ping: z.object({ x: z.number() }) },
  messageVisibleTo: (_, to, { name, from }) => name !== "team" || to?.data.team === from.data.team,
};
const game = probeWith(rules);

function talker(world, options) {
  const player = seated(world, options);
  player.heard = [];
  player.room.on("message", ({ data }) => player.heard.push(data));
  player.say = (...lines) => Promise.all(lines.map((it) => player.room.sendMessage("all", it)));
  return player;
}

/** A world that the test moves itself, so that promises can settle in between. */
async function worldWith(options) {
  const worlds = [];
  await play((world) => worlds.push(world), { game, ...options });
  return worlds[0];
}

const numbered = (count) => Array.from({ length: count }, (_, i) => `line ${i}`);

test.each([
  ["the default mode", game, "websocket"],
  ["state mode, by datagram", openProbeWith(rules), "webtransport"],
])(
  "in %s, team chat reaches only the team's sockets, and no replay",
  async (_, game, transport) => {
    const { replay } = await play(
      (world) => {
        const [ann, bob, eve] = ["red", "red", "blue"].map((team) =>
          talker(world, { data: { team }, transport, link: links.wifi }),
        );
        const watcher = talker(world, { spectate: true });
        const [events, wire] = [[], []];
        bob.room.on("message", (event) => events.push(event));
        for (const peer of world.server.runner.room.life.match.connections.peers.keys()) {
          const send = peer.send.bind(peer);
          const isRed = peer.hello.json.includes("red");
          peer.send = (bytes) => send(bytes, isRed || wire.push(Buffer.from(bytes)));
        }
        ann.room.sendMessage("team", "rush the left");
        ann.room.sendMessage("ping", { x: 1, smuggled: "contraband" });
        world.run(500);
        expect(events).toEqual([
          { name: "team", data: "rush the left", playerId: 1 },
          { name: "ping", data: { x: 1 }, playerId: 1 },
        ]);
        expect([ann, eve, watcher].map(({ heard }) => heard.length)).toEqual([2, 1, 1]);
        expect(`${Buffer.concat(wire)}`).toContain("ping");
        expect(`${Buffer.concat(wire)}`).not.toMatch(/rush|contraband/);
      },
      { game },
    );
    expect(`${Buffer.from(await replay())}`).not.toContain("rush");
  },
);

test("what a socket gets does not tell how many lines were kept from it", async () => {
  const overheard = [];
  for (const count of [0, 3]) {
    await play(
      (world) => {
        const [ann] = ["red", "blue"].map((team) => talker(world, { data: { team } }));
        const [, blue] = world.server.runner.room.life.match.connections.peers.keys();
        const send = vi.spyOn(blue, "send");
        for (const line of numbered(count)) ann.room.sendMessage("team", line);
        world.run(100);
        ann.say("good luck");
        world.run(100);
        const texts = send.mock.calls.map(([bytes]) => Buffer.from(bytes).toString());
        overheard.push(texts.filter((text) => text.includes("good luck")));
      },
      { game },
    );
  }
  expect(overheard[0]).toHaveLength(1);
  expect(overheard[1]).toEqual(overheard[0]);
});

test("every frame has the same hash with and without chat, though its filter draws numbers", async () => {
  const game = probeWith({ ...rules, messageVisibleTo: () => Math.random() < 2 });
  const hashesWith = async (lines) => {
    const hashes = [];
    await play(
      (world) => {
        const ann = talker(world);
        ann.room.on("confirmed", ({ hash }) => hashes.push(hash));
        ann.say(...lines);
        world.run(1000);
        expect(ann.heard).toEqual(lines);
      },
      { game },
    );
    return hashes.slice(0, 55);
  };
  expect(await hashesWith(numbered(5))).toEqual(await hashesWith([]));
});

test("lines cross outages and stalls of either end once, and in order", async () => {
  const world = await worldWith();
  const [ann, bob] = [1, 2].map(() => talker(world, { link: { rttMs: 100 } }));
  const troubles = [
    () => ann.cut(1500),
    () => ann.silence(1000),
    () => bob.cut(20_000),
    () => bob.silence(1000),
    () => bob.stall(3000),
    // The room has the line, and its answer is lost.
    () => world.time.after(70, () => ann.cut()),
  ];
  const outcomes = troubles.map((trouble, i) => {
    trouble();
    const outcome = ann.room.sendMessage("all", `line ${i}`);
    runUntil(world, () => ann.heard.length > i && bob.heard.length > i);
    world.run(2000);
    return outcome;
  });
  expect([ann.heard, bob.heard]).toEqual([numbered(6), numbered(6)]);
  expect(await Promise.all(outcomes)).toEqual(Array(6).fill("sent"));
});

test("a reloaded page and a new spectator get the last minute, and a new player nothing", async () => {
  const world = await worldWith();
  const ann = talker(world);
  ann.say("stale");
  world.run(61_000);
  ann.say("fresh");
  world.run(100);
  const late = [talker(world, { spectate: true }), talker(world)];
  ann.refresh();
  world.run(1000);
  const heard = [];
  ann.room.on("message", ({ data }) => heard.push(data));
  world.run(100);
  expect([heard, ...late.map((it) => it.heard)]).toEqual([["fresh"], ["fresh"], []]);
});

test("a line that a crash or the close leaves unanswered is lost, and one typed in the outage is sent", async () => {
  const world = await worldWith();
  const ann = talker(world, { link: { rttMs: 100 } });
  ann.say("before");
  world.run(200);
  const inFlight = ann.say("in flight");
  world.crash(1000);
  world.run(500);
  const meanwhile = ann.say("meanwhile");
  world.run(4000);
  const last = ann.say("last");
  ann.room.leave();
  expect([await inFlight, await meanwhile, await last].flat()).toEqual(["lost", "sent", "lost"]);
  expect(ann.heard).toEqual(["before", "meanwhile"]);
  expect(() => ann.say("more")).toThrow(/is closed/);
});

test("a line whose answer was cut off is not repeated by a room that has hibernated since", async () => {
  let said;
  await play(
    (world) => {
      world.server.keepsSockets = true;
      const [ann, bob] = [talker(world, { link: { rttMs: 100 } }), talker(world)];
      world.run(5000);
      said = ann.room.sendMessage("chat", 7);
      runUntil(world, () => bob.heard.length);
      ann.cut(15_000);
      world.run(12_000);
      expect(world.server.hibernate()).toBe(true);
      world.run(30_000);
      expect([ann.room.status, bob.heard]).toEqual(["connected", [7]]);
    },
    { game: sleeper },
  );
  expect(await said).toBe("lost");
});

test("onMessage refuses and rewrites; a throw, a hang or a muddled answer lets nothing through", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const asked = [];
  const verdicts = {
    slow: () => new Promise((resolve) => setTimeout(resolve, 900, true)),
    rude: async () => ({ data: "****" }),
    muted: () => false,
    throws: () => Promise.reject(new Error("down")),
    hangs: () => new Promise(() => {}),
    muddled: () => ({ refuse: "no" }),
    huge: () => ({ data: "x".repeat(3000) }),
    fine: () => true,
  };
  const world = await worldWith({
    authorize: ({ token }) => ({ userId: token }),
    onMessage: (message) => asked.push(message) && verdicts[message.data](),
  });
  const [ann, bob] = ["ann", "bob"].map((token) => talker(world, { token, data: { team: token } }));
  const outcomes = ann.say(...Object.keys(verdicts));
  bob.say("fine");
  world.run(100);
  expect(bob.heard).toEqual(["fine"]);
  for (let i = 0; i < 14; i++) {
    await vi.advanceTimersByTimeAsync(500);
    world.run(500);
  }
  expect(bob.heard).toEqual(["fine", "slow", "****", "fine"]);
  expect(await outcomes).toEqual(["sent", "sent", ...Array(5).fill("refused"), "sent"]);
  expect(asked[0]).toEqual({
    roomId: "simulated",
    name: "all",
    data: "slow",
    player: { id: 1, userId: "ann", data: { team: "ann" } },
  });
  expect(logged(world, "on_message_failed").map(({ message }) => message)).toEqual([
    "down",
    "It took over 5000 ms.",
    "onMessage must return true, false or { data }.",
    expect.stringContaining("the limit is 2048"),
  ]);
});

test("a ban stops what waits for onMessage or for delayed spectators", async () => {
  let allow;
  const world = await worldWith({
    room: { spectatorDelayMs: 3000 },
    onMessage: ({ data }) => data !== "held" || new Promise((resolve) => (allow = resolve)),
  });
  const [troll, ann] = [talker(world), talker(world)];
  const watcher = talker(world, { spectate: true });
  troll.say("out", "held");
  ann.say("stop");
  world.run(100);
  world.kick({ playerId: 1, ban: true });
  allow(true);
  await promises();
  world.run(2800);
  expect(watcher.heard).toEqual([]);
  world.run(200);
  expect([ann.heard, watcher.heard]).toEqual([["out", "stop"], ["stop"]]);
});

test("a filter that throws refuses that line, and the match goes on", async () => {
  const messageVisibleTo = (_, to, { name }) => name === "all" || to.data.team === "red";
  const world = await worldWith({ game: probeWith({ ...rules, messageVisibleTo }) });
  const ann = talker(world, { data: { team: "red" } });
  const outcomes = [ann.room.sendMessage("team", "a"), ann.room.sendMessage("all", "b")];
  world.run(100);
  expect([await Promise.all(outcomes), ann.heard]).toEqual([["refused", "sent"], ["b"]]);
  expect(logged(world, "message_rejected")).toMatchObject([{ playerId: 1, name: "team" }]);
});

test("a flood is refused by its page, or else by the room, and costs no one a seat", async () => {
  const world = await worldWith();
  const [ann, bob] = [talker(world), talker(world)];
  const outcomes = ann.say(...numbered(500));
  world.run(100);
  expect((await outcomes).lastIndexOf("sent")).toBe(9);
  expect((await outcomes).at(-1)).toBe("rate_limited");
  ann.heard.length = 0;
  for (let seq = 1; seq <= 100; seq++) {
    bob.connection.send(
      encodeChat({ seq, name: seq > 1 ? "ping" : "none", json: '{"x":1,"y":2}' }),
    );
  }
  world.run(100);
  expect(ann.heard).toEqual(Array(19).fill({ x: 1 }));
  expect([ann.room.status, bob.room.status]).toEqual(["connected", "connected"]);
});

test("what cannot be a message is refused with the cause", async () => {
  const world = await worldWith();
  const [ann, watcher] = [talker(world), talker(world, { spectate: true })];
  expect(() => ann.room.sendMessage("toString", 1)).toThrow(/no message "toString"/);
  expect(() => ann.room.sendMessage("all", 1)).toThrow(/refused the message "all"/);
  expect(() => ann.say("é".repeat(1024))).toThrow(/2050 bytes; the limit is 2048/);
  expect(() => watcher.say("hi")).toThrow(/A spectator/);
  expect(() => world.sendMessage({ name: "all", data: 1 })).toThrow(/refused the message/);
  expect(() => world.sendMessage({ name: "all", data: "", to: 9 })).toThrow(/No player 9/);
  expect(() => world.sendMessage({ name: "all", data: "", to: undefined })).toThrow(/message.to/);
});

test("the server speaks to some or to all, once for each call, within its own rate", async () => {
  const world = await worldWith({ onMessage: () => false });
  const all = [talker(world), talker(world), talker(world, { spectate: true })];
  const events = [];
  all[1].room.on("message", (event) => events.push(event));
  world.sendMessage({ name: " team ", data: "you", to: 2 });
  world.sendMessage({ name: "team", data: "both", to: [1, 2] });
  for (const isRetry of [false, true]) {
    const argument = { name: "all", data: "all" };
    world.server.call({ name: "message", argument, attempt: { callId: "a", isRetry } });
  }
  world.run(100);
  expect(all.map(({ heard }) => heard)).toEqual([["both", "all"], ["you", "both", "all"], ["all"]]);
  expect(events[0]).toEqual({ name: "team", data: "you", playerId: null });
  expect(() => {
    for (const data of numbered(301)) world.sendMessage({ name: "all", data });
  }).toThrow(/over 20 messages a second/);
});

test("chat waits for no frame, and people who talk are not idle", async () => {
  const world = await worldWith({
    game: probeWith({ ...rules, tickRate: 1 }),
    room: { idleMs: 8000 },
  });
  const ann = talker(world);
  for (const line of numbered(5)) {
    world.run(3100);
    ann.say(line);
    expect(runUntil(world, () => ann.heard.includes(line))).toBeLessThan(10);
  }
});

test("a relay that starts afresh sends a returning spectator only what it missed", async () => {
  const world = await worldWith();
  const ann = talker(world);
  ann.say("one", "two", "three");
  world.run(100);
  const receive = vi.spyOn(Client.prototype, "receive");
  onTestFinished(() => receive.mockRestore());
  world.join({ spectate: true });
  world.run(200);
  const upstream = receive.mock.calls.map(([bytes]) => bytes);
  const linesIn = (messages) =>
    messages
      .flatMap((it) => `${Buffer.from(it)}`.match(/{"name".*/) ?? [])
      .map((it) => JSON.parse(it));
  const relay = new RelayedStream();
  const sent = [];
  const send = (bytes) => sent.push(bytes);
  const hello = { heard: linesIn(upstream)[1] };
  relay.add({ hello, send, sendFrames: send, traffic: {}, unsentBytes: 0, spectates: true }, 0);
  for (const bytes of upstream) relay.receive(bytes, 0);
  expect(linesIn(sent).map(({ json }) => json)).toEqual(['"three"']);
});

test.each([
  [(state) => state.noise++ > 0, /messageVisibleTo changed the room's state/],
  [(_, to) => to.id > 0, /messageVisibleTo threw .* For spectators, `to` is null/],
])("the sync test finds a faulty filter: %s", async (messageVisibleTo, fault) => {
  const { failure } = await syncTest(probeWith({ ...rules, messageVisibleTo }), { frames: 200 });
  expect(failure.message).toMatch(fault);
});

test("the server's message reaches a player who has a seat, but whose join waits for its frame", async () => {
  await play(
    (world) => {
      talker(world);
      const { room } = world.join({ play: false });
      const heard = [];
      room.on("message", ({ data }) => heard.push(data));
      while (world.status().players.length < 2) world.run(1);
      expect(world.server.runner.room.life.match.simulation.roster).toHaveLength(1);
      world.sendMessage({ name: "all", data: "to everyone" });
      world.sendMessage({ name: "all", data: "to you", to: 2 });
      world.run(1000);
      expect(heard).toEqual(["to everyone", "to you"]);
    },
    { game: probeWith({ ...rules, tickRate: 10 }) },
  );
});
