// Room to client: one message to a WebSocket message. A header (header.ts), then:
//
//   ERROR     code, message; the socket closes next. This layout never changes.
//             With the flag AHEAD_OF_DEPLOY, the page is newer than the server and may wait for it.
//             With MOVED, which only a page of this protocol gets, a URL follows: see closing.ts
//   WELCOME   JSON
//   PAYLOAD   as SNAPSHOT. Its chunks follow the welcome, unless the hello had the welcome's `payloadId`
//   SNAPSHOT  how many chunks follow this one, the chunk as packing.ts compresses it
//   FRAMES    [WITH_PONG: as PONG], [ANSWERS: a list of answers], [EARLY_INPUTS: as EARLY], then frames
//             to the end: see record-codec.ts
//   EARLY     a list of: player id, doubled and plus 1 if a stamp for lag compensation follows; frame;
//             patch over the neutral input; [the stamp]
//   PONG      the room's time when the oldest unanswered ping arrived, and the ms that it has waited since
//   CLOCK     with a shared clock: how far ahead of the room to run in ms, the input delay in frames
//   ASLEEP    `ctx.timeMs` as it would be now. No frame is coming, so the client may beat and not ping
//   BEAT      answers one: see beat.ts
//   HINT      JSON: all that is outside the simulation. A hint; with the flag LINE, one of the game's
//             messages; with LINE_ANSWER, what became of one that this page sent
//   RECEIPTS  JSON: what became of requests, oldest first. They may come before the welcome, and again
//
//   answer    to the oldest unanswered input: a varint of bits, ms to spare when it arrived (negative:
//             late), [LATE: frames it was moved by], [REJECTED: a bit for each command taken out].
//             With the bit DROPPED, nothing of the input counts
//
// Only pongs and answers differ between the sockets of one stream, and they come before what is shared.
// The room's time is in ms since frame 0, sleeps left out: frame n is committed at n * 1000 / tickRate.

import { type Bytes, malformed, Reader, Writer } from "../base/bytes.ts";
import { type ErrorCode, RollroomError } from "../base/error.ts";
import { fromJson } from "../base/json.ts";
import type { Patch } from "../sim/input/layout.ts";
import type { ViewStamp } from "../sim/input/stamp.ts";
import { BEAT } from "./beat.ts";
import type { ChatAnswer, ChatLine } from "./chat.ts";
import { Moved } from "./closing.ts";
import { readHeader, typeOf } from "./header.ts";
import type { Hint } from "./hint.ts";
import { AheadOfDeploy, isAheadOfDeploy } from "./identity.ts";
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
export const FRAMES = 3;
export const PAYLOAD = 4;
export const EARLY = 5;
export const PONG = 6;
export const HINT = 7;
export const RECEIPTS = 8;
export const CLOCK = 9;
export const ASLEEP = 11;

const AHEAD_OF_DEPLOY = 0x10;
const MOVED = 0x20;
const ANSWERS = 0x10;
const EARLY_INPUTS = 0x20;
const WITH_PONG = 0x40;
const LINE = 0x10;
const LINE_ANSWER = 0x20;
const FLAGS = {
  [ERROR]: AHEAD_OF_DEPLOY | MOVED,
  [FRAMES]: ANSWERS | EARLY_INPUTS | WITH_PONG,
  [HINT]: LINE | LINE_ANSWER,
};

const DROPPED = 1;
const LATE = 2;
const REJECTED = 4;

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
  /** Names the match-start payload, if there is one. */
  readonly payloadId?: string | undefined;
  /** Of the room's level, where the client's must be the same. */
  readonly levelHash?: number | undefined;
  /** Whether a snapshot follows. If not, frames go on from the one that the hello named. */
  readonly snapshot: boolean;
  /**
   * This seat's inputs up to here were applied, except for `dropped`. Later ones must be resent, and
   * are counted on from it.
   */
  readonly settledSeq: number;
  readonly dropped: readonly number[];
  /** Recent inputs that lost commands, whose answers the client may have missed. */
  readonly rejected?: readonly Rejected[] | undefined;
  /** This page's requests up to here have had their frames. Later ones must be resent. */
  readonly lastRequestId?: number | undefined;
  /** With a late window: a player says how far its input goes every this many frames. */
  readonly confirmFrames?: number | undefined;
}

/** What became of an input. */
export interface Answer {
  readonly dropped: boolean;
  /** How long before its frame it arrived. Negative: late. */
  readonly spareMs: number;
  readonly lateFrames: number;
  /** A bit for each of its commands that the game refused or threw on, and was taken out. */
  readonly rejectedMask: number;
}

