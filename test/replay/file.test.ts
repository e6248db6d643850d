import { deflateSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { concat, utf8, Writer } from "../../src/base/bytes.ts";
import { input, RollroomError } from "../../src/sim/index.ts";
import { checksum, HEADER, SECTION_HEAD_BYTES } from "../../src/storage/replay/format.ts";
import { readSections } from "../../src/storage/replay/sections.ts";
import { verifyReplay } from "../../src/testing/index.ts";
import { probe, probeRules, probeWith } from "../support/games.ts";
import { changedOn, clip } from "./support.ts";

const file = await clip(2500);
const small = await clip(40);
const refusal = (code, message) => ({ code, message: expect.stringMatching(message) });

function sealed({ kind, body }) {
  const head = new Writer().u8(kind).u32(body.length).u32(checksum(body));
  return concat([head.u32(checksum(head.finish())).finish(), body]);
}
const rebuilt = (bytes, change) =>
  concat([bytes.subarray(0, 9), ...change([...readSections(bytes)]).map(sealed)]);

test("a replay verifies from any kind of bytes, and tells its progress", async () => {
  const seen = [];
  const onProgress = ({ frames, totalFrames }) => seen.push(`${frames}/${totalFrames}`);
  expect(await verifyReplay(probe, file, { onProgress })).toEqual({
    ok: true,
    mismatch: null,
    frames: 2500,
    skippedFrames: 0,
    firstFrame: 0,
    lastFrame: 2500,
    truncated: false,
  });
  expect(seen).toEqual(["1024/2500", "2048/2500", "2500/2500"]);
  for (const bytes of [small.buffer, Buffer.concat([utf8("x"), small]).subarray(1)])
    expect((await verifyReplay(probe, bytes)).frames).toBe(40);
  await expect(verifyReplay(probe, "a.replay")).rejects.toMatchObject({ code: "bad_option" });
});

test("a changed rule is named by its first frame, and by its values at the next snapshot", async () => {
  const game = changedOn(1500, (state) => state.players.get(1).taps++);
  expect(await verifyReplay(game, file)).toMatchObject({
    ok: false,
    frames: 1499,
    mismatch: {
      frame: 1500,
      comparedFrame: 2500,
      differences: [{ path: "state.players.get(1).taps", a: "250", b: "251" }],
    },
  });
});

test("a change is found with sparse hashes, in setup, and when the game throws", async () => {
  const frameOf = async (game, bytes) => (await verifyReplay(game, bytes)).mismatch.frame;
  const sparse = await clip(45, { hashEvery: 10 });
  const grow = (state) => state.left.push(0);
  expect(await frameOf(changedOn(13, grow), sparse)).toBe(20);
  expect(await frameOf(changedOn(43, grow), sparse)).toBe(45);
  const setup = (ctx) => ({ ...probeRules.setup(ctx), noise: 1 });
  expect(await frameOf(probeWith({ setup }), small)).toBe(0);
  const throwing = changedOn(7, () => JSON.parse("{"));
  expect((await verifyReplay(throwing, small)).mismatch).toMatchObject({
    frame: 7,
    message: expect.stringMatching(/The game threw on frame 7/),
  });
});

test.each([
  [{ name: "chess" }, "game_mismatch", /of the game "probe", not "chess"/],
  [{ version: 2 }, "version_mismatch", /version 1 of the game, and this is version 2/],
  [{ input: { jump: input.press() } }, "input_mismatch", /other inputs/],
])("another game is refused: %j", (changes, code, message) =>
  expect(verifyReplay(probeWith(changes), small)).rejects.toMatchObject(refusal(code, message)),
);

test("a truncated replay plays its whole sections, and says so", async () => {
  const ends = [...readSections(file)].map(({ at, body }) => at + SECTION_HEAD_BYTES + body.length);
  const lengths = [ends[1], ends[2] - 1, ends[2], ends[2] + 5, ends[3] + 20, file.length - 1];
  const results = await Promise.all(lengths.map((n) => verifyReplay(probe, file.subarray(0, n))));
  expect(results).toMatchObject(
    [0, 0, 1024, 1024, 2048, 2500].map((frames) => ({ ok: true, truncated: true, frames })),
  );
  for (const length of [3, 8, 9, 30, ends[1] - 1]) {
    await expect(verifyReplay(probe, file.subarray(0, length))).rejects.toMatchObject(
      refusal("bad_replay", /truncated before its first frame/),
    );
  }
});

test("a change to any byte is damage, never a desync or a truncation", async () => {
  for (let at = 0; at < small.length; at++) {
    const bytes = small.with(at, small[at] ^ (1 << (at % 8)));
    await expect(verifyReplay(probe, bytes), `${at}`).rejects.toMatchObject({ code: "bad_replay" });
  }
});

test("a damaged file can be cut where the error says, and then plays", async () => {
  const bytes = file.with([...readSections(file)][3].at + 50, 0xaa);
  const { message } = await verifyReplay(probe, bytes).catch((error) => error);
  const length = Number(/cut the file to (\d+) bytes/.exec(message)[1]);
  expect((await verifyReplay(probe, bytes.subarray(0, length))).frames).toBe(1024);
});

test("a section that was lost is damage", async () => {
  for (let lost = 0; lost < 6; lost++) {
    const bytes = rebuilt(file, (sections) => sections.toSpliced(lost, 1));
    await expect(verifyReplay(probe, bytes)).rejects.toMatchObject({ code: "bad_replay" });
  }
});

test("an unknown section is skipped if it is optional, and refused if not", async () => {
  const withKind = (kind) =>
    rebuilt(small, (sections) => [
      ...sections.slice(0, -1).toSpliced(2, 0, { kind, body: utf8("commentary") }),
      { kind: sections.at(-1).kind, body: Uint8Array.of(1, sections.length) },
    ]);
  expect(await verifyReplay(probe, withKind(101))).toMatchObject({ frames: 40, truncated: false });
  await expect(verifyReplay(probe, withKind(100))).rejects.toThrow(/kind 100/);
});

test.each([
  [/it is empty/, new Uint8Array()],
  [/server's refusal.*unauthorized/, utf8('{"error":{"code":"unauthorized"}}')],
  [/saved as text/, utf8(new TextDecoder().decode(small))],
  [/saved as text/, small.filter((byte) => byte !== 13)],
  [/gzipped/, gzipSync(small)],
  [/format 3.*Upgrade/, small.with(8, 3)],
])("what is not a replay is named: %s", (message, bytes) =>
  expect(verifyReplay(probe, bytes)).rejects.toMatchObject(refusal("bad_replay", message)),
);

test("a section that inflates without end is refused", async () => {
  const body = concat([Uint8Array.of(0), deflateSync(new Uint8Array(49 << 20), { level: 1 })]);
  const bytes = rebuilt(small, () => [{ kind: HEADER, body }]);
  await expect(verifyReplay(probe, bytes)).rejects.toThrow(/holds over/);
});

test("nonsense under sound checksums gives a result or a RollroomError", () =>
  fc.assert(
    fc.asyncProperty(fc.nat(4), fc.nat(), fc.nat(255), async (which, at, byte) => {
      const bytes = rebuilt(small, (sections) => {
        const { kind, body } = sections[which];
        return sections.with(which, { kind, body: body.with(at % body.length, byte) });
      });
      await verifyReplay(probe, bytes).catch((error) =>
        expect(error).toBeInstanceOf(RollroomError),
      );
    }),
    { numRuns: 200, seed: 1 },
  ));
