// A replay file. docs/internals.md describes it for those who write a reader of their own.
//
//   magic    8 bytes
//   format   1 byte
//   sections, each:
//     kind      1 byte    odd kinds are optional: a reader that does not know one skips it
//     length    4 bytes   of the body
//     checksum  4 bytes   of the body
//     checksum  4 bytes   of the 9 bytes above, so that a damaged length does not pass for a cut
//     body      a label with its byte count, then the content, deflated
//
//   kind      label                                          content
//   HEADER    empty                                          ReplayHeader as JSON
//   SEGMENT   SegmentLabel as JSON                           a snapshot, see protocol/snapshot.ts
//   FRAMES    frame before, count, bytes per hash, hashes    for each frame: 1 if hashed, then ../frames.ts
//   END       how many sections came before                  none
//
// Labels are not deflated: they give the whole outline of a file at once, and hashes are noise.
import { digest } from "../../base/digest.ts";
import type { Identity } from "../../protocol/identity.ts";

/** As in PNG: a transfer that takes the file for text changes these bytes. */
export const MAGIC = [0x89, 0x52, 0x52, 0x50, 0x0d, 0x0a, 0x1a, 0x0a];
export const REPLAY_FORMAT = 2;

export const HEADER = 2;
export const SEGMENT = 4;
export const FRAMES = 6;
export const END = 8;
export const SECTION_HEAD_BYTES = 13;

/** A cut loses the section that it falls in, and shorter ones deflate worse. */
export const FRAMES_PER_SECTION = 1024;
/** What one section may inflate to: the largest state, with room for its roster. */
export const MAX_CONTENT_BYTES = 48 << 20;

export interface ReplayHeader {
  /** The match-start payload, as JSON. */
  readonly payload: string;
  /** With it, frame 0 of the first epoch can be checked against `setup`. */
  readonly seed?: string | undefined;
  readonly roomId?: string | undefined;
  /** Any JSON. Nothing that plays or verifies a replay looks at it. */
  readonly notes?: unknown;
}

/** Each segment names its game, since a room may outlive a version. */
export interface SegmentLabel {
  readonly identity: Identity;
  readonly tickRate: number;
  /** Within an epoch, a segment's snapshot is what the frames before it lead to. */
  readonly epoch: number;
  readonly frame: number;
  /** The wall time of the snapshot. */
  readonly atMs?: number | undefined;
}

export const checksum = (bytes: Uint8Array): number => digest(bytes) >>> 0;

/** The low bits of a hash, as many as a replay kept. */
export const shorten = (hash: number, hashBytes: number): number => hash % 256 ** hashBytes;