export interface Rejected {
  readonly seq: number;
  readonly mask: number;
}

/** What became of a request. */
export interface Receipt {
  readonly id: number;
  readonly frame: number;
  /** Set if it was taken out of that frame. */
  readonly error?: { readonly code: ErrorCode; readonly message: string };
}

export interface Early {
  readonly playerId: number;
  readonly frame: number;
  readonly patch: Patch;
  readonly seen?: ViewStamp | undefined;
}

/** What a room with a shared clock sets for a page. */
export interface Timing {
  readonly leadMs: number;
  readonly delayFrames: number;
}

export interface Pong {
  /** The room's time when the ping arrived. */
  readonly timeMs: number;
  /** How long the room has kept it, which is no part of the round trip. */
  readonly heldMs: number;
}

export interface Batch {
  readonly pong: Pong | undefined;
  readonly answers: readonly Answer[];
  readonly early: readonly Early[];
  readonly frames: readonly CommittedFrame[];
}

/** What the hint channel carries: one of these. */
export interface Aside {
  readonly hint?: Hint;
  readonly line?: ChatLine;
  readonly answer?: ChatAnswer;
}

export type ChunkType = typeof SNAPSHOT | typeof PAYLOAD;

export type Downstream =
  | { readonly type: typeof ERROR; readonly error: RollroomError }
  | { readonly type: typeof WELCOME; readonly welcome: Welcome }
  | { readonly type: ChunkType; readonly chunksLeft: number; readonly chunk: Uint8Array }
  | ({ readonly type: typeof FRAMES } & Batch)
  | { readonly type: typeof EARLY; readonly early: readonly Early[] }
  | { readonly type: typeof PONG; readonly pong: Pong }
  | { readonly type: typeof ASLEEP; readonly timeMs: number }
  | ({ readonly type: typeof CLOCK } & Timing)
  | { readonly type: typeof BEAT }
  | { readonly type: typeof RECEIPTS; readonly receipts: readonly Receipt[] }
  | ({ readonly type: typeof HINT } & Aside);

const start = (header: number): Writer => new Writer().u8(header);

const scratch = /* @__PURE__ */ new Writer();

/** For the short messages of every frame, which cost less to write than a buffer does to make. */
function startShort(header: number): Writer {
  scratch.length = 0;
  return scratch.u8(header);
}

export function encodeError(error: RollroomError): Bytes {
  const isMoved = error instanceof Moved;
  const writer = start(ERROR | (isMoved ? MOVED : isAheadOfDeploy(error) ? AHEAD_OF_DEPLOY : 0));
  writer.text(error.code).text(error.message);
  return (isMoved ? writer.text(error.url) : writer).finish();
}

export const encodeWelcome = (welcome: Welcome): Bytes =>
  start(WELCOME).text(JSON.stringify(welcome)).finish();

export const encodeChunk = (
  chunksLeft: number,
  packed: Uint8Array,
  type: ChunkType = SNAPSHOT,
): Bytes => start(type).uint(chunksLeft).blob(packed).finish();

/** A FRAMES message of one frame, which any socket can be sent as it is. */
export const encodeFrame = (frame: CommittedFrame): Bytes =>
  writeFrame(start(FRAMES), frame).finish();

function writeAnswer(writer: Writer, answer: Answer): void {
  const { dropped, spareMs, lateFrames, rejectedMask } = answer;
  writer.uint((dropped ? DROPPED : 0) | (lateFrames && LATE) | (rejectedMask && REJECTED));
  writer.int(Math.round(spareMs));
  if (lateFrames) writer.uint(lateFrames);
  if (rejectedMask) writer.uint(rejectedMask);
}

const writePong = (writer: Writer, { timeMs, heldMs }: Pong): Writer =>
  writer.int(Math.round(timeMs)).uint(Math.round(heldMs));

/**
 * A FRAMES message that holds only frames, with what one socket is owed put before them. `early` is an
 * EARLY message. Nothing in either is encoded again.
 */
export function prefixFrames(
  frames: Bytes,
  answers: readonly Answer[],
  early?: Bytes,
  pong?: Pong,
): Bytes {
  const flags = (answers.length && ANSWERS) | (early ? EARLY_INPUTS : 0) | (pong ? WITH_PONG : 0);
  const head = startShort(FRAMES | flags);
  if (pong) writePong(head, pong);
  if (answers.length) head.uint(answers.length);
  for (const answer of answers) writeAnswer(head, answer);
  if (early) head.raw(early.subarray(1));
  const { length } = head;
  const whole = new Uint8Array(length - 1 + frames.length);
  // First, so that its header is overwritten.
  whole.set(frames, length - 1);
  const bytes = head.reserve(0);
  for (let i = 0; i < length; i++) whole[i] = bytes[i] as number;
  return whole;
}

