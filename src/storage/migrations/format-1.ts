// Storage format 1 and replay format 1, of releases 0.1.0 and 0.2.0. They differ from format 2 so:
//
//   - A player's JSON started with "bot " for a bot, and with as many spaces as their party's number.
//   - A join was slot, id, JSON. A snapshot's member was id, slot, connected, JSON, input values.
//   - In a room's batches, each frame followed the byte 3.
//   - A snapshot's `recording` was `tape`, and its `groups` were `reels`.
//   - Physics characters passed through sensors unnoticed. Such a match is marked, and goes on so.
import { concat, Reader, Writer } from "../../base/bytes.ts";
import { BEGAN_IN_FORMAT_1, writeJoin } from "../../protocol/snapshot.ts";
import type { Join } from "../../sim/roster.ts";
import { readStoredFrame, type StoredFrame, writeStoredFrame } from "../frames.ts";

const BOT_PREFIX = "bot ";
const FRAME_START = 3;

function withFields<T extends { json: string }>(player: T): T & Pick<Join, "party" | "bot"> {
  if (player.json.startsWith(BOT_PREFIX)) {
    return { ...player, json: player.json.slice(BOT_PREFIX.length), bot: true };
  }
  const json = player.json.trimStart();
  const party = player.json.length - json.length;
  return party ? { ...player, json, party } : player;
}

export const frameOfFormat1 = (reader: Reader): StoredFrame =>
  readStoredFrame(reader, () =>
    withFields({ slot: reader.u8(), id: reader.uint(), json: reader.text() }),
  );

export function snapshotOfFormat1(bytes: Uint8Array): Uint8Array {
  const reader = new Reader(bytes);
  const head = new Writer().uint(reader.uint()).raw(reader.raw(16));
  if (reader.u8()) head.u8(1).blob(reader.blob());
  else head.u8(0);
  const roster = reader.list(() => {
    const [id, slot, connected, json] = [reader.uint(), reader.u8(), reader.u8(), reader.text()];
    return { id, slot, connected, json, values: reader.list(() => reader.int()) };
  });
  head.list(roster, ({ connected, values, ...join }) =>
    writeJoin(head, withFields(join))
      .u8(connected)
      .list(values, (value) => head.int(value)),
  );
  return concat([head.finish(), reader.raw(reader.left), Uint8Array.of(BEGAN_IN_FORMAT_1, 0)]);
}

function nextFrame(reader: Reader): StoredFrame | undefined {
  try {
    if (reader.u8() !== FRAME_START) return undefined;
    const frame = frameOfFormat1(reader);
    const { commands, joins, events } = frame.record;
    // No JSON has this character, so a text that does has run on into the next frame.
    const start = String.fromCharCode(FRAME_START);
    const overruns = [...commands, ...joins, ...events].some(({ json }) => json.includes(start));
    return overruns ? undefined : frame;
  } catch {
    return undefined;
  }
}

/**
 * The frames before the first damage. Release 0.2.0 could write a later message over the start of a
 * long frame. The checksum was taken afterwards, so only the frames themselves show it.
 */
function batchOf(bytes: Uint8Array): { bytes: Uint8Array; cutShort?: true } {
  const writer = new Writer();
  // What overwrote a frame may be a whole later frame, and what is left of the old one may read as
  // more. So before damage, the sound frames end with the last hash but one.
  let [sound, toLastHash] = [0, 0];
  for (const reader = new Reader(bytes); reader.left; ) {
    const frame = nextFrame(reader);
    if (!frame) return { bytes: writer.subarray(0, sound), cutShort: true };
    writeStoredFrame(writer, frame);
    if (frame.hash !== null) [sound, toLastHash] = [toLastHash, writer.length];
  }
  return { bytes: writer.finish() };
}

/** The fields that change, of whichever kind of document has them. */
interface Document {
  readonly json: string;
  readonly seats: { json: string }[];
  readonly bytes: Uint8Array;
  readonly label?: object;
  readonly tape?: { reels: unknown };
}

export function documentOfFormat1(kind: string, document: unknown): unknown {
  const { tape, ...old } = document as Document;
  if (kind === "meta") return { ...old, seats: old.seats.map(withFields) };
  if (kind === "player") return withFields(old);
  if (kind === "snapshot" || (kind === "tape" && old.label)) {
    const { reels, ...index } = tape ?? {};
    const recording = tape && { recording: { ...index, groups: reels } };
    return { ...old, ...recording, bytes: snapshotOfFormat1(old.bytes) };
  }
  return kind === "log" || kind === "tape" ? { ...old, ...batchOf(old.bytes) } : document;
}
