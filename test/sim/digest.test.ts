import fc from "fast-check";
import { expect, test, vi } from "vitest";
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

test("so it is at every length around a stripe's end, and a piece's", () => {
  const bytes = Uint8Array.from({ length: 200_000 }, (_, i) => i % 251);
  for (const end of [40, 63 << 10, 1 << 16, 189 << 10]) {
    for (let length = end - 40; length < end + 40; length++) {
      expect(digest(bytes.subarray(0, length))).toBe(reference(bytes.subarray(0, length)));
    }
  }
});

test("a list of numbers is hashed as their doubles, however long it is", () => {
  for (const length of [3, 0, 512, 513, 9000, 3]) {
    const numbers = Array.from({ length }, (_, i) => i / 3);
    expect(digest(numbers)).toBe(reference(new Uint8Array(new Float64Array(numbers).buffer)));
  }
});

test("a large state does not grow the hash's memory", () => {
  const grow = vi.spyOn(WebAssembly.Memory.prototype, "grow");
  digest(new Uint8Array(8 << 20));
  expect(grow).not.toHaveBeenCalled();
  reference(new Uint8Array(8 << 20));
  expect(grow).toHaveBeenCalled();
});
