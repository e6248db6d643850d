import { describe, expect, test, vi } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { typeOf } from "../../src/protocol/header.ts";
import { encodeLink, LINK } from "../../src/protocol/upstream.ts";
import { duel, duelGame, FRAME_MS } from "../support/duel.ts";
import { probeRules, probeWith, rewinding } from "../support/games.ts";
import { play, runUntil, seated } from "../support/play.ts";

const THREE = { sharedClock: { inputDelayFrames: 3 } };
const AUTO = { sharedClock: { inputDelayFrames: "auto" } };

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const zeros = (length) => Array(length).fill(0);
const at = (...rttsMs) => rttsMs.map((rttMs) => ({ link: { rttMs } }));

async function measure(rules, options) {
  const { sides, goApartMs, problems } = await duel(duelGame(rules), { forMs: 4000, ...options });
  expect(problems).toEqual([]);
  expect(Math.min(...sides.map(({ unseen }) => unseen.length), goApartMs.length)).toBeGreaterThan(
    5,
  );
  return {
    unseen: sides.map(({ unseen }) => mean(unseen)),
    direct: mean(sides[0].direct),
    apartMs: Math.max(...goApartMs),
    stats: sides.map(({ player }) => player.stats),
  };
}

function expectEven({ unseen, direct, apartMs }) {
  expect(Math.abs(unseen[0] - unseen[1])).toBeLessThanOrEqual(1);
  expect(Math.max(...unseen)).toBeLessThanOrEqual(direct + 1);
  expect(apartMs).toBeLessThanOrEqual(20);
}

/** A near and a far player, once their clocks have settled. */
const playPair = (rules, script, options = {}) =>
  play(
    (world) => {
      const pair = at(20, 150).map((own) => seated(world, { ...own, play: undefined }));
      world.run(6000);
      script(world, ...pair);
    },
    { game: probeWith(rules), ...options },
  );

/** How far ahead of the room a player's screen is, on average over a few frames. */
function leadMs(world, { room }) {
  const samples = Array.from({ length: 50 }, () => {
    world.run(1);
    return room.predicted.frame - world.status().head;
  });
  return mean(samples) * FRAME_MS;
}

/** From now on the page says this of its link, or nothing. */
function claim({ connection }, report?) {
  const send = Object.getPrototypeOf(connection).send.bind(connection);
  connection.send = (bytes) => typeOf(bytes[0]) === LINK || send(bytes);
  if (report) send(encodeLink({ delayFrames: 0, ...report }));
}

describe("two players on unequal links see as much of each other as on a direct one", () => {
  test.each([
    ["with a fixed delay", THREE, {}],
    ["with no delay", { sharedClock: { inputDelayFrames: 0 } }, {}],
    ["with a delay that the room chooses", AUTO, { players: at(200, 10) }],
    ["with a late window", THREE, { room: { lateWindowFrames: 8 } }],
    ["with frames in batches", THREE, { room: { sendRateHz: 10 } }],
    [
      "over datagrams, some of which are lost",
      THREE,
      {
        players: [20, 150].map((rttMs) => ({
          link: { rttMs, jitterMs: 4, loss: 0.02 },
          transport: "webtransport",
        })),
      },
    ],
    [
      "on machines whose clocks drift",
      THREE,
      { players: at(20, 150).map((own, i) => ({ ...own, clockSkew: i ? 0.001 : -0.001 })) },
    ],
    [
      "in a room so large that inputs go with the next frames",
      { ...THREE, maxPlayers: 17, setup: () => ({ moves: zeros(17), frames: zeros(17) }) },
      {
        before(world) {
          for (let left = 15; left--; ) world.join({ ...at(60)[0], play: false });
          world.run(1000);
        },
      },
    ],
    [
      "watched by a far spectator",
      THREE,
      { before: (world) => world.join({ spectate: true, ...at(280)[0] }) },
    ],
  ])("%s", async (_, rules, options) => {
    const result = await measure(rules, { players: at(20, 150), ...options });
    expectEven(result);
    expect(result.stats[0].inputDelayFrames).toBe(result.stats[1].inputDelayFrames);
  });

  test.each([
    ["a hand-over", (world) => world.handOver()],
    ["a crash", (world) => world.crash(300)],
    ["the near player's reconnect", (world) => world.players[0].cut()],
    ["the far player's reload", (world) => world.players[1].refresh()],
    ["a stall of the room, which sets its clock back", (world) => world.freeze(700)],
  ])("soon after %s", async (_, fault) => {
    const before = (world) => {
      fault(world);
      world.run(3500);
    };
    const result = await measure(AUTO, { players: at(20, 150), before });
    expectEven(result);
    expect(result.stats.map((it) => it.inputDelayFrames)).toEqual([3, 3]);
  });
});

