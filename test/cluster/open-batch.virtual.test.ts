import fc from "fast-check";
import { expect, test } from "vitest";
import { loadDigest } from "../../src/base/digest.ts";
import { OpenBatchRows, sealOpenBatch } from "../../src/hosts/postgres/open-batch.ts";
import { openLogName } from "../../src/storage/documents.ts";
import { getDocument } from "../../src/storage/rows.ts";

const aBatch = fc.record({
  newGeneration: fc.boolean(),
  growths: fc.array(fc.integer({ min: 1, max: 1500 }), { minLength: 1, maxLength: 12 }),
});

test("after each commit the rows hold the open batch so far, and nothing of an earlier one", async () => {
  await loadDigest();
  const run = (batches) => {
    const [stored, writer] = [new Map(), new OpenBatchRows()];
    let [generation, after] = [1, 0];
    for (const { newGeneration, growths } of batches) {
      generation += newGeneration;
      after += 45;
      const frames = Uint8Array.from({ length: 20_000 }, (_, i) => i * 7 + after);
      let length = 0;
      for (const growth of growths) {
        length += growth;
        const written = new Map();
        writer.add(written, { generation, after, atMs: length, length, frames });
        expect([...written.values()][0].length).toBeLessThan(growth + 600);
        for (const row of written) stored.set(...row);
        const rows = new Map(stored);
        sealOpenBatch(rows);
        const { bytes, ...head } = getDocument(rows, openLogName(generation));
        expect([rows.size, head]).toEqual([1, { generation, after, atMs: length }]);
        expect(Buffer.compare(bytes, frames.subarray(0, length))).toBe(0);
      }
    }
  };
  fc.assert(fc.property(fc.array(aBatch, { maxLength: 5 }), run), { numRuns: 50 });
});
