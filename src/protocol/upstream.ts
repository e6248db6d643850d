// Client to room: one message to a WebSocket message. A header (header.ts), then:
//
//   HELLO      protocol version, JSON
//   INPUT      progress, [SEEN: a stamp for lag compensation], patch over the neutral input, and any
//              commands to the end. With the flag REQUESTS each is followed by 0 or, if it is a
//              request, by its id and that of the page's oldest unanswered request
//   CONFIRM    progress. The player has no more input up to its frame; an INPUT says the same of its own
//   PING       the newest frame received. It is the heartbeat of a client with nothing else to say
//   REPAIR     the frame whose hash differed; asks for a snapshot
//   SNAPSHOT_REQUEST  asks for a snapshot though no hash differed, as a relay does to keep a recent one
//   DIAGNOSIS  JSON: what the repair showed
//   LINK       with a shared clock: the ms that an input needs to reach the room, the round trip in ms,
//              the input delay in frames
//   VISIBILITY the page is being shown or, with the flag HIDDEN, is not
//   LEAVE
//   CHAT       one of the game's messages: its number, its name, JSON, its age in ms
//   BEAT       see beat.ts
//
//   progress   its frame minus that of the socket's last progress, or minus 0
//              its frame minus the newest frame received
//              With the flag PINGS, the message is also a ping
//
// Numbers are varints, and differences are zigzagged. Inputs and pings carry no numbers: the socket
// keeps their order, so both ends count.

import { type Bytes, malformed, Reader, Writer } from "../base/bytes.ts";
import { fromJson } from "../base/json.ts";
import { aBoolean, anInteger, aText, checkFields, optional, type Rule } from "../base/validate.ts";
import type { Patch } from "../sim/input/layout.ts";
import type { SentCommand } from "../sim/input/queue.ts";
import type { ViewStamp } from "../sim/input/stamp.ts";
import { MAX_COMMAND_BYTES, MAX_PLAYER_DATA_BYTES } from "../sim/limits.ts";
import { BEAT } from "./beat.ts";
import type { ChatPosition, ChatPost } from "./chat.ts";
import { PROTOCOL_VERSION, readHeader, readVersion, typeOf } from "./header.ts";
import type { Identity } from "./identity.ts";
import {
  MAX_COMMANDS_PER_FRAME,
  MAX_DIFFERENCES,
  MAX_MESSAGE_BYTES,
  MAX_TOKEN_LENGTH,
} from "./limits.ts";
import {
  readCommand,
  readPatch,
  readStamp,
  writeCommand,
  writePatch,
  writeStamp,
} from "./record-codec.ts";

export const HELLO = 0;
export const INPUT = 1;
export const PING = 2;
export const REPAIR = 3;
export const LEAVE = 4;
export const CONFIRM = 5;
export const DIAGNOSIS = 6;
export const SNAPSHOT_REQUEST = 7;
export const VISIBILITY = 8;
export const CHAT = 9;
export const LINK = 11;

const PINGS = 0x10;
const SEEN = 0x20;
const REQUESTS = 0x40;
const HIDDEN = 0x10;
const FLAGS = { [INPUT]: PINGS | SEEN | REQUESTS, [CONFIRM]: PINGS, [VISIBILITY]: HIDDEN };

export interface Hello extends Identity {
  readonly role: "player" | "spectator";
  /** The key to a seat. The client makes it up, so a lost welcome cannot cost a second seat. */
  readonly secret: string;
  /** Tells a reloaded page from the one before it, which had the same secret. */
  readonly instance: string;
  /** If an earlier page has a seat under this secret, that seat is given up and not resumed. */
  readonly newSeat?: boolean | undefined;
  /** If the player has no seat, they get `seat_expired` and not a new one. */
  readonly noNewSeat?: boolean | undefined;
  /** A room that does not exist is not made for this hello. */
  readonly noCreate?: boolean | undefined;
  /** The room of this server that the page has just left, whose calls to the backend come first. */
  readonly leftRoomId?: string | undefined;
  /** This spectator is a relay, and passes the stream on to spectators of its own. */
  readonly relays?: boolean | undefined;
  /** The page is not being shown. */
  readonly hidden?: boolean | undefined;
  /** Of the payload that the client holds. */
  readonly payloadId?: string | undefined;
  /** Of the last of the game's messages that the client was sent. */
  readonly heard?: ChatPosition | undefined;
  /** Counts this instance's sockets, so that a hello which was overtaken can be told. */
  readonly attempt: number;
  /** This instance was welcomed before: it wants its seat back, not a new one. */
  readonly returning: boolean;
  /** The player's data, as JSON. */
  readonly json: string;
  readonly token?: string | undefined;
  /** The last frame that the client holds, if records from there on would do; else epoch 0. */
  readonly epoch: number;
  readonly frame: number;
}