test("stats give both players the same delay and rollback frames, and no input is late", async () => {
  const { unseen, stats } = await measure(THREE, { players: at(20, 150) });
  expect(unseen).toEqual([2, 2]);
  for (const own of stats) {
    expect(own).toMatchObject({ inputDelayFrames: 3, rollbackFrames: 3, lateInputs: 0 });
  }
});

test("a player who joins and does nothing shows the other no rollback frames", () =>
  play(
    (world) => {
      const far = seated(world, at(150)[0]);
      seated(world, at(20)[0]);
      world.run(1000);
      expect(far.stats.rollbackFrames).toBe(0);
    },
    { game: probeWith(THREE) },
  ));

test("players who join together are on the same frame within a second", () =>
  play(
    (world) => {
      const [near, far] = at(10, 250).map((own) => world.join(own));
      runUntil(world, () => near.joined && far.joined);
      world.run(900);
      expect(Math.abs(leadMs(world, near) - leadMs(world, far))).toBeLessThan(20);
    },
    { game: probeWith(THREE) },
  ));

test("a first ping that waits out a freeze does not leave the match a long delay", () =>
  play(
    (world) => {
      const player = world.join(at(20)[0]);
      runUntil(world, () => player.joined);
      world.freeze(240);
      runUntil(world, () => player.stats.inputDelayFrames > 3);
      world.run(1200);
      expect(player.stats.inputDelayFrames).toBe(1);
    },
    { game: probeWith(AUTO) },
  ));

test("as a link changes, no screen jumps, they stay together, and the delay moves by a frame a second", () =>
  playPair(AUTO, (world, near, far) => {
    const frames = () => [near, far].map(({ room }) => room.predicted.frame);
    const delays = [near.stats.inputDelayFrames];
    let steppedAtMs = 0;
    for (const rttMs of [270, 30]) {
      far.setLink({ rttMs });
      for (let left = 100; left--; ) {
        const before = frames();
        world.run(100);
        const after = frames();
        for (const i of [0, 1]) expect(Math.abs(after[i] - before[i] - 6)).toBeLessThanOrEqual(1);
        expect(Math.abs(after[0] - after[1])).toBeLessThanOrEqual(1);
        if (near.stats.inputDelayFrames === delays.at(-1)) continue;
        delays.push(near.stats.inputDelayFrames);
        expect(world.timeMs - steppedAtMs).toBeGreaterThanOrEqual(1000);
        steppedAtMs = world.timeMs;
      }
    }
    expect(delays).toEqual([3, 4, 5, 4, 3, 2]);
  }));

/** Runs the world, and returns the input delays that `player` had in turn. */
function delaysOver(world, player, forMs) {
  const delays = [player.stats.inputDelayFrames];
  for (let left = forMs; left > 0; left -= 50) {
    world.run(50);
    if (player.stats.inputDelayFrames !== delays.at(-1)) delays.push(player.stats.inputDelayFrames);
  }
  return delays;
}

test("a player who drops for a few seconds comes back to the same delay, and the same frame", () =>
  playPair(AUTO, (world, near, far) => {
    const before = leadMs(world, near);
    far.cut(5000);
    expect(delaysOver(world, near, 4900)).toEqual([3]);
    expect(leadMs(world, near)).toBeCloseTo(before, -1);
    runUntil(world, () => far.room.status === "connected");
    world.run(400);
    expect(Math.abs(leadMs(world, near) - leadMs(world, far))).toBeLessThan(10);
    // One who stays away holds no one back for long.
    far.closeTab();
    expect(delaysOver(world, near, 18_000)).toEqual([3, 2, 1]);
  }));

