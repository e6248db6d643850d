// A document as rows `name/0`, `name/1`, ... which, joined, hold:
//
//   checksum  4 bytes   of all that follows
//   format    varint
//   body      byte count, MessagePack: see message-pack.ts
//
// This envelope never changes, so that any release can tell a newer format from damage.
import { concat, Reader, Writer } from "../base/bytes.ts";
import { digest } from "../base/digest.ts";
import { fail } from "../base/error.ts";
import { kindOf } from "./documents.ts";
import { decodeBody, encodeBody } from "./message-pack.ts";
import { migrateDocument } from "./migrations/index.ts";

/** A room's storage: named values of at most about 1 MB. */
export type Rows = Map<string, Uint8Array>;

/** Rows with such a key hold the recording. A host leaves them out when it loads a room. */
export const RECORDING_PREFIX = "tape:";
/** The first key that sorts after every row of the recording. */
export const PAST_RECORDING = "tape;";

export const STORAGE_FORMAT = 2;
/** A Durable Object's row holds 2 MB. */
const ROW_BYTES = 1 << 20;
/** Well above the largest state, so that a damaged count cannot have a whole recording read. */
const MAX_ROWS = 64;

export function sealDocument(document: object, format = STORAGE_FORMAT): Uint8Array[] {
  // A snapshot may be many MB, so its bytes are copied as few times as can be.
  const body = encodeBody(document);
  const bytes = concat([new Writer().u32(0).uint(format).uint(body.length).finish(), body]);
  bytes.set(new Writer().u32(digest(bytes.subarray(4)) >>> 0).finish());
  if (bytes.length <= ROW_BYTES) return [bytes];
  return Array.from({ length: Math.ceil(bytes.length / ROW_BYTES) }, (_, row) =>
    bytes.slice(row * ROW_BYTES, (row + 1) * ROW_BYTES),
  );
}

export function putSealed(rows: Rows, name: string, sealed: Uint8Array[]): void {
  for (const [row, bytes] of sealed.entries()) rows.set(`${name}/${row}`, bytes);
}

export function putDocument(rows: Rows, name: string, document: object): void {
  putSealed(rows, name, sealDocument(document));
}

/** How many rows the document that starts with this one claims to have. */
export function rowCountOf(first: Uint8Array): number {
  if (first.length < ROW_BYTES) return 1;
  try {
    const reader = new Reader(first);
    reader.u32();
    reader.uint();
    return Math.min(Math.ceil((reader.uint() + reader.at) / ROW_BYTES), MAX_ROWS);
  } catch {
    return 1;
  }
}

export const documentNames = (rows: Rows): string[] => [
  ...new Set([...rows.keys()].map((key) => key.slice(0, key.lastIndexOf("/")))),
];

function unseal(parts: Uint8Array[]): { format: number; body: Uint8Array } | undefined {
  const bytes = concat(parts);
  try {
    const reader = new Reader(bytes);
    const checksum = reader.u32();
    const sealed = { format: reader.uint(), body: reader.blob() };
    return digest(bytes.subarray(4, reader.at)) >>> 0 === checksum ? sealed : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The document in today's format, or undefined if it is missing, torn or corrupt.
 *
 * @throws `room_incompatible` if a later release wrote it.
 */
export function openDocument<T>(parts: Uint8Array[], name = ""): T | undefined {
  const sealed = unseal(parts);
  if (!sealed) return undefined;
  if (sealed.format > STORAGE_FORMAT) {
    fail(
      "room_incompatible",
      `The room is stored in format ${sealed.format}, and this release of Rollroom reads up to ${STORAGE_FORMAT}. Its data is kept: deploy the newer release again.`,
    );
  }
  try {
    return migrateDocument(sealed.format, kindOf(name), decodeBody(sealed.body)) as T;
  } catch {
    return undefined;
  }
}

export function getDocument<T>(rows: Rows, name: string): T | undefined {
  const parts: Uint8Array[] = [];
  // Rows past the document's end are left from a longer one, and the byte count skips them.
  for (let part = rows.get(`${name}/0`); part; part = rows.get(`${name}/${parts.length}`)) {
    parts.push(part);
  }
  return parts.length ? openDocument(parts, name) : undefined;
}
