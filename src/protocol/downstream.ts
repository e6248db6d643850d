// Room to client: a WebSocket message holds one or more of these. A type byte, then:
//
//   ERROR     code, message; the socket closes next. This layout never changes
//   WELCOME   JSON
//   PAYLOAD   as SNAPSHOT, for a large payload. Its chunks come between the welcome and the snapshot,
//             and only to a client whose hello has a `payloadId` other than the welcome's
//   SNAPSHOT  how many chunks follow this one, the chunk as packing.ts compresses it
//   FRAME     see record-codec.ts
//   APPLIED   sequence number, ms to spare when it arrived (negative: late), frames it was moved by
//   DROPPED   sequence number
//   EARLY     player id, frame, patch over the neutral input
//   STAMPED_EARLY  the same, then a stamp for lag compensation
//   PONG      the ping's time, the room's time on its arrival
//   HINT      JSON
//   REJECTED  sequence number, a bit for each of its commands that was taken out. Its APPLIED follows.
//             Sent only to a client whose hello says that it knows this message
//
// The room's time is in ms since frame 0: frame n is committed at n * 1000 / tickRate.

import { type Bytes, concat, malformed, Reader, utf8, Writer } from "../base/bytes.ts";
import type { ErrorCode } from "../base/error.ts";
import { fromJson } from "../base/json.ts";
import type { Patch } from "../sim/input/layout.ts";
import type { ViewStamp } from "../sim/input/stamp.ts";
import type { Hint } from "./hint.ts";
import {
  type CommittedFrame,
  readFrame,
  readPatch,
  readStamp,
  writeFrame,
  writePatch,
  writeStamp,
} from "./record-codec.ts";

export const ERROR = 0;
export const WELCOME = 1;
export const SNAPSHOT = 2;
export const FRAME = 3;
export const APPLIED = 4;
export const DROPPED = 5;
export const EARLY = 6;
export const PONG = 7;
export const HINT = 8;
export const REJECTED = 10;
export const PAYLOAD = 11;
const STAMPED_EARLY = 9;

export interface Welcome {
  /** Null for a spectator. */
  readonly playerId: number | null;
  /** Tells the room from another that had its id, and whose epochs also began at 1. */
  readonly createdAtMs: number;
  readonly epoch: number;
  /** The client has joined once it has this frame. */
  readonly frame: number;
  /** For a relay, which has no game to read it from. */
  readonly tickRate: number;
  /** The room's time when the hello arrived. */
  readonly timeMs: number;
  /** The match-start payload, as JSON. A large one is left out, for the client to fill in. */
  payload?: string | undefined;
  /** Names a payload that is left out. */
  readonly payloadId?: string | undefined;
  /** Of the room's level, where the client's must be the same. */
  readonly levelHash?: number | undefined;
  /** Whether a snapshot follows. If not, frames go on from the one that the hello named. */
  readonly snapshot: boolean;
  /** This seat's inputs up to here were applied, except for `dropped`. Later ones must be resent. */
  readonly settledSeq: number;
  readonly dropped: readonly number[];
  /** Recent REJECTED messages, which the client may have missed. */
  readonly rejected?: readonly Rejected[] | undefined;
  /** With a late window: a player says how far its input goes every this many frames. */
  readonly confirmFrames?: number | undefined;
}

export interface Applied {
  readonly seq: number;
  readonly spareMs: number;
  readonly lateFrames: number;
}

export interface Rejected {
  readonly seq: number;
  readonly mask: number;
}

export interface Early {
  readonly playerId: number;
  readonly frame: number;
  readonly patch: Patch;
  readonly seen?: ViewStamp | undefined;
}

export type ChunkType = typeof SNAPSHOT | typeof PAYLOAD;

export type Downstream =
  | { readonly type: typeof ERROR; readonly code: ErrorCode; readonly message: string }
  | { readonly type: typeof WELCOME; readonly welcome: Welcome }
  | { readonly type: ChunkType; readonly chunksLeft: number; readonly chunk: Uint8Array }
  | ({ readonly type: typeof FRAME } & CommittedFrame)
  | ({ readonly type: typeof APPLIED } & Applied)
  | { readonly type: typeof DROPPED; readonly seq: number }
  | ({ readonly type: typeof REJECTED } & Rejected)
  | ({ readonly type: typeof EARLY } & Early)
  | { readonly type: typeof PONG; readonly sentMs: number; readonly timeMs: number }
  | { readonly type: typeof HINT; readonly hint: Hint };

