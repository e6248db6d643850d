import { describe, expect, test } from "vitest";
import { MAX_UNATTENDED_FRAMES } from "../../src/room/limits.ts";
import { defineGame } from "../../src/sim/index.ts";
import { syncTest, verifyReplay } from "../../src/testing/index.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";
import { DAY, HOUR, MINUTE, openSleeper, sleeper, sleeperRules } from "../support/sleeper.ts";

const link = { rttMs: 100 };
const bytesOf = ({ stats }) => stats.bytesSent + stats.bytesReceived;
const stateOf = (world) => world.server.load().room.life.open().simulation.state;
const pair = (world, options?) => [seated(world, options), seated(world, options)];

describe.each([
  ["in the default mode", { game: sleeper, link }],
  ["in state mode", { game: openSleeper, link, room: { sendRateHz: 10 } }],
  ["with a late window", { game: sleeper, link, room: { lateWindowFrames: 30 } }],
  ["in state mode with a late window", { game: openSleeper, link, room: { lateWindowFrames: 30 } }],
])("a sleeping match %s", (_, options) => {
  test("makes no frame and no row in an hour, and keeps its pages and its seats", () =>
    play(
      (world) => {
        const [ada, bob] = pair(world);
        const watcher = seated(world, { spectate: true });
        bob.closeTab();
        world.run(2000);
        const [before, bytes] = [world.status(), bytesOf(ada)];
        world.run(HOUR);
        const after = world.status();
        expect(after).toMatchObject({ status: "sleeping", frame: before.frame });
        expect(after.asleepForMs - before.asleepForMs).toBe(HOUR);
        expect(after.figures.rowsWritten).toBe(before.figures.rowsWritten);
        expect(bytesOf(ada) - bytes).toBe(2 * 80);
        ada.room.send("run", 600);
        world.run(5000);
        expect(ada.room.confirmed.state.players.size).toBe(2);
        for (const { events } of [ada, watcher]) expect(events.status).toEqual(["connected"]);
        expect(watcher.room.confirmed.frame).toBeGreaterThan(before.frame + 250);
      },
      { ...options, room: { ...options.room, idleMs: 20_000 } },
    ));

  test("shows a move at once and at the right time, and makes one frame of it", () =>
    play((world) => {
      const [ada, bob] = pair(world, { inputDelayFrames: 3 });
      const { frame } = world.status();
      for (const said of [1, 2]) {
        world.run(10 * MINUTE);
        ada.room.send("say", said);
        const shown = ada.room.view();
        expect(ada.self(shown).said.at(-1)).toBe(said);
        const shownAtMs = shown.timeMs;
        expect(runUntil(world, () => ada.self(bob.room.view()).said.includes(said))).toBeLessThan(
          110,
        );
        expect(Math.abs(stateOf(world).timeMs - shownAtMs)).toBeLessThan(150);
      }
      world.run(MINUTE);
      expect(world.status().frame).toBe(frame + 2);
      expect(bob.room.timeMs - stateOf(world).timeMs).toBeCloseTo(MINUTE, -3);
    }, options));

  test("goes on in real time with no late input, whatever the pages' clocks did meanwhile", () =>
    play((world) => {
      const players = [seated(world, { clockSkew: 0.005 }), seated(world, { clockSkew: -0.005 })];
      world.run(HOUR);
      players[1].jumpClock(20_000);
      players[0].room.send("run", 1e6);
      world.run(120);
      for (let i = 0; i < 40; i++) {
        for (const { room } of players) room.setInput({ tap: true });
        world.run(50);
      }
      world.run(500);
      for (const player of players) {
        expect(player.self().taps).toBe(40);
        expect(player.events.late).toEqual([]);
        expect(player.stats.predictionFrames).toBeLessThan(15);
      }
    }, options));

  test("falls asleep under players who keep moving, drops their taps, and takes what they hold", () =>
    play((world) => {
      const [ada, bob] = pair(world);
      const wave = (forMs) => {
        for (let ms = 0; ms < forMs; ms += 10) {
          for (const { room } of [ada, bob]) room.setInput({ aim: (world.timeMs / 300) % 3 });
          world.run(10);
        }
      };
      ada.room.send("run", 60);
      wave(1400);
      const { frame, status } = world.status();
      bob.room.setInput({ tap: true, hold: true, gear: 5 });
      wave(1000);
      expect([status, world.status().frame]).toEqual(["sleeping", frame]);
      expect(bob.events.dropped).toMatchObject([{ input: { tap: true } }]);
      ada.room.send("run", 60);
      world.run(900);
      expect(bob.self()).toMatchObject({ taps: 0, held: true, gear: 5 });
    }, options));

  test.each(["disconnect", "leave"])("takes a move that is made just before a %s", (quit) =>
    play((world) => {
      const [ada, bob] = pair(world);
      world.run(MINUTE);
      ada.room.send("ring", 100);
      ada.room[quit]();
      world.run(2000);
      expect([bob.room.confirmed.state.rings.length, ada.events.dropped]).toEqual([1, []]);
    }, options),
  );

  test("stays in memory while a socket has yet to say hello, as a Durable Object with a timer does", () =>
    play((world) => {
      world.server.keepsSockets = true;
      pair(world);
      world.run(HOUR);
      world.server.accept({ send() {}, close() {}, unsentBytes: () => 0 });
      expect(world.server.hibernate()).toBe(false);
      world.run(6000);
      expect(world.server.hibernate()).toBe(true);
    }, options));

  test("carries on with its sockets and its epoch after the host has dropped it from memory", () =>
    play((world) => {
      world.server.keepsSockets = true;
      const [ada, bob] = pair(world);
      const watcher = seated(world, { spectate: true });
      for (const said of [1, 2, 3]) {
        world.run(HOUR);
        expect(world.server.hibernate()).toBe(true);
        world.run(HOUR);
        expect(world.server.runner.room.stopped).toBe(true);
        ada.room.send("say", said);
      }
      world.run(1000);
      for (const { room, events } of [ada, bob, watcher]) {
        expect(ada.self(room.confirmed.state).said).toEqual([1, 2, 3]);
        expect(events).toMatchObject({ status: ["connected"], reset: [], dropped: [], late: [] });
      }
      expect(stateOf(world).timeMs).toBeGreaterThan(6 * HOUR);
    }, options));
});

