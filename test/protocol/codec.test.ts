import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { concat } from "../../src/base/bytes.ts";
import * as down from "../../src/protocol/downstream.ts";
import { identityOf } from "../../src/protocol/identity.ts";
import { decodeSnapshot, encodeSnapshot } from "../../src/protocol/snapshot.ts";
import * as up from "../../src/protocol/upstream.ts";
import { getDocument, putDocument } from "../../src/room/storage/rows.ts";
import { prepare } from "../../src/sim/game.ts";
import { RollroomError } from "../../src/sim/index.ts";
import { checkpointOf } from "../../src/sim/math/random.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { Simulation } from "../../src/sim/simulation.ts";
import { probe } from "../support/games.ts";
import { damaged, weightOf } from "../support/mutation.ts";

await prepare(probe);

const slot = fc.nat(255);
const list = (item) => fc.array(item, { maxLength: 4 });
const record = (fields) => fc.record(fields, { noNullPrototype: true });
const patch = fc
  .tuple(fc.array(fc.option(fc.integer(), { nil: undefined }), { maxLength: 47 }), fc.integer())
  .map(([values, last]) => [...values, last]);
const command = { index: fc.nat(), json: fc.json({ maxDepth: 1 }) };
const frame = record({
  hash: fc.option(fc.integer({ min: 0, max: 0xffff_ffff })),
  record: record({
    inputs: list(record({ slot, patch })),
    commands: list(record({ slot, ...command })),
    links: list(slot),
    joins: list(record({ slot, id: fc.maxSafeNat(), json: fc.string({ unit: "grapheme" }) })),
    leaves: list(slot),
    events: list(record(command)),
  }),
});
const inputMessage = record({
  seq: fc.nat(),
  frame: fc.maxSafeNat(),
  patch,
  commands: list(record(command)),
});

test("frames and inputs come back as they were sent", () => {
  fc.assert(
    fc.property(list(frame), inputMessage, (frames, input) => {
      expect([...down.decodeDownstream(concat(frames.map(down.encodeFrame)))]).toMatchObject(
        frames,
      );
      expect(up.decodeUpstream(up.encodeInput(input))).toEqual({ type: up.INPUT, ...input });
    }),
    { seed: 1 },
  );
});

test("a frame in which nothing happened is six bytes", () => {
  expect([...down.encodeFrame({ record: emptyRecord(), hash: 0x04030201 })]).toEqual([
    3, 1, 1, 2, 3, 4,
  ]);
});

test("a hello whose data is not JSON is refused at the door, so a relay never speaks for others with it", () => {
  const hello = up.encodeHello({
    ...identityOf(probe),
    ...{ role: "spectator", mode: "inputs", secret: "s".repeat(32), instance: "i", json: "{" },
    ...{ attempt: 1, returning: false, epoch: 0, frame: 0 },
  });
  expect(() => up.decodeUpstream(hello)).toThrow(/not JSON/);
});

describe("cut or mutated bytes give a RollroomError or a value no larger than they are", () => {
  const hello = up.encodeHello({
    ...identityOf(probe),
    ...{ role: "player", mode: "inputs", secret: "s".repeat(32), instance: "i", json: "{}" },
    ...{ attempt: 1, returning: false, epoch: 0, frame: 0 },
  });
  const simulation = new Simulation(probe).setup(checkpointOf(1));
  simulation.step({ ...emptyRecord(), joins: [{ id: 1, slot: 0, json: '{"name":"Ada"}' }] });
  simulation.state.more = [new Set(["a", 12n]), new Float32Array(3), simulation.state, Array(2)];
  const rows = new Map();
  putDocument(rows, "doc", { seats: [{ id: 1 }], bytes: new Uint8Array(9) });
  const others = [
    down.encodeError({ code: "timeout", message: "Too late." }),
    down.encodeWelcome({ playerId: 1, dropped: [1, 2] }),
    down.encodeApplied({ seq: 9, spareMs: -4, lateFrames: 1 }),
    down.encodeEarly({ playerId: 1, frame: 300, patch: [1] }),
    down.encodePong(1000, 2000),
    down.encodeChunk(0, new Uint8Array(20)),
  ];

  test.each([
    [
      "from a client",
      fc.oneof(inputMessage.map(up.encodeInput), fc.constantFrom(hello, up.encodePing(999, 5))),
      up.decodeUpstream,
    ],
    [
      "from a room",
      fc.oneof(frame.map(down.encodeFrame), fc.constant(concat(others))),
      (bytes) => [...down.decodeDownstream(bytes)],
    ],
    [
      "as a snapshot",
      fc.constant(encodeSnapshot(probe, simulation)),
      (bytes) => decodeSnapshot(probe, bytes),
    ],
    [
      "from storage",
      fc.constant(rows.get("doc/0")),
      (bytes) => getDocument(new Map([["doc/0", bytes]]), "doc"),
    ],
  ])("%s", (_, sound, decode) => {
    let refused = 0;
    fc.assert(
      fc.property(damaged(sound), (bytes) => {
        let value;
        try {
          value = decode(bytes);
        } catch (thrown) {
          if (!(thrown instanceof RollroomError)) throw thrown;
        }
        if (value === undefined) refused++;
        expect(weightOf(value)).toBeLessThanOrEqual(1000 + 64 * bytes.length);
      }),
      // The time limit only ends a decoder that hangs.
      { seed: 1, numRuns: 3000, interruptAfterTimeLimit: 60_000, markInterruptAsFailure: true },
    );
    expect(refused).toBeGreaterThan(1000);
  });
});
