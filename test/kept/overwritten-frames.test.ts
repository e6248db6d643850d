// Release 0.2.0 could write a later message over the start of a long frame. These rooms are as it
// left them, in `simulate`: one player said "hi", then a long line, then more, and the server crashed.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { concat, Writer } from "../../src/base/bytes.ts";
import { defineGame } from "../../src/sim/index.ts";
import { readBatch } from "../../src/storage/frames.ts";
import { migrateDocument } from "../../src/storage/migrations/index.ts";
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
  /** As 0.2.0 sent and stored it. */
  function frame(hash, commands = []) {
    const writer = new Writer().u8(3).uint(+(hash !== null) + (commands.length && 4));
    if (hash !== null) writer.u32(hash);
    if (commands.length)
      writer.list(commands, (it) => writer.u8(it.slot).uint(it.index).text(it.json));
    return writer.finish();
  }
  const line = (slot, length) => [{ slot, index: 0, json: JSON.stringify("x".repeat(length)) }];
  const later = Array.from({ length: 40 }, (_, i) => frame(100 + i));
  const overwriters = [
    // An answer to an input, and a pong.
    ...[1, 200, 70_000].flatMap((n) => [
      new Writer().u8(4).uint(n).int(n).uint(0).finish(),
      new Writer().u8(7).uint(n).int(n).finish(),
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
      const bytes = concat([frame(1), frame(2), long, ...later]);
      const frames = readBatch(migrateDocument(1, "log", { bytes }).bytes);
      expect([[1], [1, 2]]).toContainEqual(frames.map(({ hash }) => hash));
    }
  }
});