describe("a sleeping match wakes", () => {
  const causes = {
    "a server event": [(world) => world.sendEvent({ name: "gift", data: 7 }), { gifts: [[7, 3]] }],
    "a join": [(world) => world.join({ play: false }), { players: { size: 3 } }],
    "a leave": [(_, bob) => bob.room.leave(), { left: [[2, 3]] }],
    "a kick": [(world) => world.kick({ playerId: 2 }), { left: [[2, 3]] }],
  };
  test.each(Object.entries(causes))("for %s", (_, [cause, outcome]) =>
    play(
      (world) => {
        const [ada, bob] = pair(world);
        world.run(MINUTE);
        cause(world, bob);
        world.run(10);
        const { gifts, left, players } = ada.room.confirmed.state;
        expect({ gifts, left, players: { size: players.size } }).toMatchObject(outcome);
      },
      { game: sleeper },
    ),
  );

  test("when a socket dies without a word, and when its player is back", () =>
    play(
      (world) => {
        const [ada, bob] = pair(world);
        const isConnected = () => bob.self(ada.room.confirmed.state).connected;
        bob.silence(4 * MINUTE);
        world.run(3 * MINUTE);
        expect(isConnected()).toBe(false);
        world.run(2 * MINUTE);
        expect(isConnected()).toBe(true);
      },
      { game: sleeper },
    ));

  test("under a hidden tab, which stays connected", () =>
    play(
      (world) => {
        const [ada, bob] = pair(world);
        bob.hide(HOUR);
        for (let said = 0; said < 10; said++) {
          world.run(5 * MINUTE);
          ada.room.send("say", said);
        }
        world.run(11 * MINUTE);
        expect([bob.events.status, world.status().frame]).toEqual([["connected"], 12]);
      },
      { game: sleeper, link },
    ));

  test.each([40, 5000, HOUR])("on a deadline %i ms off, and not before", (ms) =>
    play(
      (world) => {
        const ada = seated(world);
        ada.room.send("ring", ms);
        world.run(ms + 100);
        expect(ada.room.confirmed.frame).toBe(3);
        expect(ada.room.confirmed.state.rings).toEqual([expect.closeTo(1, -0.5)]);
      },
      { game: sleeper },
    ),
  );

  test("on a deadline with no one there, through a crash, and tells the backend", async () => {
    // A crash may repeat a call, under the same key.
    const rung = new Map();
    const result = await play(
      (world) => {
        const ada = seated(world);
        ada.room.send("ring", 3 * DAY);
        world.run(100);
        ada.closeTab();
        world.run(DAY);
        world.crash(HOUR);
        world.run(2 * DAY - 1000);
        expect(rung.size).toBe(0);
        world.run(2000);
        expect(rung.size).toBe(1);
        // It stays awake for two seconds after each, and the crash comes in those.
        world.crash(1000);
        world.run(3 * DAY + MINUTE);
      },
      {
        game: sleeper,
        payload: { everyMs: 3 * DAY, rings: 2, runs: 120 },
        onEffect: { rang: ({ key, data }) => void rung.set(key, Math.round(data / HOUR)) },
      },
    );
    expect([...rung.values()]).toEqual([72, 144]);
    expect(result.ends).toMatchObject([{ result: "rung" }]);
    const verdict = await verifyReplay(sleeper, await result.replay());
    expect(verdict).toMatchObject({ ok: true, skippedFrames: 0, lastFrame: result.ends[0].frame });
    expect(verdict.lastFrame).toBeLessThan(130);
  });

  test("for an event in an empty room, though the server dies before its frame", () =>
    play(
      (world) => {
        seated(world).closeTab();
        world.run(HOUR);
        world.sendEvent({ name: "gift", data: 7 });
        world.server.storage.sync();
        world.crash();
        world.run(10_000);
        expect(world.server.lastCommit.simulation.state.gifts).toEqual([[7, 3]]);
      },
      { game: sleeper },
    ));
});

