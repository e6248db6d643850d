import { expect, test } from "vitest";
import { playReplay } from "../../src/page/replay/index.ts";
import { openReplay } from "../../src/storage/replay/read.ts";
import { verifyReplay } from "../../src/testing/index.ts";
import { probeRules, probeWith } from "../support/games.ts";
import { play, runUntil, seated } from "../support/play.ts";

const slow = probeWith({ tickRate: 10 });

/** Plays a match, and gives a function that cuts clips of it and counts the rows that each reads. */
async function recorded(script, options) {
  let clips;
  await play((world) => {
    const ranges = script(world, seated(world, { play: undefined }));
    const { server } = world;
    const read = server.storage.readRecording();
    clips = [{}, ...ranges].map(async (argument) => {
      let rowsRead = 0;
      server.storage.readRecording = () => (key) => {
        rowsRead++;
        return read(key);
      };
      const bytes = await new Response(server.call({ name: "replay", argument })).arrayBuffer();
      return { ...argument, bytes, rowsRead };
    });
  }, options);
  return Promise.all(clips);
}

/** Each must be the part of the whole from the last snapshot up to `from`. */
async function expectClips(game, [whole, ...clips]) {
  const { segments } = await openReplay(whole.bytes);
  for (const { from, to, bytes } of clips) {
    expect(await verifyReplay(game, bytes)).toMatchObject({
      ok: true,
      truncated: false,
      skippedFrames: 0,
      firstFrame: (segments.findLast(({ frame }) => frame <= from) ?? segments[0]).frame,
      lastFrame: Math.min(to, segments.at(-1).lastFrame),
    });
  }
}

test("a clip has its frames, across crashes, and reads few rows", async () => {
  const [whole, ...clips] = await recorded(
    (world, player) => {
      for (const epoch of [2, 3]) {
        world.run(world.random.int(200_000, 300_000));
        world.crash();
        runUntil(world, () => player.room.confirmed.epoch === epoch);
      }
      world.run(200_000);
      const { frame } = world.status();
      const starts = Array.from({ length: 12 }, () => world.random.int(0, frame));
      return [0, frame, ...starts].map((from) => ({ from, to: from + world.random.int(0, 100) }));
    },
    { game: slow, seed: 2 },
  );
  await expectClips(slow, [whole, ...clips]);
  expect(whole.rowsRead).toBeGreaterThan(110);
  // To bisect, to go back a minute, and to come forward again.
  for (const { rowsRead } of clips) expect(rowsRead).toBeLessThan(45);

  const { bytes, from } = clips.at(-1);
  const at = (file) => playReplay(slow, file, { frame: from, paused: true });
  const players = [await at(bytes), await at(whole.bytes)];
  expect([players[0].frame, players[0].state]).toEqual([from, players[1].state]);
  for (const player of players) player.close();
});

test("a clip finds its snapshot where each takes several rows", async () => {
  const setup = (ctx) => ({ ...probeRules.setup(ctx), ballast: new Uint8Array(2_200_000).fill(7) });
  const large = probeWith({ tickRate: 1, setup });
  const clips = await recorded(
    (world, player) => {
      for (const epoch of [2, 3, 4]) {
        world.run(4000);
        world.crash();
        runUntil(world, () => player.room.confirmed.epoch === epoch);
      }
      const { frame } = world.status();
      return [0.3, 0.6, 1]
        .map((it) => Math.floor(it * frame))
        .map((from) => ({ from, to: from + 1 }));
    },
    { game: large },
  );
  await expectClips(large, clips);
});

test("a clip shows nothing that a delayed spectator has yet to see", async () => {
  const room = { spectatorDelayMs: 5000 };
  const [whole, clip] = await recorded(
    (world) => {
      world.run(10_000);
      const { frame } = world.status();
      const early = () => world.server.call({ name: "replay", argument: { from: frame - 49 } });
      expect(early).toThrow(`has frames 0 to ${frame - 50},`);
      return [{ from: 1, to: frame }];
    },
    { game: slow, room },
  );
  expect(clip.bytes).toEqual(whole.bytes);
});