export interface InputMessage {
  readonly frame: number;
  readonly patch: Patch;
  readonly commands: readonly SentCommand[];
  readonly seen?: ViewStamp | undefined;
}

/** What a client tells of its side of the link, in a ping, an input or a confirmation. */
export interface Acknowledgement {
  readonly receivedFrame: number;
  /** It asks for a PONG. */
  readonly pings: boolean;
}

export interface Progress extends Acknowledgement {
  readonly frame: number;
}

/** What a page has measured of its link, by the room's own times of arrival. */
export interface LinkReport {
  /** How long before its frame an input must leave, to be on time. */
  readonly needMs: number;
  readonly rttMs: number;
  /** What the page was last told, for a room that has restarted since. */
  readonly delayFrames: number;
}

export interface Diagnosis {
  readonly frame: number;
  readonly comparedFrame: number | null;
  readonly differences: readonly { path: string; room: string; client: string }[];
}

export type Upstream =
  | { readonly type: typeof HELLO; readonly hello: Hello }
  | ({ readonly type: typeof INPUT } & InputMessage & Progress)
  | ({ readonly type: typeof CONFIRM } & Progress)
  | ({ readonly type: typeof PING } & Acknowledgement)
  | { readonly type: typeof REPAIR; readonly frame: number }
  | ({ readonly type: typeof DIAGNOSIS } & Diagnosis)
  | ({ readonly type: typeof LINK } & LinkReport)
  | { readonly type: typeof VISIBILITY; readonly hidden: boolean }
  | ({ readonly type: typeof CHAT } & ChatPost)
  | { readonly type: typeof LEAVE | typeof SNAPSHOT_REQUEST | typeof BEAT };

const start = (header: number): Writer => new Writer().u8(header);

const startProgress = (header: number, progress: Progress, lastFrame: number): Writer =>
  start(header | (progress.pings ? PINGS : 0))
    .int(progress.frame - lastFrame)
    .int(progress.frame - progress.receivedFrame);

export const encodeHello = (hello: Hello): Bytes =>
  start(HELLO).uint(PROTOCOL_VERSION).text(JSON.stringify(hello)).finish();

/** `lastFrame` is that of the socket's last input or confirmation, or 0. */
export function encodeInput(input: InputMessage & Progress, lastFrame: number): Bytes {
  const { patch, commands, seen } = input;
  const hasRequests = commands.some(({ request }) => request);
  const header = INPUT | (seen ? SEEN : 0) | (hasRequests ? REQUESTS : 0);
  const writer = startProgress(header, input, lastFrame);
  if (seen) writeStamp(writer, seen);
  writePatch(writer, patch);
  for (const command of commands) {
    writeCommand(writer, command);
    if (command.request) writer.uint(command.request.id).uint(command.request.oldestId);
    else if (hasRequests) writer.uint(0);
  }
  return writer.finish();
}

export const encodeConfirm = (progress: Progress, lastFrame: number): Bytes =>
  startProgress(CONFIRM, progress, lastFrame).finish();

export const encodePing = (receivedFrame: number): Bytes =>
  start(PING).uint(receivedFrame).finish();

export const encodeRepair = (frame: number): Bytes => start(REPAIR).uint(frame).finish();

export const encodeSnapshotRequest = (): Bytes => start(SNAPSHOT_REQUEST).finish();

export const encodeDiagnosis = (diagnosis: Diagnosis): Bytes =>
  start(DIAGNOSIS).text(JSON.stringify(diagnosis)).finish();

export const encodeChat = ({ seq, name, json, ageMs = 0 }: ChatPost): Bytes =>
  start(CHAT).uint(seq).text(name).text(json).uint(ageMs).finish();

export const encodeLink = ({ needMs, rttMs, delayFrames }: LinkReport): Bytes =>
  start(LINK).uint(needMs).uint(rttMs).uint(delayFrames).finish();

export const encodeVisibility = (hidden: boolean): Bytes =>
  start(VISIBILITY | (hidden ? HIDDEN : 0)).finish();

export const encodeLeave = (): Bytes => start(LEAVE).finish();

const isFrame = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;

