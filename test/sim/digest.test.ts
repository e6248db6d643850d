import fc from "fast-check";
import { expect, test } from "vitest";
import xxhash from "xxhash-wasm";
import { digest, loadDigest } from "../../src/base/digest.ts";

await loadDigest();
const { h64Raw } = await xxhash();
const reference = (bytes) => Number(h64Raw(bytes) >> 11n);

test("a digest is the top of XXH64, for any bytes at any offset", () => {
  const agrees = (bytes, offset) =>
    digest(bytes.subarray(offset)) === reference(bytes.slice(offset));
  fc.assert(fc.property(fc.uint8Array({ maxLength: 300, size: "max" }), fc.nat(9), agrees));
});

test("so it is at every length around a stripe's end, and a page of memory's", () => {
  const bytes = Uint8Array.from({ length: 200_000 }, (_, i) => i % 251);
  for (const end of [40, 1 << 16, 3 << 16]) {
    for (let length = end - 40; length < end + 40; length++) {
      expect(digest(bytes.subarray(0, length))).toBe(reference(bytes.subarray(0, length)));
    }
  }
});
