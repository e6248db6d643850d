// Client to room: one message to a WebSocket message. A type byte, then:
//
//   HELLO      protocol version, JSON
//   INPUT      sequence number, frame, patch over the neutral input, and any commands to the end
//   STAMPED_INPUT  a stamp for lag compensation, then the same
//   PING       the client's time in ms, the newest frame that it has received
//   REPAIR     the frame whose hash differed; asks for a snapshot
//   SNAPSHOT_REQUEST  asks for a snapshot with nothing wrong, as a relay does to keep a recent one.
//              It shares REPAIR's type byte, followed by 0: frame 0 has no hash that could differ
//   LEAVE
//   CONFIRM    a frame up to which the player has no more input; an INPUT says the same of its own
//   DIAGNOSIS  JSON: what the repair showed
//
// Numbers are varints. HELLO's first two fields never change, so any room can tell any client
// that their protocols differ.

import { type Bytes, malformed, Reader, Writer } from "../base/bytes.ts";
import { fail } from "../base/error.ts";
import { fromJson } from "../base/json.ts";
import { aBoolean, anInteger, checkFields, optional, type Rule } from "../base/validate.ts";
import type { Patch } from "../sim/input/layout.ts";
import type { ViewStamp } from "../sim/input/stamp.ts";
import { MAX_COMMAND_BYTES, MAX_PLAYER_DATA_BYTES } from "../sim/limits.ts";
import type { Command } from "../sim/record.ts";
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

const PROTOCOL_VERSION = 1;

export const HELLO = 0;
export const INPUT = 1;
export const PING = 2;
export const REPAIR = 3;
export const LEAVE = 4;
export const CONFIRM = 5;
export const DIAGNOSIS = 6;
const STAMPED_INPUT = 7;
export const SNAPSHOT_REQUEST = "snapshot request";

export interface Hello extends Identity {
  readonly role: "player" | "spectator";
  /** Rooms ignore it, since the fingerprint covers the mode. Those of 0.1.0 demand it. */
  readonly mode: string;
  /** The key to a seat. The client makes it up, so a lost welcome cannot cost a second seat. */
  readonly secret: string;
  /** Tells a reloaded page from the one before it, which had the same secret. */
  readonly instance: string;
  /** If an earlier page has a seat under this secret, that seat is given up and not resumed. */
  readonly newSeat?: boolean | undefined;
  /** A room that does not exist is not made for this hello. */
  readonly noCreate?: boolean | undefined;
  /** The client knows the message REJECTED, which one of 0.1.0 does not. */
  readonly rejections?: boolean;
  /** Of the large payload that the client holds; "" for none. A client of 0.1.0 leaves it out. */
  readonly payloadId?: string | undefined;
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
  readonly seq: number;
  readonly frame: number;
  readonly patch: Patch;
  readonly commands: readonly Command[];
  readonly seen?: ViewStamp | undefined;
}

export interface Diagnosis {
  readonly frame: number;
  readonly comparedFrame: number | null;
  readonly differences: readonly { path: string; room: string; client: string }[];
}

export type Upstream =
  | { readonly type: typeof HELLO; readonly hello: Hello }
  | ({ readonly type: typeof INPUT } & InputMessage)
  | { readonly type: typeof PING; readonly sentMs: number; readonly frame: number }
  | { readonly type: typeof REPAIR | typeof CONFIRM; readonly frame: number }
  | ({ readonly type: typeof DIAGNOSIS } & Diagnosis)
  | { readonly type: typeof LEAVE | typeof SNAPSHOT_REQUEST };

const start = (type: number): Writer => new Writer().u8(type);

/**
 * Rooms and relays of 0.1.0 refuse a hello with a field that they do not know. So later flags travel
 * as words after the instance, which those only compare.
 */
export function encodeHello({ newSeat, noCreate, rejections, payloadId, ...hello }: Hello): Bytes {
  const words = [
    hello.instance,
    newSeat && "newSeat",
    noCreate && "noCreate",
    rejections && "rejections",
    payloadId !== undefined && `payload=${payloadId}`,
  ];
  const instance = words.filter(Boolean).join(" ");
  return start(HELLO)
    .uint(PROTOCOL_VERSION)
    .text(JSON.stringify({ ...hello, instance }))
    .finish();
}

export function encodeInput({ seq, frame, patch, commands, seen }: InputMessage): Bytes {
  const writer = seen ? writeStamp(start(STAMPED_INPUT), seen) : start(INPUT);
  writePatch(writer.uint(seq).uint(frame), patch);
  for (const command of commands) writeCommand(writer, command);
  return writer.finish();
}

