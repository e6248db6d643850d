import { expect, test } from "vitest";
import { links, simulate } from "../../src/testing/index.ts";
import { probe, probeRules, probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";

test.each([15, 60])("no input is late on a perfect link at %i Hz", async (tickRate) => {
  const { players } = await play(undefined, {
    game: probeWith({ tickRate }),
    players: 4,
    durationMs: 30_000,
  });
  for (const { stats } of players) {
    expect(stats.inputs).toBeGreaterThan(100);
    expect(stats.lateInputs).toBe(0);
    expect(stats.meanPredictionFrames).toBeLessThan(2);
  }
});

test.each([
  ["jitter", { link: { rttMs: 60, jitterMs: 25 } }, 85],
  ["a fast clock", { link: links.cable, clockSkew: 0.005 }, 32],
  ["a slow clock", { link: links.cable, clockSkew: -0.005 }, 32],
  ["short stalls", { link: links.wifi }, 62],
])("with %s, few inputs are late and prediction stays shallow", async (_, player, medianRttMs) => {
  const { players } = await play(undefined, { players: [player], durationMs: 120_000 });
  const { inputs, lateInputs, meanPredictionFrames } = players[0].stats;
  expect(lateInputs / inputs).toBeLessThanOrEqual(0.02);
  expect(meanPredictionFrames).toBeLessThanOrEqual(medianRttMs * 0.06 + 3);
});

test("the clock bends to a small change of latency, and jumps to a large one", () =>
  play((world) => {
    const player = seated(world, { link: { rttMs: 40 }, play: undefined });
    const stepsOver = (ms) => {
      const steps = new Set();
      for (let last = player.room.predicted.frame, i = 0; i < ms; i += 10) {
        world.run(10);
        steps.add(player.room.predicted.frame - last);
        last = player.room.predicted.frame;
      }
      return Math.max(...steps);
    };
    for (const [rttMs, jumps] of [
      [160, false],
      [900, true],
      [40, undefined],
    ]) {
      player.setLink({ rttMs });
      const largestStep = stepsOver(12_000);
      if (jumps !== undefined) expect(largestStep > 1).toBe(jumps);
      const { lateInputs } = player.stats;
      world.run(5000);
      expect(player.stats.lateInputs).toBe(lateInputs);
      expect(player.stats.rttMs).toBeCloseTo(rttMs, -1);
      expect(player.stats.predictionFrames).toBeLessThanOrEqual(rttMs * 0.06 + 3);
      expect(player.stats.leadFrames).toBeCloseTo(rttMs * 0.03 + 0.6, 0);
    }
  }));

test("a client whose clock leaps an hour while it joins plays on", () =>
  play((world) => {
    const player = seated(world, { link: { rttMs: 200 } });
    player.cut();
    runUntil(world, () => player.room.status === "reconnecting");
    for (let i = 0; i < 4; i++) {
      world.run(100);
      player.jumpClock(3000);
    }
    player.jumpClock(3_600_000);
    world.run(8000);
    player.room.setInput({ tap: true });
    world.run(500);
    expect(player.self().taps).toBe(1);
  }));

test("right guesses cost no re-simulation, and a wrong one costs one", () =>
  play((world) => {
    const [a, b] = [
      seated(world, { link: { rttMs: 100 } }),
      seated(world, { link: { rttMs: 100 } }),
    ];
    const before = [a.stats, b.stats];
    a.room.setInput({ x: 1 });
    a.room.send("say", 1);
    world.run(3000);
    expect(a.stats.resimulatedFrames).toBe(before[0].resimulatedFrames);
    expect(b.stats.rollbacks).toBe(before[1].rollbacks + 1);
    expect(b.stats.resimulatedFrames - before[1].resimulatedFrames).toBeLessThanOrEqual(8);
  }));

test("prediction stops at its bound during a stall", () =>
  play((world) => {
    const players = [undefined, 10, 0].map((maxPredictionFrames) =>
      seated(world, { maxPredictionFrames }),
    );
    for (const player of players) player.stall(3500);
    world.run(3400);
    expect(players.map(({ room }) => room.predicted.frame - room.confirmed.frame)).toEqual([
      120, 10, 0,
    ]);
  }));

test("a client with a slow step works through a backlog without predicting after every frame", () => {
  let spend = () => {};
  const game = probeWith({
    step(state, ctx) {
      probeRules.step(state, ctx);
      spend();
    },
  });
  return play(
    (world) => {
      const player = seated(world);
      seated(world, { play: undefined, playHz: 200 });
      const wakeMs = world.timeMs + 1500;
      let spentMs = 0;
      // Virtual time stands still while the backlog is read, so each step moves the client's clock.
      spend = () => {
        if (world.timeMs !== wakeMs) return;
        player.jumpClock(0.5);
        spentMs += 0.5;
      };
      player.freeze(1500);
      world.run(1600);
      expect(spentMs).toBeGreaterThan(45);
      expect(spentMs).toBeLessThan(300);
    },
    { game },
  );
});

test("constant misprediction at 300 ms raises no desync", async () => {
  const restless = { link: links.farAway, playHz: 120 };
  const { players } = await play(undefined, {
    players: [restless, restless, restless],
    durationMs: 8000,
  });
  for (const { stats } of players)
    expect([stats.rollbacks > 350, stats.desyncs]).toEqual([true, 0]);
});

test("with an input delay on a good link, early relay all but ends rollbacks", async () => {
  const rollbacks = async (inputDelayFrames) => {
    const players = Array(4).fill({ link: { rttMs: 20, jitterMs: 2 }, inputDelayFrames });
    const [{ stats }] = (await play(undefined, { players, durationMs: 30_000 })).players;
    return [stats.rollbacks, stats.inputDelayFrames];
  };
  const [[none], [fixed], [auto, chosen]] = [
    await rollbacks(0),
    await rollbacks(3),
    await rollbacks("auto"),
  ];
  expect(none).toBeGreaterThan(350);
  expect(fixed).toBeLessThan(10);
  expect([auto < 50, chosen]).toEqual([true, 3]);
});

test("joining at frame 200,000 costs what it does at frame 200", () => {
  let steps = 0;
  const game = probeWith({ tickRate: 1000, step: () => void steps++ });
  return play(
    (world) => {
      world.join({ play: false, maxPredictionFrames: 0 });
      const costs = [200, 200_000].map((frame) => {
        world.run(frame - world.timeMs);
        steps = 0;
        const joiner = world.join({ play: false });
        runUntil(world, () => joiner.joined);
        const cost = { steps, bytes: joiner.stats.bytesReceived };
        expect(joiner.room.confirmed.frame).toBeGreaterThanOrEqual(frame);
        joiner.room.leave();
        return cost;
      });
      expect(costs[1].steps).toBe(costs[0].steps);
      expect(costs[1].bytes).toBeLessThan(costs[0].bytes + 20);
    },
    { game, room: { hashEveryFrames: 100, sendRateHz: 50 } },
  );
});

test("a corrupted client is repaired, and nobody else notices", () =>
  play(
    (world) => {
      const [victim, other] = [
        seated(world, { link: links.cable }),
        seated(world, { play: undefined }),
      ];
      for (let round = 0; round < 8; round++) {
        victim.self().taps = 99;
        world.run(11_000);
        expect(victim.self().taps).toBe(0);
      }
      expect(victim.events.desync).toHaveLength(8);
      expect(other.events).toMatchObject({ desync: [], reset: [], status: ["connected"] });
      expect(world.status().figures.desyncs).toBe(8);
    },
    { expected: Array(8).fill(/Client 0 desynced/) },
  ));

test("a game that is not deterministic ends in an error after a few repairs, not in a loop", async () => {
  let calls = 0;
  const game = probeWith({ step: (state) => Object.assign(state, { noise: calls++ }) });
  const { players, logs, ok } = await simulate(game, { players: 1, durationMs: 30_000 });
  expect([ok, players[0].room.error.code]).toEqual([false, "desync"]);
  expect(players[0].room.error.message).toMatch(/rollroom check.*bundler/);
  expect(logged({ logs }, "desync")).toHaveLength(5);
});

test("a throw in a prediction or in a listener does not end the client", () => {
  const game = probeWith({
    step(state, ctx) {
      probeRules.step(state, ctx);
      // Only a client that goes on guessing "held" gets this far.
      if (state.players.get(1)?.x > 35) throw new Error("off the map");
    },
  });
  return play(
    (world) => {
      const [runner, watcher] = [seated(world), seated(world, { link: links.farAway })];
      const off = watcher.room.on("confirmed", () => {
        off();
        throw new Error("a listener's bug");
      });
      runner.room.setInput({ x: 1 });
      world.run(500);
      runner.room.setInput({ x: 0 });
      world.run(1000);
      expect(watcher.room.status).toBe("connected");
      expect(watcher.room.predicted.frame).toBeGreaterThan(watcher.room.confirmed.frame);
      expect(watcher.events.error).toHaveLength(2);
    },
    { game, expected: [/a listener's bug/, /off the map/] },
  );
});

test("listeners get the native Math", () =>
  play((world) => {
    const player = seated(world, { play: undefined });
    const seen = new Set([Math.sin]);
    player.room.on("confirmed", () => seen.add(Math.sin));
    player.room.onEffect("tapped", { play: () => seen.add(Math.sin) });
    world.run(2000);
    expect([seen.size, player.self().taps > 0]).toEqual([1, true]);
  }));

test("batched frames and sparse hashes save bytes and skip no frame", async () => {
  const run = async (room) => {
    const hashes = [];
    const { players } = await play(
      (world) => {
        seated(world).room.on("confirmed", ({ hash }) => hashes.push(hash));
        world.run(6000);
      },
      { room },
    );
    return { hashes: hashes.slice(0, 300), bytes: players[0].stats.bytesReceived };
  };
  const [plain, thrifty] = [await run({}), await run({ sendRateHz: 10, hashEveryFrames: 10 })];
  expect(plain.hashes.filter((hash) => /^[\da-f]{8}$/.test(hash))).toHaveLength(300);
  expect(thrifty.hashes.filter((hash) => hash === null)).toHaveLength(270);
  expect(thrifty.bytes).toBeLessThan(plain.bytes / 2);
});

test("a seed reproduces a run, and another seed gives another", async () => {
  const run = async (seed) => {
    const { players } = await simulate(probe, { seed, link: links.mobile, faults: true });
    return players.map(({ room, stats }) => [room.confirmed.hash, stats]);
  };
  expect(await run(5)).toEqual(await run(5));
  expect(await run(5)).not.toEqual(await run(6));
});