test.each([false, true])(
  "messages flow and wake nothing, also after hibernation: %s",
  (hibernates) =>
    play(
      (world) => {
        world.server.keepsSockets = hibernates;
        const [ada, bob] = pair(world);
        const watcher = seated(world, { spectate: true });
        const heard = [[], []];
        for (const [i, { room }] of [bob, watcher].entries())
          room.on("message", ({ data }) => heard[i].push(data));
        for (const said of [1, 2]) {
          world.run(HOUR);
          expect(world.server.hibernate()).toBe(hibernates);
          ada.room.sendMessage("chat", said);
          world.run(200);
          expect(heard.map(({ length }) => length)).toEqual([said, said - 1]);
        }
        world.run(2000);
        expect(heard).toEqual([
          [1, 2],
          [1, 2],
        ]);
        expect(world.status()).toMatchObject({ frame: 2, epoch: 1 });
        if (hibernates) expect(world.status().figures.rowsWritten).toBe(0);
      },
      { game: sleeper, link, room: { spectatorDelayMs: 2000 } },
    ),
);

test("an absence counts only while the match is awake, also across a restart", () =>
  play(
    (world) => {
      const [ada, bob] = pair(world);
      bob.closeTab();
      for (const left of [0, 0, 1]) {
        world.run(HOUR);
        ada.room.send("run", 4 * 60);
        world.run(5000);
        expect(ada.room.confirmed.state.left).toHaveLength(left);
        world.restart();
      }
    },
    { game: sleeper, room: { graceMs: 10_000 } },
  ));

test("a player who moves and goes at once leaves the match to fall asleep", () =>
  play(
    (world) => {
      const ada = seated(world);
      ada.room.send("run", 180);
      world.run(50);
      ada.closeTab();
      world.run(DAY);
      expect(world.status()).toMatchObject({
        players: [{ id: 1 }],
        asleepForMs: expect.any(Number),
      });
    },
    { game: sleeper },
  ));

test("the time slept counts towards the spectators' delay", () =>
  play(
    (world) => {
      const ada = seated(world);
      const watcher = seated(world, { spectate: true });
      world.run(MINUTE);
      ada.room.send("say", 1);
      const tookMs = runUntil(world, () => ada.self(watcher.room.view()).said.length);
      expect(tookMs).toBeGreaterThanOrEqual(2000);
      expect(tookMs).toBeLessThan(2100);
    },
    { game: sleeper, room: { spectatorDelayMs: 2000 } },
  ));

test("a page on datagrams sends none while the match sleeps, and takes them up again", () =>
  play(
    (world) => {
      const ada = seated(world, { transport: "webtransport" });
      for (let round = 0; round < 2; round++) {
        ada.room.send("run", 180);
        world.run(2000);
        expect(ada.stats.transport).toBe("webtransport");
        world.run(10 * MINUTE);
        expect(ada.stats).toMatchObject({ transport: "websocket", reconnects: 0 });
      }
    },
    { game: sleeper, link },
  ));