export const encodePing = (sentMs: number, frame: number): Bytes =>
  start(PING).uint(sentMs).uint(frame).finish();

export const encodeRepair = (frame: number): Bytes => start(REPAIR).uint(frame).finish();

export const encodeSnapshotRequest = (): Bytes => start(REPAIR).uint(0).finish();

export const encodeConfirm = (frame: number): Bytes => start(CONFIRM).uint(frame).finish();

export const encodeDiagnosis = (diagnosis: Diagnosis): Bytes =>
  start(DIAGNOSIS).text(JSON.stringify(diagnosis)).finish();

export const encodeLeave = (): Bytes => start(LEAVE).finish();

function readHello(reader: Reader): Hello {
  const protocol = reader.uint();
  if (protocol !== PROTOCOL_VERSION) {
    fail(
      "protocol_mismatch",
      `The page speaks protocol ${protocol} and the server ${PROTOCOL_VERSION}. Reload the page, or build both with one release of Rollroom.`,
    );
  }
  const text = (min: number, max: number): Rule => [
    `a string of ${min} to ${max} characters`,
    (value) => typeof value === "string" && value.length >= min && value.length <= max,
  ];
  const oneOf = (...choices: unknown[]): Rule => [
    choices.join(" or "),
    (value) => choices.includes(value),
  ];
  const hello = fromJson(reader.text());
  checkFields("bad_message", "hello", hello, {
    simulation: anInteger(0),
    name: text(1, 256),
    version: anInteger(0),
    fingerprint: text(0, 64),
    role: oneOf("player", "spectator"),
    // A relay writes a hello out again, which a deeply nested value would not survive.
    mode: optional(text(0, 64)),
    secret: text(16, 128),
    instance: text(1, 128),
    attempt: anInteger(0),
    returning: aBoolean,
    json: text(0, MAX_PLAYER_DATA_BYTES),
    token: optional(text(0, MAX_TOKEN_LENGTH)),
    epoch: anInteger(0),
    frame: anInteger(0),
  });
  // Here, since a relay opens the stream that all its spectators share with one of their hellos.
  fromJson((hello as Hello).json);
  const [instance = "", ...flags] = (hello as Hello).instance.split(" ");
  const set = ["newSeat", "noCreate", "rejections"].filter((flag) => flags.includes(flag));
  // A relay of 0.1.0 cannot read a payload's chunks, and passes on the words of a spectator who can.
  // It shows itself by its secret, which is a UUID.
  const word = !(hello as Hello).secret.includes("-") && flags.find((it) => /^payload=/.test(it));
  return {
    ...(hello as Hello),
    instance,
    ...Object.fromEntries(set.map((flag) => [flag, true])),
    ...(word && { payloadId: word.slice("payload=".length) }),
  };
}

function readInput(reader: Reader): { type: typeof INPUT } & InputMessage {
  const seq = reader.uint();
  const frame = reader.uint();
  const patch = readPatch(reader);
  const commands: Command[] = [];
  while (reader.left) {
    const command = readCommand(reader);
    if (command.json.length > MAX_COMMAND_BYTES) malformed("a command is too long");
    if (commands.push(command) > MAX_COMMANDS_PER_FRAME) malformed("too many commands");
  }
  return { type: INPUT, seq, frame, patch, commands };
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

function read(reader: Reader): Upstream {
  const type = reader.u8();
  if (type === HELLO) return { type, hello: readHello(reader) };
  if (type === INPUT) return readInput(reader);
  if (type === STAMPED_INPUT) return { seen: readStamp(reader), ...readInput(reader) };
  if (type === PING) return { type, sentMs: reader.uint(), frame: reader.uint() };
  if (type === CONFIRM) return { type, frame: reader.uint() };
  if (type === REPAIR) {
    const frame = reader.uint();
    return frame ? { type, frame } : { type: SNAPSHOT_REQUEST };
  }
  if (type === DIAGNOSIS) return { type, ...readDiagnosis(reader) };
  return type === LEAVE ? { type } : malformed("an unknown message");
}

/** @throws `bad_message` or `protocol_mismatch`, and nothing else, whatever `data` holds. */
export function decodeUpstream(data: Uint8Array | string): Upstream {
  if (typeof data === "string") return malformed("Rollroom's messages are binary, not text");
  if (data.length > MAX_MESSAGE_BYTES) malformed(`a message is over ${MAX_MESSAGE_BYTES} bytes`);
  const reader = new Reader(data);
  const message = read(reader);
  reader.end();
  return message;
}
