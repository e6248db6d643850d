// Sound messages of every shape, for property tests.
import fc from "fast-check";
import { FrameLog } from "../../src/stream/frame-log.ts";

const slot = fc.nat(255);
export const list = (item) => fc.array(item, { maxLength: 4 });
const record = (fields) => fc.record(fields, { noNullPrototype: true });
const patch = fc
  .tuple(
    fc.array(fc.option(fc.integer(), { nil: undefined }), { maxLength: 47, size: "max" }),
    fc.integer(),
  )
  .map(([values, last]) => [...values, last]);
const command = { index: fc.nat(), json: fc.json({ maxDepth: 1 }) };
export const frame = record({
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
const frameNumber = fc.integer({ min: 0, max: 2 ** 40 });
const maybe = (value) => fc.option(value, { nil: undefined });
const progress = { frame: frameNumber, receivedFrame: frameNumber, pings: fc.boolean() };
export const inputMessage = record({
  ...progress,
  seen: maybe(list(fc.integer())),
  patch,
  commands: list(record(command)),
});
export const confirmation = record(progress);
export const answer = record({
  dropped: fc.boolean(),
  spareMs: fc.integer(),
  lateFrames: fc.nat(300),
  rejectedMask: fc.nat(255),
});
export const early = record({
  playerId: fc.nat(),
  frame: frameNumber,
  patch,
  seen: maybe(list(fc.integer())),
});

/** One FRAMES message, as a room makes it. */
export function messageOf(frames) {
  const log = new FrameLog(0);
  for (const it of frames) log.append(it);
  return log.between(0, frames.length);
}
