// The first byte of every message, in both directions:
//
//   bits 0-3  its type. 15 is left to the datagram layer
//   bits 4-7  its flags, each of which says that an optional field follows, or is a field itself
//
// So a field that is not used costs nothing, and a new one needs no second type.
import { malformed, type Reader } from "../base/bytes.ts";
import { fail } from "../base/error.ts";

export const PROTOCOL_VERSION = 2;

const TYPE_BITS = 0x0f;

export const typeOf = (header: number): number => header & TYPE_BITS;

/** `flagsByType` has the flags that each type may have. @throws `bad_message` */
export function readHeader(reader: Reader, flagsByType: Record<number, number>): number {
  const header = reader.u8();
  const known = TYPE_BITS | (flagsByType[typeOf(header)] ?? 0);
  return header & ~known ? malformed("an unknown message") : header;
}

/**
 * A socket's first message is a zero and the version, in every protocol. So any server can tell any
 * page to reload.
 *
 * @throws `protocol_mismatch`
 */
export function readVersion(reader: Reader): void {
  const version = reader.uint();
  if (version === PROTOCOL_VERSION) return;
  fail(
    "protocol_mismatch",
    `The page speaks protocol ${version} and the server ${PROTOCOL_VERSION}. Reload the page, or build both with one release of Rollroom.`,
  );
}