test("after a restart the delay goes on by a frame a second, though one player is slow to return", () =>
  playPair(AUTO, (world, near, far) => {
    far.cut(6000);
    world.crash(100);
    expect(delaysOver(world, near, 12_000)).toEqual([3, 2, 1, 2, 3]);
  }));

test("with a high cap, no other link makes a screen jump", () =>
  playPair({ sharedClock: { inputDelayFrames: 3, maxLeadMs: 1000 } }, (world, near, far) => {
    for (const needMs of [1000, 0]) {
      claim(far, { needMs, rttMs: 2 * needMs });
      for (let left = 80; left--; ) {
        const { frame } = near.room.predicted;
        world.run(100);
        expect(Math.abs(near.room.predicted.frame - frame - 6)).toBeLessThanOrEqual(1);
      }
      if (needMs) expect(leadMs(world, near)).toBeGreaterThan(300);
    }
    far.closeTab();
  }));

test("a page that pings ten times a second reports its link at most four times", () =>
  play(
    (world) => {
      const { connection } = seated(world, { link: { rttMs: 60, jitterMs: 80 } });
      const send = vi.spyOn(connection, "send");
      world.run(5000);
      const reports = send.mock.calls.filter(([bytes]) => typeOf(bytes[0]) === LINK);
      expect(reports.length).toBeGreaterThan(5);
      expect(reports.length).toBeLessThanOrEqual(20);
    },
    { game: probeWith({ ...THREE, maxSilenceMs: 300 }) },
  ));

test("a delay that falls makes no input late", () =>
  play(
    (world) => {
      const [steady, mending] = at(200, 200).map((own) =>
        seated(world, { ...own, play: undefined, playHz: 40 }),
      );
      world.run(5000);
      mending.setLink({ rttMs: 10 });
      world.run(6000);
      expect(steady.stats).toMatchObject({ inputDelayFrames: 4, lateInputs: 0 });
    },
    { game: probeWith(AUTO) },
  ));

test("a link past the cap runs ahead alone, and its inputs are on time", () =>
  play(
    (world) => {
      const [near, far] = at(20, 600).map((own) => seated(world, { ...own, play: undefined }));
      world.run(6000);
      expect(leadMs(world, near)).toBeCloseTo(100 - 3 * FRAME_MS, -1);
      expect(leadMs(world, far)).toBeCloseTo(310 - 3 * FRAME_MS, -1);
      expect([near.events.late, far.events.late]).toEqual([[], []]);
    },
    { game: probeWith({ sharedClock: { inputDelayFrames: 3, maxLeadMs: 100 } }) },
  ));

describe("a changed page", () => {
  test("that lies about its link drags the other no further than the cap", () =>
    playPair(AUTO, (world, near, far) => {
      claim(far, { needMs: 1e9, rttMs: 1e9 });
      world.run(8000);
      expect(near.stats.inputDelayFrames).toBe(5);
      expect(leadMs(world, near)).toBeCloseTo(150 - 5 * FRAME_MS, -1);
      expect(near.events.late).toEqual([]);
      far.closeTab();
    }));

  /** How many frames after the one on its screen a player's press takes effect. */
  function framesToPress(world, { room, self }) {
    const { taps } = self();
    const { frame } = room.predicted;
    let pressedFrame;
    const stop = room.on("confirmed", (it) => {
      if (self().taps > taps) pressedFrame ??= it.frame;
    });
    room.setInput({ tap: true });
    world.run(600);
    stop();
    return pressedFrame - (frame + 1);
  }
  const skipDelay = ({ client }) =>
    Object.defineProperty(client.parts[0], "delayFrames", { get: () => 0, set() {} });

  test.each([
    ["two frames at most", 0, undefined, 4],
    ["no more by keeping quiet about its link", 0, "nothing", 4],
    ["the late window on top of that", 2, undefined, 2],
  ])("that skips the delay gains %s", (_, lateWindowFrames, says, frames) =>
    play(
      (world) => {
        const far = seated(world, at(200)[0]);
        const near = world.join({ ...at(20)[0], play: false });
        runUntil(world, () => near.joined);
        if (says) claim(near);
        near.self = () => near.room.confirmed.state.players.get(near.room.playerId);
        world.run(8000);
        expect(framesToPress(world, far)).toBe(6);
        skipDelay(near);
        expect(framesToPress(world, near)).toBeGreaterThanOrEqual(frames);
        expect(near.stats.lateInputs).toBe(1);
      },
      { game: probeWith({ sharedClock: { inputDelayFrames: 6 } }), room: { lateWindowFrames } },
    ),
  );
});