function readHello(reader: Reader): Hello {
  readVersion(reader);
  const oneOf = (...choices: unknown[]): Rule => [
    choices.join(" or "),
    (value) => choices.includes(value),
  ];
  const hello = fromJson(reader.text());
  checkFields("bad_message", "hello", hello, {
    simulation: anInteger(0),
    name: aText(1, 256),
    version: anInteger(0),
    fingerprint: aText(0, 64),
    role: oneOf("player", "spectator"),
    secret: aText(16, 128),
    instance: aText(1, 128),
    newSeat: optional(aBoolean),
    noNewSeat: optional(aBoolean),
    noCreate: optional(aBoolean),
    leftRoomId: optional(aText(1, 256)),
    relays: optional(aBoolean),
    hidden: optional(aBoolean),
    payloadId: optional(aText(1, 64)),
    heard: optional([
      "a position",
      (it) => [Object(it).series, Object(it).index].every(Number.isFinite),
    ]),
    attempt: anInteger(0),
    returning: aBoolean,
    json: aText(0, MAX_PLAYER_DATA_BYTES),
    token: optional(aText(0, MAX_TOKEN_LENGTH)),
    epoch: anInteger(0),
    frame: anInteger(0),
  });
  // Here, since a relay opens the stream that all its spectators share with one of their hellos.
  fromJson((hello as Hello).json);
  return hello as Hello;
}

function readProgress(reader: Reader, header: number, lastFrame: number): Progress {
  const frame = lastFrame + reader.int();
  const receivedFrame = frame - reader.int();
  if (!(isFrame(frame) && isFrame(receivedFrame))) malformed("a frame out of range");
  return { frame, receivedFrame, pings: !!(header & PINGS) };
}

function readInput(reader: Reader, header: number, lastFrame: number): Upstream {
  const { frame, receivedFrame, pings } = readProgress(reader, header, lastFrame);
  const seen = header & SEEN ? readStamp(reader) : undefined;
  const patch = readPatch(reader);
  const commands: SentCommand[] = [];
  while (reader.left) {
    const command = readCommand(reader);
    if (command.json.length > MAX_COMMAND_BYTES) malformed("a command is too long");
    const id = header & REQUESTS && reader.uint();
    const sent = id ? { ...command, request: { id, oldestId: reader.uint() } } : command;
    if (commands.push(sent) > MAX_COMMANDS_PER_FRAME) malformed("too many commands");
  }
  return { type: INPUT, frame, receivedFrame, pings, seen, patch, commands };
}

/** A diagnosis goes into the server's log, so only so much of it is kept, and only as text. */
function readDiagnosis(reader: Reader): Diagnosis {
  const { frame, comparedFrame, differences } = Object(fromJson(reader.text()));
  if (![frame, comparedFrame].every(Number.isSafeInteger) || !Array.isArray(differences)) {
    malformed("a bad diagnosis");
  }
  const text = (value: unknown): string => (typeof value === "string" ? value.slice(0, 200) : "");
  return {
    frame,
    comparedFrame,
    differences: differences.slice(0, MAX_DIFFERENCES).map((difference: unknown) => {
      const { path, room, client } = Object(difference);
      return { path: text(path), room: text(room), client: text(client) };
    }),
  };
}

function read(reader: Reader, lastFrame: number): Upstream {
  const header = readHeader(reader, FLAGS);
  const type = typeOf(header);
  switch (type) {
    case HELLO:
      return { type, hello: readHello(reader) };
    case INPUT:
      return readInput(reader, header, lastFrame);
    case CONFIRM:
      return { type, ...readProgress(reader, header, lastFrame) };
    case PING:
      return { type, receivedFrame: reader.uint(), pings: true };
    case REPAIR:
      return { type, frame: reader.uint() };
    case DIAGNOSIS:
      return { type, ...readDiagnosis(reader) };
    case CHAT:
      return {
        type,
        seq: reader.uint(),
        name: reader.text(),
        json: reader.text(),
        ageMs: reader.uint(),
      };
    case LINK:
      return { type, needMs: reader.uint(), rttMs: reader.uint(), delayFrames: reader.uint() };
    case VISIBILITY:
      return { type, hidden: !!(header & HIDDEN) };
    case SNAPSHOT_REQUEST:
    case LEAVE:
    case BEAT:
      return { type };
    default:
      return malformed("an unknown message");
  }
}

/**
 * `lastFrame` is that of the socket's last input or confirmation, or 0.
 *
 * @throws `bad_message` or `protocol_mismatch`, and nothing else, whatever `data` holds.
 */
export function decodeUpstream(data: Uint8Array | string, lastFrame: number): Upstream {
  if (typeof data === "string") return malformed("Rollroom's messages are binary, not text");
  if (data.length > MAX_MESSAGE_BYTES) malformed(`a message is over ${MAX_MESSAGE_BYTES} bytes`);
  const reader = new Reader(data);
  const message = read(reader, lastFrame);
  reader.end();
  return message;
}