const start = (type: number): Writer => new Writer().u8(type);

const scratch = /* @__PURE__ */ new Writer();

/** For the short messages of every frame, which cost less to write than a buffer does to make. */
function startShort(type: number): Writer {
  scratch.length = 0;
  return scratch.u8(type);
}

export const encodeError = ({ code, message }: { code: ErrorCode; message: string }): Bytes =>
  start(ERROR).text(code).text(message).finish();

export const encodeWelcome = (welcome: Welcome): Bytes =>
  start(WELCOME).text(JSON.stringify(welcome)).finish();

/** The same, with a payload that has been put through `JSON.stringify` and encoded already. */
export function encodeWelcomeWith(welcome: Welcome, payload: Uint8Array): Bytes {
  const head = utf8(`${JSON.stringify(welcome).slice(0, -1)},"payload":`);
  return concat([
    start(WELCOME)
      .uint(head.length + payload.length + 1)
      .finish(),
    head,
    payload,
    utf8("}"),
  ]);
}

export const encodeChunk = (
  chunksLeft: number,
  packed: Uint8Array,
  type: ChunkType = SNAPSHOT,
): Bytes => start(type).uint(chunksLeft).blob(packed).finish();

export const encodeFrame = (frame: CommittedFrame): Bytes =>
  writeFrame(frame.update ? start(FRAME) : startShort(FRAME), frame).finish();

export const encodeApplied = ({ seq, spareMs, lateFrames }: Applied): Bytes =>
  startShort(APPLIED).uint(seq).int(Math.round(spareMs)).uint(lateFrames).finish();

export const encodeDropped = (seq: number): Bytes => start(DROPPED).uint(seq).finish();

export const encodeRejected = ({ seq, mask }: Rejected): Bytes =>
  start(REJECTED).uint(seq).uint(mask).finish();

export function encodeEarly({ playerId, frame, patch, seen }: Early): Bytes {
  const writer = start(seen ? STAMPED_EARLY : EARLY)
    .uint(playerId)
    .uint(frame);
  writePatch(writer, patch);
  return (seen ? writeStamp(writer, seen) : writer).finish();
}

export const encodePong = (sentMs: number, timeMs: number): Bytes =>
  startShort(PONG).uint(sentMs).int(Math.round(timeMs)).finish();

export const encodeHint = (hint: Hint): Bytes => start(HINT).text(JSON.stringify(hint)).finish();

function read(reader: Reader): Downstream {
  const type = reader.u8();
  switch (type) {
    case ERROR:
      return { type, code: reader.text() as ErrorCode, message: reader.text() };
    case WELCOME:
      return { type, welcome: fromJson(reader.text()) as Welcome };
    case SNAPSHOT:
    case PAYLOAD:
      return { type, chunksLeft: reader.uint(), chunk: reader.blob() };
    case FRAME:
      return { type, ...readFrame(reader) };
    case APPLIED:
      return { type, seq: reader.uint(), spareMs: reader.int(), lateFrames: reader.uint() };
    case DROPPED:
      return { type, seq: reader.uint() };
    case REJECTED:
      return { type, seq: reader.uint(), mask: reader.uint() };
    case EARLY:
    case STAMPED_EARLY: {
      const early = { playerId: reader.uint(), frame: reader.uint(), patch: readPatch(reader) };
      return { type: EARLY, ...early, ...(type === STAMPED_EARLY && { seen: readStamp(reader) }) };
    }
    case PONG:
      return { type, sentMs: reader.uint(), timeMs: reader.int() };
    case HINT:
      return { type, hint: fromJson(reader.text()) as Hint };
    default:
      return malformed("an unknown message");
  }
}

/** @throws `bad_message`, and nothing else, whatever `bytes` holds. */
export function* decodeDownstream(bytes: Uint8Array): Generator<Downstream> {
  for (const reader = new Reader(bytes); reader.left; ) yield read(reader);
}
