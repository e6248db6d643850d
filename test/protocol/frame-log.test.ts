import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeFrames } from "../../src/protocol/downstream.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { FrameLog } from "../../src/stream/frame-log.ts";

const size = fc.oneof(fc.nat(8), fc.nat(300), fc.nat(40_000));
const turn = fc.record({
  sizes: fc.array(size, { maxLength: 12 }),
  keeps: fc.nat(20),
  from: fc.nat(),
  length: fc.nat(),
});

test("a log gives any run of the frames that it keeps, and never changes a message that it gave", () =>
  fc.assert(
    fc.property(fc.nat(1e6), fc.array(turn, { maxLength: 30 }), (first, turns) => {
      const log = new FrameLog(first);
      const [appended, given] = [[], []];
      for (const { sizes, keeps, from, length } of turns) {
        for (const bytes of sizes) {
          const hash = appended.length;
          log.append({ record: emptyRecord(), hash, update: new Uint8Array(bytes).fill(hash) });
          appended.push([hash, bytes]);
        }
        const { base } = log;
        log.prune(log.newest - keeps);
        expect(log.newest).toBe(first + appended.length);
        expect(log.base).toBeLessThanOrEqual(Math.max(base, log.newest - keeps));
        const after = log.base + (from % (log.newest - log.base + 1));
        const upTo = after + (length % (log.newest - after + 1));
        const message = log.between(after, upTo);
        expect(log.sizeOf(after, upTo)).toBe(message.length - 1);
        given.push([message, appended.slice(after - first, upTo - first)]);
      }
      for (const [message, frames] of given) {
        const read = decodeFrames(message).map(({ hash, update }) => [
          hash,
          update.filter((byte) => byte === hash % 256).length,
        ]);
        expect(read).toEqual(frames);
      }
    }),
    { seed: 1, numRuns: 60 },
  ));
