// Today's stored layouts, byte for byte. To change one, raise its format and add a migration.
import { expect, test } from "vitest";
import { Writer } from "../../src/base/bytes.ts";
import { decodeSnapshot, encodeSnapshot } from "../../src/protocol/snapshot.ts";
import { defineGame, input } from "../../src/sim/index.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { historySettings, PoseHistory } from "../../src/sim/rewind/history.ts";
import { createMember } from "../../src/sim/roster.ts";
import { compile } from "../../src/sim/view/spec.ts";
import { readBatch, writeStoredFrame } from "../../src/storage/frames.ts";

const hexOf = (bytes) => Buffer.from(bytes).toString("hex");
const joined = (...parts) => parts.join("").replaceAll(" ", "");

const joins = [
  { slot: 1, id: 300, json: "{}", party: 2 },
  { slot: 2, id: 301, json: "{}", bot: true },
];
const JOINS = ["01 ac02 027b7d 02 00", "02 ad02 027b7d 00 01"];

test("a frame is stored as src/storage/README.md says, and comes back the same", () => {
  const record = {
    inputs: [{ slot: 1, patch: [-1, ...Array(39).fill(undefined), 64] }],
    commands: [{ slot: 1, index: 2, json: '"é"' }],
    links: [3],
    joins,
    leaves: [4],
    events: [{ index: 5, json: "7" }],
    seen: [{ slot: 1, stamp: [2, -2] }],
  };
  const frames = [
    { record, hash: 0xf4030201 },
    { record: emptyRecord(), hash: null },
  ];
  const bytes = frames.reduce(writeStoredFrame, new Writer()).finish();
  expect(hexOf(bytes)).toBe(
    joined(
      "ff02 010203f4",
      "01 01 818080808020 01 8001",
      "01 01 02 0422c3a922",
      "01 03",
      "02",
      ...JOINS,
      "01 04",
      "01 05 0137",
      "01 01 02 04 03",
      "00",
    ),
  );
  expect(readBatch(bytes)).toStrictEqual(frames);
  expect(readBatch(bytes.subarray(0, -2))).toEqual([]);
});

test("so is a snapshot", () => {
  const game = defineGame({
    name: "bytes",
    version: 1,
    tickRate: 60,
    maxPlayers: 4,
    input: { go: input.button() },
    setup: () => ({}),
    step() {},
  });
  const roster = joins.map((join, i) => createMember(game, join, !i, [i]));
  const moment = { frame: 5, checkpoint: [1, 2, 3, 4], result: "1", roster, state: {} };
  const bytes = encodeSnapshot(game, moment);
  expect(hexOf(bytes)).toBe(
    joined(
      "05 01000000 02000000 03000000 04000000 01 0131",
      `02 ${JOINS[0]} 01 0100 ${JOINS[1]} 00 0102`,
      "0b0000",
    ),
  );
  expect(decodeSnapshot(game, bytes)).toStrictEqual(moment);
});

test("and the history of lag compensation", () => {
  const dots = (...entries) => new Map(entries.map(([id, x]) => [id, { x }]));
  const writer = new Writer();
  new PoseHistory(historySettings(compile({ each: { x: "linear" } }, "view", 9), 2))
    .withFrame(1, dots([1, 0.5], [2, 7]))
    .withFrame(2, dots([1, 1.5], [2, 7]))
    .withFrame(3, dots([2, 8], [1, 2.5]))
    .withStamp(1, [70, 2, 60])
    .write(writer);
  expect(hexOf(writer.finish())).toBe(
    joined(
      "0d04 0406 0d00 0e00 0e00",
      "01 02 06 8c01 13 04",
      "0d04 0d02 07046b696e64 0708656e746974696573 07036d6170",
      "0d03 07036b6579 07056f776e6572 0704706f7365 0d01 070178",
      "2d 08000000000000f03f 08000000000000f03f 08000000000000e03f 08000000000000fc7f",
      "070000000000001800 03",
      "0403000502000002040502040102000001020305010203010203020502000103040301020103020502",
      "000303040301010200040304030102",
    ),
  );
});
