// Today's stored layouts, byte for byte. To change one, raise its format and add a migration.
import { expect, test } from "vitest";
import { Writer } from "../../src/base/bytes.ts";
import { decodeSnapshot, encodeSnapshot } from "../../src/protocol/snapshot.ts";
import { defineGame, input } from "../../src/sim/index.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { createMember } from "../../src/sim/roster.ts";
import { readBatch, writeStoredFrame } from "../../src/storage/frames.ts";

const hexOf = (bytes) => Buffer.from(bytes).toString("hex");
const joined = (...parts) => parts.join("").replaceAll(" ", "");

const joins = [
  { slot: 1, id: 300, json: "{}", party: 2 },
  { slot: 2, id: 301, json: "{}", bot: true },
];
const JOINS = ["01 ac02 027b7d 02 00", "02 ad02 027b7d 00 01"];

test("a frame is stored as docs/formats.md says, and comes back the same", () => {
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
