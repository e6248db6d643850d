import { expect, test } from "vitest";
import { Writer } from "../../src/base/bytes.ts";
import { defineGame } from "../../src/sim/index.ts";
import { verifyReplay } from "../../src/testing/index.ts";
import { play, seated } from "../support/play.ts";

const chat = defineGame({
  name: "chat",
  version: 1,
  tickRate: 60,
  maxPlayers: 2,
  input: {},
  commands: { say: String },
  setup: () => ({ said: [] }),
  onCommand: (state, _, { data }) => state.said.push(data),
  step() {},
});

test("what a writer has finished stays as it is when the writer is used again, at any length", () => {
  for (let length = 1; length <= 600; length++) {
    const writer = new Writer().raw(new Uint8Array(length).fill(1));
    const held = writer.finish();
    writer.length = 0;
    writer.u8(2);
    expect(held[0], `${length} bytes`).toBe(1);
  }
});

test.each([60, 20])(
  "chat lines survive a crash and the replay, at %i sends",
  async (sendRateHz) => {
    // Each is longer than any before it, so one of them fills whatever buffer there is.
    const lines = [50, 60, 100, 300, 900].map((length) => "x".repeat(length));
    const { replay } = await play(
      (world) => {
        const [ada, zoe] = [seated(world), seated(world)];
        for (const line of lines) {
          ada.room.send("say", line);
          world.run(140);
        }
        world.run(1500);
        world.crash(0);
        world.run(3000);
        expect(zoe.room.confirmed.state.said).toEqual(lines);
        expect(world.logs.filter(({ level }) => level !== "info")).toEqual([]);
      },
      { game: chat, room: { sendRateHz } },
    );
    expect(await verifyReplay(chat, await replay())).toMatchObject({ ok: true, truncated: false });
  },
);