test("a match that sleeps wakes at once on a move, and its screens come together again", () =>
  play(
    (world) => {
      world.server.keepsSockets = true;
      const [near, far] = at(20, 200).map((own) => seated(world, own));
      world.run(8000);
      for (const waker of [near, far]) {
        waker.room.send("say", 0);
        world.run(5000);
        const { frame } = world.status();
        waker.room.send("say", 1);
        runUntil(world, () => world.status().frame > frame);
        expect(waker.self(waker.room.predicted.state).said.at(-1)).toBe(1);
        for (let left = 20; left--; world.run(50)) near.room.setInput({ tap: true });
        expect(Math.abs(leadMs(world, near) - leadMs(world, far))).toBeLessThan(20);
      }
      // A room that is loaded anew must hear of both links, though only one has changed.
      near.room.send("say", 0);
      world.run(5000);
      world.server.hibernate();
      near.setLink({ rttMs: 40 });
      near.room.send("say", 1);
      world.run(7000);
      expect(Math.abs(leadMs(world, near) - leadMs(world, far))).toBeLessThan(20);
      expect(near.events.late).toEqual([]);
    },
    {
      game: probeWith({
        ...THREE,
        onCommand(state, player, command) {
          probeRules.onCommand(state, player, command);
          state.paused = !command.data;
        },
        step: (state, ctx) => (state.paused ? ctx.sleep() : probeRules.step(state, ctx)),
      }),
    },
  ));

test("with lag compensation, a delay that covers the path leaves nothing to roll back", () =>
  playPair({ ...rewinding, sharedClock: { inputDelayFrames: 6 } }, (world, near, far) => {
    const before = [near, far].map(({ stats }) => stats.rollbacks);
    for (let left = 200; left--; world.run(16)) for (const { room } of [near, far]) room.view();
    expect([near, far].map(({ stats }) => stats.rollbacks)).toEqual(before);
  }));

test('without it, "auto" shortens its own player\'s rollbacks, and a number does not', async () => {
  const far = async (inputDelayFrames) => {
    const players = [at(20)[0], { ...at(150)[0], inputDelayFrames }];
    const { unseen, stats } = await measure({}, { players });
    return [unseen[1], stats[1].inputDelayFrames, stats[1].lateInputs];
  };
  expect([await far(6), await far("auto")]).toEqual([
    [9, 6, 0],
    [3, 6, 0],
  ]);
});

test("what cannot go with it is refused in words", async () => {
  const game = probeWith(THREE);
  expect(() => stateMode(game, { visibleTo: (it) => it })).toThrow(/needs the default mode/);
  await expect(play((world) => world.join({ inputDelayFrames: 0 }), { game })).rejects.toThrow(
    /inputDelayFrames must be left out, since game.sharedClock sets it/,
  );
  for (const [sharedClock, why] of [
    [true, /game.sharedClock must be an object/],
    [{}, /game.sharedClock.inputDelayFrames must be an integer from 0 to 60 or "auto"/],
    [{ inputDelayFrames: 1, maxLeadMs: -1 }, /maxLeadMs must be an integer from 0 to 1000/],
  ]) {
    expect(() => probeWith({ sharedClock })).toThrow(why);
  }
});