export function encodeEarly(inputs: readonly Early[]): Bytes {
  const writer = start(EARLY);
  writer.list(inputs, ({ playerId, frame, patch, seen }) => {
    writePatch(writer.uint(2 * playerId + +!!seen).uint(frame), patch);
    if (seen) writeStamp(writer, seen);
  });
  return writer.finish();
}

export const encodePong = (timeMs: number, heldMs = 0): Bytes =>
  writePong(startShort(PONG), { timeMs, heldMs }).finish();

export const encodeClock = ({ leadMs, delayFrames }: Timing): Bytes =>
  startShort(CLOCK).uint(leadMs).uint(delayFrames).finish();

export const encodeAsleep = (timeMs: number): Bytes =>
  startShort(ASLEEP).int(Math.round(timeMs)).finish();

export const encodeHint = (hint: Hint): Bytes => start(HINT).text(JSON.stringify(hint)).finish();

export const encodeReceipts = (receipts: readonly Receipt[]): Bytes =>
  start(RECEIPTS).text(JSON.stringify(receipts)).finish();

export const encodeChatLine = (line: ChatLine): Bytes =>
  start(HINT | LINE)
    .text(JSON.stringify(line))
    .finish();

export const encodeChatAnswer = (answer: ChatAnswer): Bytes =>
  start(HINT | LINE_ANSWER)
    .text(JSON.stringify(answer))
    .finish();

/** A queue's socket has this message too. */
export function readError(reader: Reader, header: number): RollroomError {
  const Kind = header & AHEAD_OF_DEPLOY ? AheadOfDeploy : RollroomError;
  const error = new Kind(reader.text() as ErrorCode, reader.text());
  return header & MOVED ? new Moved(reader.text()) : error;
}

function readAnswer(reader: Reader): Answer {
  const bits = reader.uint();
  if (bits >= 2 * REJECTED) malformed("an unknown answer");
  return {
    dropped: !!(bits & DROPPED),
    spareMs: reader.int(),
    lateFrames: bits & LATE && reader.uint(),
    rejectedMask: bits & REJECTED && reader.uint(),
  };
}

const readPong = (reader: Reader): Pong => ({ timeMs: reader.int(), heldMs: reader.uint() });

const readEarly = (reader: Reader): Early[] =>
  reader.list(() => {
    const [id, frame, patch] = [reader.uint(), reader.uint(), readPatch(reader)];
    return {
      playerId: Math.floor(id / 2),
      frame,
      patch,
      seen: id % 2 ? readStamp(reader) : undefined,
    };
  });

function read(reader: Reader): Downstream {
  const header = readHeader(reader, FLAGS);
  const type = typeOf(header);
  switch (type) {
    case ERROR:
      return { type, error: readError(reader, header) };
    case WELCOME:
      return { type, welcome: fromJson(reader.text()) as Welcome };
    case SNAPSHOT:
    case PAYLOAD:
      return { type, chunksLeft: reader.uint(), chunk: reader.blob() };
    case FRAMES: {
      const pong = header & WITH_PONG ? readPong(reader) : undefined;
      const answers = header & ANSWERS ? reader.list(() => readAnswer(reader)) : [];
      const early = header & EARLY_INPUTS ? readEarly(reader) : [];
      const frames: CommittedFrame[] = [];
      while (reader.left) frames.push(readFrame(reader));
      return { type, pong, answers, early, frames };
    }
    case EARLY:
      return { type, early: readEarly(reader) };
    case PONG:
      return { type, pong: readPong(reader) };
    case ASLEEP:
      return { type, timeMs: reader.int() };
    case CLOCK:
      return { type, leadMs: reader.uint(), delayFrames: reader.uint() };
    case BEAT:
      return { type };
    case RECEIPTS:
      return { type, receipts: fromJson(reader.text()) as Receipt[] };
    case HINT: {
      const kind = header & LINE ? "line" : header & LINE_ANSWER ? "answer" : "hint";
      return { type, [kind]: fromJson(reader.text()) };
    }
    default:
      return malformed("an unknown message");
  }
}

/** @throws `bad_message`, and nothing else, whatever `bytes` holds. */
export function decodeDownstream(bytes: Uint8Array): Downstream {
  const reader = new Reader(bytes);
  const message = read(reader);
  reader.end();
  return message;
}

/** The frames in a message of any type. */
export function decodeFrames(bytes: Uint8Array): readonly CommittedFrame[] {
  const message = decodeDownstream(bytes);
  return message.type === FRAMES ? message.frames : [];
}
