import { concat, fromUtf8, utf8 } from "../../base/bytes.ts";
import { encodeChunk, PAYLOAD } from "../../protocol/downstream.ts";
import { unpack } from "../../protocol/packing.ts";
import type { LargePayload } from "../../stream/large-payload.ts";

/** A payload as upstream compressed it. It is unpacked only for a page that needs it as text. */
export function relayedPayload(id: string, packed: readonly Uint8Array[]): LargePayload {
  const chunks = packed.map((chunk, i) => encodeChunk(packed.length - 1 - i, chunk, PAYLOAD));
  let quoted: Uint8Array | undefined;
  return {
    id,
    chunks: () => ({ chunks, count: chunks.length }),
    quoted: () => (quoted ??= utf8(JSON.stringify(fromUtf8(concat(packed.map(unpack)))))),
  };
}