describe("a match that no one comes back to", () => {
  const room = { roomTtlMs: HOUR };

  test("gives up its seats after roomTtlMs, open pages too, and then expires", () =>
    play(
      (world) => {
        const [ada, bob] = pair(world);
        bob.closeTab();
        world.run(HOUR - 1000);
        expect(world.ends).toEqual([]);
        world.run(2000);
        expect(world.ends).toMatchObject([{ result: "deserted" }]);
        expect(stateOf(world).left.map(([id]) => id)).toEqual([2, 1]);
        expect(ada.room.error.code).toBe("seat_expired");
        ada.closeTab();
        world.run(HOUR);
        expect(logged(world, "expired")).toHaveLength(1);
      },
      { game: sleeper, room },
    ));

  /** Everyone's page is closed while the server is down. Returns when they last took part. */
  function desertInCrash(world, ringMs?) {
    const players = pair(world);
    players[0].room.send(ringMs ? "ring" : "say", ringMs ?? 1);
    const sinceMs = world.timeMs;
    world.run(1000);
    world.crash(5000);
    for (const player of players) player.closeTab();
    return sinceMs;
  }
  const kickNoOne = (world) =>
    expect(() => world.server.call({ name: "kick", argument: { playerId: 9 } })).toThrow(/No such/);
  const loads = [
    ["its alarm", () => {}],
    ["an early alarm", (world) => world.server.load().alarm()],
    ["a status call", (world) => world.status()],
    ["a call that is refused", kickNoOne],
  ];

  test.each(loads)("gives them up no later after a crash, when %s loads it", (_, load) =>
    play(
      (world) => {
        const sinceMs = desertInCrash(world);
        for (const atMs of [20 * MINUTE, 40 * MINUTE, HOUR - 2000]) {
          world.run(sinceMs + atMs - world.timeMs);
          load(world);
          world.run(1000);
          if (atMs === 20 * MINUTE) world.crash(100);
        }
        expect(world.ends).toEqual([]);
        world.run(2000);
        expect(world.ends).toMatchObject([{ result: "deserted" }]);
      },
      { game: sleeper, room },
    ),
  );

  test.each(loads)("keeps just its one late deadline after a crash, when %s loads it", (_, load) =>
    play(
      (world) => {
        const sinceMs = desertInCrash(world, 3 * HOUR);
        world.run(2 * HOUR);
        for (let round = 0; round < 2; round++) {
          load(world);
          world.run(1000);
          world.crash(100);
          world.run(1000);
        }
        world.run(sinceMs + 3 * HOUR - 1000 - world.timeMs);
        expect(world.ends).toEqual([]);
        world.run(2000);
        expect(world.ends).toMatchObject([{ result: "deserted" }]);
        expect(stateOf(world).rings).toHaveLength(1);
      },
      { game: sleeper, room, payload: { everyMs: 3 * HOUR } },
    ),
  );

  test("counts roomTtlMs from the closing of the last page", () =>
    play(
      (world) => {
        const ada = seated(world);
        world.run(30 * MINUTE);
        ada.closeTab();
        world.run(HOUR - 1000);
        expect(world.ends).toEqual([]);
        world.run(2000);
        expect(world.ends).toMatchObject([{ result: "deserted" }]);
      },
      { game: sleeper, room },
    ));

  test.each([
    ["keeps a deadline past roomTtlMs, and no later one", 3 * HOUR, 1, 0],
    ["stops waking itself after a bounded number of frames", 100, MAX_UNATTENDED_FRAMES, 1],
  ])("%s", async (_, everyMs, rings, warnings) => {
    let rung = 0;
    const { ends, logs } = await play(
      (world) => {
        const ada = seated(world);
        ada.room.send("ring", everyMs);
        world.run(10);
        ada.closeTab();
        world.run(MINUTE);
        world.restart();
        world.run(DAY);
      },
      { game: sleeper, room, payload: { everyMs }, onEffect: { rang: () => void rung++ } },
    );
    // The frame of the leave may pass one more.
    expect([rings, rings + 1]).toContain(rung);
    expect(logged({ logs }, "unattended")).toHaveLength(warnings);
    expect(ends).toMatchObject([{ result: "deserted" }]);
  });
});

test("the sync test sleeps up to deadlines, and names one that is no time of the match", async () => {
  let passed = 0;
  const withStep = (step) =>
    defineGame({ ...sleeperRules, commands: {}, events: {}, onLeave() {}, step });
  const daily = withStep((state, ctx) => {
    if (ctx.timeMs >= state.ringAtMs) state.ringAtMs = ctx.timeMs + DAY;
    passed = Math.max(passed, Math.floor(ctx.timeMs / DAY));
    ctx.sleep({ untilMs: state.ringAtMs });
  });
  expect(await syncTest(daily, { frames: 200 })).toMatchObject({ ok: true });
  expect(passed).toBeGreaterThan(3);
  for (const untilMs of [1.8e12, Number.NaN, "soon"]) {
    const { failure } = await syncTest(
      withStep((_, ctx) => ctx.sleep({ untilMs })),
      { frames: 5 },
    );
    expect(failure.message).toMatch(/untilMs must be a time by ctx.timeMs/);
  }
});
