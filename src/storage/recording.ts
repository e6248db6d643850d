// A room's recording. Each generation's frames are archived in the same write as the snapshot that
// ends it, and that snapshot holds the index, so a crash can never part the match from its recording.
//
//   tape:0 tape:1 tape:2 ...   pieces, each a snapshot or frames, in as many rows as it needs
//
// A segment is a snapshot and the frames after it. A group is a run of segments, and is what
// retention drops: there are few of them, so the index stays small however long the match is.

import { concat } from "../base/bytes.ts";
import { framesIn } from "../protocol/limits.ts";
import { snapshotFrame } from "../protocol/snapshot.ts";
import type { StorageContext } from "./context.ts";
import { MAX_DELETED_ROWS } from "./context.ts";
import type { RecordingIndex, RecordingPiece, SegmentGroup } from "./documents.ts";
import { readBatch } from "./frames.ts";
import type { SegmentLabel } from "./replay/format.ts";
import { RECORDING_PREFIX, type Rows, sealDocument } from "./rows.ts";
import { logsAfter, type StoredRoom } from "./stored-room.ts";

const GROUPS = 16;
/** A segment's length is how far a player may have to simulate to seek. */
const MIN_SEGMENT_MS = 60_000;
const MAX_SEGMENT_MS = 600_000;
/** Large states get longer segments, so that snapshots add about this much to a replay. */
const SNAPSHOT_BYTES_PER_MS = 4;

export const recordingKey = (row: number): string => `${RECORDING_PREFIX}${row}`;

interface Batch {
  readonly after: number;
  readonly bytes: Uint8Array;
}

/** A snapshot that the journal is storing. */
interface Cut {
  readonly frame: number;
  readonly bytes: Uint8Array;
  readonly epoch: number;
  readonly ended: boolean;
}

/** What a replay would hold now. It stays true while the room plays on. */
export interface RecordingExtent {
  readonly id: number;
  readonly firstRow: number;
  readonly endRow: number;
  readonly firstFrame: number;
  /** The frames that are in no row yet. */
  readonly tail: RecordingPiece;
}

export class Recording {
  /** The last frame that it was given. */
  frame = 0;
  readonly #room: StorageContext;
  #index: RecordingIndex;
  /** Since the last snapshot. */
  #batches: Batch[] = [];

  constructor(room: StorageContext, stored: StoredRoom) {
    this.#room = room;
    const snapshot = stored.snapshots[0];
    const blank = { id: room.clock.wallMs, swept: 0, end: 0, groups: [], epoch: 0, segmentEnds: 0 };
    this.#index = snapshot?.recording ?? blank;
    if (!snapshot) return;
    this.frame = snapshotFrame(snapshot.bytes);
    for (const log of logsAfter(stored, snapshot)) {
      if (log.after !== this.frame) continue;
      const { length } = readBatch(log.bytes);
      if (length) this.add(log.bytes, length);
    }
  }

  get id(): number {
    return this.#index.id;
  }

  get waitingBytes(): number {
    return this.#batches.reduce((sum, { bytes }) => sum + bytes.length, 0);
  }

  add(bytes: Uint8Array, count: number): void {
    this.#batches.push({ after: this.frame, bytes });
    this.frame += count;
  }

  /** The frames since the last snapshot. `unbatched` are those after the ones that were added. */
  tail(unbatched: Uint8Array): RecordingPiece {
    return this.#framesPiece(this.#batches, [unbatched]);
  }

  /** Undefined if nothing was recorded. */
  extent(unbatched: Uint8Array): RecordingExtent | undefined {
    const { id, end, groups } = this.#index;
    if (!groups[0]) return undefined;
    const tail = this.tail(unbatched);
    return { id, firstRow: groups[0].row, endRow: end, firstFrame: groups[0].frame, tail };
  }

  /**
   * Archives the frames up to a snapshot, and starts a segment with it if one is due and the match
   * goes on. Adds to `rows` and `deleted`, and returns the index to store with them.
   */
  cut(rows: Rows, deleted: string[], { frame, bytes, epoch, ended }: Cut): RecordingIndex {
    const { maxReplayBytes } = this.#room.settings;
    // After a change of rules a match resumes from its snapshot, and later frames never happened.
    const batches = this.#batches.filter(({ after }) => after < frame);
    const { groups, segmentEnds } = this.#index;
    const group = groups.at(-1);
    if (maxReplayBytes && group && batches.length) this.#put(rows, this.#framesPiece(batches));
    this.#batches = [];
    this.frame = frame;

    const groupBytes = maxReplayBytes / GROUPS;
    const groupFull = !group || group.bytes >= groupBytes;
    // Frames full of commands must not keep one group open, since the last one is never dropped.
    const overfull = !group || group.bytes >= groupBytes + 2 * bytes.length;
    const due = overfull || frame >= segmentEnds || epoch !== this.#index.epoch;
    if (maxReplayBytes && due && !ended) this.#startSegment(rows, bytes, epoch, groupFull);
    this.#sweep(deleted);
    return this.#index;
  }

  #framesPiece(batches: readonly Batch[], more: readonly Uint8Array[] = []): RecordingPiece {
    const { id, epoch } = this.#index;
    const bytes = concat([...batches.map((batch) => batch.bytes), ...more]);
    return { id, epoch, after: batches[0]?.after ?? this.frame, bytes };
  }

  #startSegment(rows: Rows, bytes: Uint8Array, epoch: number, newGroup: boolean): void {
    const { identity, game, clock } = this.#room;
    const { tickRate } = game;
    const { frame } = this;
    const { id, end, groups } = this.#index;
    const paidForMs = Math.max(MIN_SEGMENT_MS, bytes.length / SNAPSHOT_BYTES_PER_MS);
    this.#index = {
      ...this.#index,
      epoch,
      segmentEnds: frame + framesIn(Math.min(paidForMs, MAX_SEGMENT_MS), tickRate),
      groups: newGroup ? [...groups, { row: end, frame, bytes: 0 }] : groups,
    };
    const label: SegmentLabel = {
      identity,
      tickRate,
      epoch,
      frame,
      atMs: Math.floor(clock.wallMs),
    };
    this.#put(rows, { id, label, bytes });
  }

  #put(rows: Rows, piece: RecordingPiece): void {
    let { end, groups } = this.#index;
    const group = { ...(groups.at(-1) as SegmentGroup) };
    for (const row of sealDocument(piece)) {
      rows.set(recordingKey(end++), row);
      group.bytes += row.length;
    }
    this.#index = { ...this.#index, end, groups: groups.with(-1, group) };
  }

  /** A group leaves the index at once, and its rows go a few with each write. */
  #sweep(deleted: string[]): void {
    const { maxReplayBytes } = this.#room.settings;
    let { swept, end, groups } = this.#index;
    const total = (): number => groups.reduce((sum, { bytes }) => sum + bytes, 0);
    while (total() > maxReplayBytes && groups.length > Math.sign(maxReplayBytes)) {
      groups = groups.slice(1);
    }
    while (swept < (groups[0]?.row ?? end) && deleted.length < MAX_DELETED_ROWS) {
      deleted.push(recordingKey(swept++));
    }
    this.#index = { ...this.#index, swept, groups };
  }
}
