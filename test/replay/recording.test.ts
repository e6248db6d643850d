import { expect, test } from "vitest";
import { playReplay } from "../../src/page/replay/index.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { framesOf, openReplay } from "../../src/storage/replay/read.ts";
import { links, simulate, verifyReplay } from "../../src/testing/index.ts";
import { probe, probeRules, probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";
import { clip } from "./support.ts";

/** Cheap to simulate for minutes. */
const slow = probeWith({ tickRate: 10 });
const whole = { ok: true, truncated: false, skippedFrames: 0 };
const tapeOf = (world) => [...world.server.storage.rows].filter(([key]) => key.startsWith("tape:"));

/** Runs a script, and resolves with the replay as it was when the script returned. */
async function record(script, options = {}) {
  let replay;
  let frame;
  await play((world) => {
    script(world);
    ({ frame } = world.status());
    replay = world.server.replay();
  }, options);
  return { bytes: await replay, frame };
}

test("a match is recorded up to its newest frame, with a snapshot a minute", async () => {
  const { bytes, frame } = await record(
    (world) => {
      seated(world, { play: undefined });
      world.run(150_000);
    },
    { game: slow, payload: { level: "docks" }, seed: "s" },
  );
  expect(await verifyReplay(slow, bytes)).toMatchObject({ ...whole, frames: frame });
  const { header, segments } = await openReplay(bytes);
  expect(header).toEqual({ roomId: "simulated", seed: "s", payload: '{"level":"docks"}' });
  expect(segments.map((segment) => Math.floor(segment.frame / 600))).toEqual([0, 1, 2]);
});

test.each([1, 2, 3, 4])("every frame survives crashes and other faults: seed %i", async (seed) => {
  const options = { seed, players: 3, link: links.wifi, faults: true, durationMs: 60_000 };
  const { replay, players } = await simulate(slow, options);
  const result = await verifyReplay(slow, await replay());
  expect(result).toMatchObject({ ...whole, frames: result.lastFrame });
  expect(result.lastFrame).toBeGreaterThanOrEqual(players[0].room.confirmed.frame);
});

test("each restore starts a segment, and a room that is down has its stored frames", async () => {
  const { bytes, frame } = await record((world) => {
    const player = seated(world, { play: undefined });
    for (let epoch = 2; epoch < 8; epoch++) {
      world.run(world.random.int(0, 7000));
      world.crash();
      runUntil(world, () => player.room.confirmed.epoch === epoch);
    }
    world.run(3000);
    world.crash(100);
  });
  expect(await verifyReplay(probe, bytes)).toMatchObject({ ...whole, frames: frame });
  const { segments } = await openReplay(bytes);
  expect(segments.map(({ epoch }) => epoch)).toEqual([1, 2, 3, 4, 5, 6, 7]);
});

test("each version of a migrated game verifies its own part", async () => {
  const next = probeWith({ version: 2, migrate: (state) => ({ ...state, migrated: true }) });
  let migratedOn;
  const { bytes, frame } = await record((world) => {
    const player = seated(world, { play: undefined });
    world.run(7000);
    world.crash();
    world.server.game = next;
    player.refresh(next);
    world.run(3000);
    migratedOn = logged(world, "migrated")[0].frame;
  });
  const [before, after] = [migratedOn, frame - migratedOn];
  const part = (frames, skippedFrames) => ({ ok: true, frames, skippedFrames });
  expect(await verifyReplay(probe, bytes)).toMatchObject(part(before, after));
  expect(await verifyReplay(next, bytes)).toMatchObject(part(after, before));
});

test("a long match keeps its newest part within maxReplayBytes, at under 2.5 rows a second", async () => {
  const maxReplayBytes = 30_000;
  const { bytes, frame } = await record(
    (world) => {
      seated(world, { play: (room, random) => room.setInput({ aim: random.next() }) });
      world.run(400_000);
      const { rowsWritten } = world.status().figures;
      for (let i = 0; i < 40; i++) {
        world.run(10_000);
        const stored = tapeOf(world).reduce((sum, [, row]) => sum + row.length, 0);
        expect(stored).toBeLessThanOrEqual(maxReplayBytes);
        expect(stored).toBeGreaterThan(0.8 * maxReplayBytes);
      }
      expect((world.status().figures.rowsWritten - rowsWritten) / 400).toBeLessThan(2.5);
    },
    { game: slow, room: { maxReplayBytes } },
  );
  const result = await verifyReplay(slow, bytes);
  expect(result).toMatchObject({ ...whole, lastFrame: frame });
  expect(result.firstFrame).toBeGreaterThan(frame / 2);
});

test("server events are played back", async () => {
  const game = probeWith({
    events: { drop: Number },
    onEvent: (state, { data }) => state.left.push(data),
  });
  const frames = [{ record: { ...emptyRecord(), events: [{ index: 0, json: "7" }] }, hash: null }];
  const player = await playReplay(game, await clip(0, { game, frames, lastSnapshot: undefined }), {
    frame: 1,
  });
  expect(player.state.left).toEqual([7]);
});

test("with maxReplayBytes at 0 nothing is recorded", async () => {
  const script = (world) => {
    seated(world);
    world.run(12_000);
    expect(tapeOf(world)).toEqual([]);
  };
  const { replay } = await play(script, { room: { maxReplayBytes: 0 } });
  await expect(replay()).rejects.toMatchObject({ code: "replay_unavailable" });
});

test("a state of several rows is recorded whole", async () => {
  const setup = (ctx) => ({ ...probeRules.setup(ctx), map: new Uint8Array(2_500_000).fill(7) });
  const game = probeWith({ tickRate: 2, setup });
  const { bytes, frame } = await record((world) => seated(world), { game });
  expect(await verifyReplay(game, bytes)).toMatchObject({ ...whole, frames: frame });
});

test("a flood of commands reaches the tape a few MB at a time", async () => {
  // A state this large would be saved after 5 s, and then only every 30 s.
  const setup = (ctx) => ({ ...probeRules.setup(ctx), map: new Uint8Array(6e6) });
  const game = probeWith({ tickRate: 2, setup, commands: { say: String }, onCommand() {} });
  const flood = (room) => room.send("say", "x".repeat(4000));
  await play(
    (world) => {
      for (let i = 0; i < 8; i++) world.join({ play: flood, playHz: 7, maxPredictionFrames: 0 });
      world.run(33_000);
      const stored = tapeOf(world).reduce((sum, [, row]) => sum + row.length, 0);
      expect(stored).toBeGreaterThan(6e6 + (4 << 20));
    },
    { game, room: { hashEveryFrames: 1000 } },
  );
});

test("a damaged row costs the rest of its segment, and the file says so", async () => {
  const losing = async (at) => {
    const script = (world) => {
      seated(world, { play: undefined });
      world.run(80_000);
      const [key, row] = tapeOf(world).at(at);
      world.server.storage.rows.set(key, row.with(20, row[20] ^ 1));
    };
    const { bytes, frame } = await record(script, { game: slow });
    return { frame, ...(await verifyReplay(slow, bytes)) };
  };
  const early = await losing(3);
  expect(early).toMatchObject({ ok: true, truncated: false, lastFrame: early.frame });
  expect(early.skippedFrames).toBeGreaterThan(400);
  expect(early.skippedFrames).toBeLessThan(600);
  expect(await losing(-1)).toMatchObject({ ok: true, truncated: true, skippedFrames: 0 });
});

test("the recording is whole after the room fell back to its older snapshot", async () => {
  for (const slot of [0, 1]) {
    const { bytes, frame } = await record((world) => {
      const player = seated(world, { play: undefined });
      world.run(12_000);
      world.crash(100);
      world.server.storage.rows.delete(`snapshot:${slot}/0`);
      runUntil(world, () => player.room.confirmed.epoch === 2);
      world.run(6000);
    });
    expect(await verifyReplay(probe, bytes)).toMatchObject({ ...whole, frames: frame });
  }
});

test("a replay shows no more than a delayed spectator sees, until the delay has run out", async () => {
  const game = probeWith({ tickRate: 10, onCommand: (_, __, ___, ctx) => ctx.end("won") });
  const asked = [];
  await play(
    (world) => {
      const ask = () => {
        const { frame } = world.status();
        const behind = async (bytes) => {
          const last = (await openReplay(bytes)).segments.at(-1);
          const runs = await Promise.all(last.runs.map(framesOf));
          return frame - last.frame - runs.flat().length;
        };
        asked.push(world.server.replay().then(behind, ({ code }) => code));
      };
      const player = seated(world);
      ask();
      // The second segment's snapshot is within the delay.
      world.run(70_000);
      ask();
      world.restart();
      ask();
      world.run(2000);
      player.room.send("say", 1);
      runUntil(world, () => world.status().status === "ended");
      ask();
      world.run(20_000);
      ask();
      world.run(10_000);
      ask();
    },
    { game, room: { spectatorDelayMs: 30_000 } },
  );
  expect(await Promise.all(asked)).toEqual(["replay_unavailable", 300, 300, 300, 100, 0]);
});
