// A committed frame. It carries no number: frames follow a snapshot, and each other, in order.
//
//   sections  varint    a bit for each part that follows, lowest first; higher bits are reserved
//   hash      4 bytes   of the simulation after this frame
//   inputs    list of   slot, patch
//   commands  list of   slot, index, JSON
//   links     list of   slot
//   joins     list of   a join, as in snapshot.ts
//   leaves    list of   slot
//   events    list of   index, JSON
//   update    bytes     a mode's own data, in place of all others: see modes/state/wire/update.ts
//   seen      list of   slot, stamp
//   slept     varint    ms
//   hides     list of   slot
//
//   stamp     list of   zigzag varints: see sim/input/stamp.ts
//   patch     varint    a bit for each field that follows, then a zigzag varint for each
//
// Nothing here needs the game, so a relay can follow a stream without one.

import { malformed, type Reader, type Writer } from "../base/bytes.ts";
import type { Patch } from "../sim/input/layout.ts";
import type { ViewStamp } from "../sim/input/stamp.ts";
import type { Command, FrameRecord } from "../sim/record.ts";
import { readJoin, writeJoin } from "./snapshot.ts";

export interface CommittedFrame {
  readonly record: FrameRecord;
  /** Null on the frames that the room does not hash. */
  readonly hash: number | null;
  readonly update?: Uint8Array | undefined;
}

const HASH = 1;
const INPUTS = 2;
const COMMANDS = 4;
const LINKS = 8;
const JOINS = 16;
const LEAVES = 32;
const EVENTS = 64;
const UPDATE = 128;
const SEEN = 256;
const SLEPT = 512;
const HIDES = 1024;

export function writePatch(writer: Writer, patch: Patch): void {
  writer.uint(patch.reduceRight<number>((mask, value) => 2 * mask + +(value !== undefined), 0));
  for (const value of patch) if (value !== undefined) writer.int(value);
}

export function readPatch(reader: Reader): Patch {
  const patch: (number | undefined)[] = [];
  for (let mask = reader.uint(); mask; mask = Math.floor(mask / 2)) {
    patch.push(mask % 2 ? reader.int() : undefined);
  }
  return patch;
}

export const writeStamp = (writer: Writer, stamp: ViewStamp): Writer =>
  writer.list(stamp, (value) => writer.int(value));

export const readStamp = (reader: Reader): ViewStamp => reader.list(() => reader.int());

export const writeCommand = (writer: Writer, { index, json }: Command): Writer =>
  writer.uint(index).text(json);

export const readCommand = (reader: Reader): Command => ({
  index: reader.uint(),
  json: reader.text(),
});

export function writeFrame(writer: Writer, { record, hash, update }: CommittedFrame): Writer {
  const { inputs, commands, links, joins, leaves, events, seen, sleptMs, hides } = record;
  writer.uint(
    (hash === null ? 0 : HASH) |
      (inputs.length && INPUTS) |
      (commands.length && COMMANDS) |
      (links.length && LINKS) |
      (joins.length && JOINS) |
      (leaves.length && LEAVES) |
      (events.length && EVENTS) |
      (update ? UPDATE : 0) |
      (seen?.length ? SEEN : 0) |
      (sleptMs ? SLEPT : 0) |
      (hides ? HIDES : 0),
  );
  if (hash !== null) writer.u32(hash);
  if (inputs.length) writer.list(inputs, ({ slot, patch }) => writePatch(writer.u8(slot), patch));
  if (commands.length)
    writer.list(commands, (command) => writeCommand(writer.u8(command.slot), command));
  if (links.length) writer.list(links, (slot) => writer.u8(slot));
  if (joins.length) writer.list(joins, (join) => writeJoin(writer, join));
  if (leaves.length) writer.list(leaves, (slot) => writer.u8(slot));
  if (events.length) writer.list(events, (event) => writeCommand(writer, event));
  if (update) writer.blob(update);
  if (seen?.length) writer.list(seen, ({ slot, stamp }) => writeStamp(writer.u8(slot), stamp));
  if (sleptMs) writer.uint(sleptMs);
  if (hides) writer.list(hides, (slot) => writer.u8(slot));
  return writer;
}

export function readFrame(reader: Reader): CommittedFrame {
  const sections = reader.uint();
  if (sections >= 2 * HIDES) malformed("an unknown section");
  const section = <T>(bit: number, read: () => T): T[] => (sections & bit ? reader.list(read) : []);
  const frame: CommittedFrame = {
    hash: sections & HASH ? reader.u32() : null,
    record: {
      inputs: section(INPUTS, () => ({ slot: reader.u8(), patch: readPatch(reader) })),
      commands: section(COMMANDS, () => ({ slot: reader.u8(), ...readCommand(reader) })),
      links: section(LINKS, () => reader.u8()),
      joins: section(JOINS, () => readJoin(reader)),
      leaves: section(LEAVES, () => reader.u8()),
      events: section(EVENTS, () => readCommand(reader)),
    },
    update: sections & UPDATE ? reader.blob() : undefined,
  };
  if (sections & SEEN) {
    frame.record.seen = reader.list(() => ({ slot: reader.u8(), stamp: readStamp(reader) }));
  }
  if (sections & SLEPT) frame.record.sleptMs = reader.uint();
  if (sections & HIDES) frame.record.hides = reader.list(() => reader.u8());
  return frame;
}
