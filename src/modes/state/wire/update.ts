// State mode's stream. Its frames have empty records and only count time; now and then one
// has an `update` section, in which frames are given as how far they are before that one:
//
//   horizon  varint    the newest committed frame
//   flags    a byte    RESULT: JSON follows. SLEPT: then the ms slept in all. ASLEEP: the game asks to
//                      sleep, and its deadline may be a secret
//   own      0, or 1 + presence, the last input that the newest delta includes, the held values
//   deltas   list of   frame, effects (list of frame, index, data), byte count and delta
//
// A delta replaces every one of its frame or later, which makes it a correction, and its changes are
// from the newest one that is left.
//
// A snapshot is the stream's frame; 0, or 1 and the player's id, slot and data; then such a section.

import { type Bytes, Reader, Writer } from "../../../base/bytes.ts";
import { readJoin, writeJoin } from "../../../protocol/snapshot.ts";
import type { Values } from "../../../sim/input/layout.ts";
import type { Join } from "../../../sim/roster.ts";
import type { SleepState } from "../../../sim/sleep.ts";
import type { DataCodec } from "../../../sim/state/store.ts";

const RESULT = 1;
const SLEPT = 2;
const ASLEEP = 4;

export interface VisibleEffect<Data = unknown> {
  readonly frame: number;
  /** Its place among the effects that the game declares. */
  readonly index: number;
  /** In the room it is bytes already, which all who get the effect share. */
  readonly data: Data;
}

/** What one viewer sees of one frame, with the effects since the delta before it. */
export interface StateDelta<Data = unknown> {
  readonly frame: number;
  readonly effects: readonly VisibleEffect<Data>[];
  readonly delta: Uint8Array;
}

/** The player's own input as the newest delta has it, for the prediction to go on from. */
export interface OwnInput {
  /** See `presenceOf`. */
  readonly presence: number;
  readonly seq: number;
  readonly values: Values;
}

export interface StateUpdate<Data = unknown> {
  readonly horizon: number;
  readonly result: string | null;
  /** As of the newest delta. */
  readonly sleep: SleepState | undefined;
  readonly own: OwnInput | undefined;
  readonly deltas: readonly StateDelta<Data>[];
}

export interface StateSnapshot<Data = unknown> {
  readonly frame: number;
  readonly player: Join | undefined;
  readonly update: StateUpdate<Data>;
}

export function writeUpdate(writer: Writer, at: number, update: StateUpdate<Uint8Array>): Writer {
  const { horizon, result, sleep, own, deltas } = update;
  writer.uint(at - horizon);
  writer.u8((result === null ? 0 : RESULT) | (sleep ? SLEPT : 0) | (sleep?.untilMs ? ASLEEP : 0));
  if (result !== null) writer.text(result);
  if (sleep) writer.uint(sleep.sleptMs);
  writer.u8(own ? 1 + own.presence : 0);
  if (own) writer.uint(own.seq).list(own.values, (value) => writer.int(value));
  writer.list(deltas, ({ frame, effects, delta }) => {
    writer.uint(at - frame);
    writer.list(effects, (effect) =>
      writer
        .uint(at - effect.frame)
        .uint(effect.index)
        .raw(effect.data),
    );
    writer.blob(delta);
  });
  return writer;
}

function readHead(reader: Reader, at: number): Pick<StateUpdate, "horizon" | "result" | "sleep"> {
  const horizon = at - reader.uint();
  const flags = reader.u8();
  const result = flags & RESULT ? reader.text() : null;
  const untilMs = flags & ASLEEP ? Infinity : undefined;
  const sleep = flags & SLEPT ? { sleptMs: reader.uint(), untilMs } : undefined;
  return { horizon, result, sleep };
}

/** How long the match has slept in all, for a client that reads no more of an update. */
export const sleptMsIn = (update: Uint8Array): number =>
  readHead(new Reader(update), 0).sleep?.sleptMs ?? 0;

function read(reader: Reader, at: number, codec: DataCodec): StateUpdate {
  const frame = (): number => at - reader.uint();
  const { horizon, result, sleep } = readHead(reader, at);
  const link = reader.u8();
  const own = link
    ? { presence: link - 1, seq: reader.uint(), values: reader.list(() => reader.int()) }
    : undefined;
  const deltas = reader.list(() => ({
    frame: frame(),
    effects: reader.list(() => ({
      frame: frame(),
      index: reader.uint(),
      data: codec.read(reader),
    })),
    delta: reader.blob(),
  }));
  reader.end();
  return { horizon, result, sleep, own, deltas };
}

export const decodeUpdate = (at: number, bytes: Uint8Array, codec: DataCodec): StateUpdate =>
  read(new Reader(bytes), at, codec);

export function encodeStateSnapshot({ frame, player, update }: StateSnapshot<Uint8Array>): Bytes {
  const writer = new Writer().uint(frame).u8(+!!player);
  if (player) writeJoin(writer, player);
  return writeUpdate(writer, frame, update).finish();
}

export function decodeStateSnapshot(bytes: Uint8Array, codec: DataCodec): StateSnapshot {
  const reader = new Reader(bytes);
  const frame = reader.uint();
  const player = reader.u8() ? readJoin(reader) : undefined;
  return { frame, player, update: read(reader, frame, codec) };
}
