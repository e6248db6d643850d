// A committed frame as rooms and replays store it. A change here needs a new storage format, a new
// replay format and a migration. A frame carries no number: it follows a snapshot or another frame.
//
//   sections  varint    a bit for each part that follows, lowest first; bit 7 is unused
//   hash      4 bytes   of the simulation after this frame
//   inputs    list of   slot, a varint with a bit for each field that follows, a zigzag varint for each
//   commands  list of   slot, index, JSON
//   links     list of   slot
//   joins     list of   a join, as in protocol/snapshot.ts
//   leaves    list of   slot
//   events    list of   index, JSON
//   seen      list of   slot, a list of zigzag varints: see sim/input/stamp.ts
//   slept     varint    ms
//   hides     list of   slot
import { malformed, Reader, type Writer } from "../base/bytes.ts";
import { readJoin, writeJoin } from "../protocol/snapshot.ts";
import type { Patch } from "../sim/input/layout.ts";
import type { FrameRecord } from "../sim/record.ts";

export interface StoredFrame {
  readonly record: FrameRecord;
  /** Null on the frames that the room does not hash. */
  readonly hash: number | null;
}

const HASH = 1;
const INPUTS = 2;
const COMMANDS = 4;
const LINKS = 8;
const JOINS = 16;
const LEAVES = 32;
const EVENTS = 64;
const UNUSED = 128;
const SEEN = 256;
const SLEPT = 512;
const HIDES = 1024;

export function writeStoredFrame(out: Writer, { record, hash }: StoredFrame): Writer {
  const { inputs, commands, links, joins, leaves, events, seen, sleptMs, hides } = record;
  out.uint(
    (hash === null ? 0 : HASH) +
      (inputs.length && INPUTS) +
      (commands.length && COMMANDS) +
      (links.length && LINKS) +
      (joins.length && JOINS) +
      (leaves.length && LEAVES) +
      (events.length && EVENTS) +
      (seen?.length ? SEEN : 0) +
      (sleptMs ? SLEPT : 0) +
      (hides ? HIDES : 0),
  );
  if (hash !== null) out.u32(hash);
  if (inputs.length) out.uint(inputs.length);
  for (const { slot, patch } of inputs) {
    let fields = 0;
    for (let i = patch.length; i--; ) fields = 2 * fields + +(patch[i] !== undefined);
    out.u8(slot).uint(fields);
    for (const value of patch) if (value !== undefined) out.int(value);
  }
  if (commands.length) out.list(commands, (it) => out.u8(it.slot).uint(it.index).text(it.json));
  if (links.length) out.list(links, (slot) => out.u8(slot));
  if (joins.length) out.list(joins, (join) => writeJoin(out, join));
  if (leaves.length) out.list(leaves, (slot) => out.u8(slot));
  if (events.length) out.list(events, (it) => out.uint(it.index).text(it.json));
  if (seen?.length) out.list(seen, (it) => out.u8(it.slot).list(it.stamp, (n) => out.int(n)));
  if (sleptMs) out.uint(sleptMs);
  if (hides) out.list(hides, (slot) => out.u8(slot));
  return out;
}

function readFields(reader: Reader): Patch {
  const values: (number | undefined)[] = [];
  for (let fields = reader.uint(); fields; fields = Math.floor(fields / 2)) {
    values.push(fields % 2 ? reader.int() : undefined);
  }
  return values;
}

/** @throws `bad_message` */
export function readStoredFrame(reader: Reader, join = readJoin): StoredFrame {
  const sections = reader.uint();
  if (sections >= 2 * HIDES || sections & UNUSED) malformed("an unknown section");
  const list = <T>(bit: number, read: () => T): T[] => (sections & bit ? reader.list(read) : []);
  const slot = (): number => reader.u8();
  const hash = sections & HASH ? reader.u32() : null;
  const record: FrameRecord = {
    inputs: list(INPUTS, () => ({ slot: slot(), patch: readFields(reader) })),
    commands: list(COMMANDS, () => ({ slot: slot(), index: reader.uint(), json: reader.text() })),
    links: list(LINKS, slot),
    joins: list(JOINS, () => join(reader)),
    leaves: list(LEAVES, slot),
    events: list(EVENTS, () => ({ index: reader.uint(), json: reader.text() })),
  };
  const seen = list(SEEN, () => ({ slot: slot(), stamp: reader.list(() => reader.int()) }));
  if (seen.length) record.seen = seen;
  if (sections & SLEPT) record.sleptMs = reader.uint();
  if (sections & HIDES) record.hides = reader.list(slot);
  return { record, hash };
}

/** The frames of a batch; none, if any of it cannot be read. It runs no game code. */
export function readBatch(bytes: Uint8Array): StoredFrame[] {
  const frames: StoredFrame[] = [];
  try {
    for (const reader = new Reader(bytes); reader.left; ) frames.push(readStoredFrame(reader));
    return frames;
  } catch {
    return [];
  }
}
