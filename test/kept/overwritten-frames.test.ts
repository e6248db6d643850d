// Release 0.2.0 could write a later message over the start of a long frame. These rooms are as it
// left them, in `simulate`: one player said "hi", then a long line, then more, and the server crashed.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { concat } from "../../src/base/bytes.ts";
import { encodeApplied, encodeFrame, encodePong } from "../../src/protocol/downstream.ts";
import { defineGame } from "../../src/sim/index.ts";
import { soundFrames } from "../../src/storage/sound-frames.ts";
import { verifyReplay } from "../../src/testing/index.ts";
import { logged, play, seated } from "../support/play.ts";

const game = defineGame({
  name: "chat",
  version: 1,
  tickRate: 60,
  maxPlayers: 2,
  input: {},
  commands: { say: String },
  setup: () => ({ said: [] }),
  onCommand: (state, _, { data }, ctx) => state.said.push([ctx.frame, data.length]),
  step() {},
});

const rooms = JSON.parse(readFileSync("test/kept/releases/0.2.0/overwritten-frames.json", "utf8"));

test.each(Object.entries(rooms))(
  "a room of 0.2.0 goes on, and replays what is sound, where a frame was overwritten by %s",
  async (_, { room, rows, overwrittenFrame, archived }) => {
    let asStored;
    let resumedAt;
    const { replay } = await play(
      (world) => {
        world.crash();
        for (const [key, text] of Object.entries(rows)) {
          world.server.storage.rows.set(key, Buffer.from(text, "base64"));
        }
        asStored = world.server.replay();
        const { said } = seated(world).room.confirmed.state;
        resumedAt = logged(world, "restored")[0].frame;
        const complaints = world.logs.filter(({ level }) => level !== "info");
        const message = expect.stringContaining(`after ${resumedAt} are damaged`);
        expect(complaints).toMatchObject(
          archived ? [] : [{ event: "storage_gap", frame: resumedAt, message }],
        );
        expect(said.slice(0, 2).map(([, length]) => length)).toEqual(archived ? [2, 200] : [2]);
      },
      { game, room },
    );
    const { ok, lastFrame } = await verifyReplay(game, await asStored);
    expect(ok).toBe(true);
    expect(lastFrame).toBeLessThan(overwrittenFrame);
    expect(lastFrame).toBeGreaterThanOrEqual(overwrittenFrame - 2 * (room.hashEveryFrames ?? 1));
    if (!archived) expect(resumedAt).toBe(lastFrame);
    expect(await verifyReplay(game, await replay())).toMatchObject({
      ok: true,
      truncated: false,
      skippedFrames: resumedAt - lastFrame,
    });
  },
);

test("no frame from an overwritten one on is taken for sound, whatever overwrote it", () => {
  const frame = (hash, commands = []) =>
    encodeFrame({
      hash,
      record: { inputs: [], commands, links: [], joins: [], leaves: [], events: [] },
    });
  const line = (slot, length) => [{ slot, index: 0, json: JSON.stringify("x".repeat(length)) }];
  const later = Array.from({ length: 40 }, (_, i) => frame(100 + i));
  const overwriters = [
    ...[1, 200, 70_000].flatMap((n) => [
      encodeApplied({ seq: n, spareMs: n, lateFrames: 0 }),
      encodePong(n, n),
    ]),
    frame(7),
    frame(null),
    frame(7, line(0, 5)),
    // Only its start was written before the buffer grew.
    ...[206, 212, 300].map((length) => frame(7, line(0, length)).subarray(0, 11)),
  ];
  for (const overwriter of overwriters) {
    for (let slot = 0; slot < 12; slot++) {
      const long = frame(0x0303_0303, line(slot, 200));
      long.set(overwriter);
      const { frames } = soundFrames(concat([frame(1), frame(2), long, ...later]));
      expect([[1], [1, 2]]).toContainEqual(frames.map(({ hash }) => hash));
    }
  }
});
