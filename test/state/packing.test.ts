import fc from "fast-check";
import { expect, test } from "vitest";
import { concat } from "../../src/base/bytes.ts";
import { CHUNK_BYTES, pack, unpack } from "../../src/protocol/packing.ts";
import { checkpointOf, Generator } from "../../src/sim/math/random.ts";

const random = new Generator().restore(checkpointOf(1));
const column = (Type, value) =>
  new Uint8Array(Type.from({ length: CHUNK_BYTES / Type.BYTES_PER_ELEMENT }, value).buffer);

test("any chunk comes back as it was", () => {
  const run = fc
    .tuple(fc.uint8Array({ maxLength: 12 }), fc.nat(900))
    .map(([bytes, times]) => concat(Array(times).fill(bytes)));
  fc.assert(
    fc.property(fc.array(fc.oneof(run, fc.uint8Array({ maxLength: 300 }))), (parts) => {
      const chunk = concat(parts).subarray(0, CHUNK_BYTES);
      expect(Buffer.compare(unpack(pack(chunk)), chunk)).toBe(0);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ["zeroes", column(Uint8Array, () => 0), 0.01],
  ["a counter", column(Uint32Array, (_, i) => i), 0.03],
  ["small integers in wide cells", column(Int32Array, () => random.int(0, 100)), 0.27],
  ["whole numbers as doubles", column(Float64Array, () => random.int(0, 1000)), 0.3],
  ["noise", column(Uint8Array, () => random.int(0, 255)), 1.001],
])("a column of %s shrinks, or at worst hardly grows", (_, chunk, share) => {
  const packed = pack(chunk);
  expect(packed.length).toBeLessThan(share * chunk.length);
  expect(Buffer.compare(unpack(packed), chunk)).toBe(0);
});

test("junk unpacks to a bounded chunk or to bad_message", () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 40 }), (junk) => {
      let length = 0;
      try {
        length = unpack(junk).length;
      } catch (error) {
        expect(error.code).toBe("bad_message");
      }
      expect(length).toBeLessThanOrEqual(CHUNK_BYTES);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
