// A room's recording. Each generation's frames are archived in the same write as the snapshot that
// ends it, and that snapshot holds the index, so a crash can never part the match from its tape.
//
//   tape:0 tape:1 tape:2 ...   pieces, each a snapshot or frames, in as many rows as it needs
//
// A segment is a snapshot and the frames after it. A reel is a run of segments, and is what
// retention drops: there are few of them, so the index stays small however long the match is.

import { concat } from "../base/bytes.ts";
import { framesIn } from "../protocol/limits.ts";
import type { SegmentLabel } from "../protocol/replay/format.ts";
import { snapshotFrame } from "../protocol/snapshot.ts";
import type { RoomContext } from "../room/context.ts";
import { MAX_DELETED_ROWS, type Rows, TAPE_PREFIX } from "../room/port.ts";
import type { Reel, TapeIndex, TapePiece } from "./documents.ts";
import { sealDocument } from "./rows.ts";
import { soundFrames } from "./sound-frames.ts";
import { logsAfter, type StoredRoom } from "./stored-room.ts";

const REELS = 16;
/** A segment's length is how far a player may have to simulate to seek. */
const MIN_SEGMENT_MS = 60_000;
const MAX_SEGMENT_MS = 600_000;
/** Large states get longer segments, so that snapshots add about this much to a replay. */
const SNAPSHOT_BYTES_PER_MS = 4;

export const tapeKey = (row: number): string => `${TAPE_PREFIX}${row}`;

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
export interface TapeExtent {
  readonly id: number;
  readonly firstRow: number;
  readonly endRow: number;
  readonly firstFrame: number;
  /** The frames that are in no row yet. */
  readonly tail: TapePiece;
}

export class Tape {
  /** The last frame that it was given. */
  frame = 0;
  readonly #room: RoomContext;
  #index: TapeIndex;
  /** Since the last snapshot. */
  #batches: Batch[] = [];

  constructor(room: RoomContext, stored: StoredRoom) {
    this.#room = room;
    const snapshot = stored.snapshots[0];
    const blank = { id: room.clock.wallMs, swept: 0, end: 0, reels: [], epoch: 0, segmentEnds: 0 };
    this.#index = snapshot?.tape ?? blank;
    if (!snapshot) return;
    this.frame = snapshotFrame(snapshot.bytes);
    for (const log of logsAfter(stored, snapshot)) {
      if (log.after !== this.frame) continue;
      const { bytes, frames } = soundFrames(log.bytes);
      if (frames.length) this.add(bytes, frames.length);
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

  /** Undefined if nothing was recorded. `unbatched` are the frames after those that were added. */
  extent(unbatched: readonly Uint8Array[]): TapeExtent | undefined {
    const { id, end, reels } = this.#index;
    if (!reels[0]) return undefined;
    const tail = this.#framesPiece(this.#batches, unbatched);
    return { id, firstRow: reels[0].row, endRow: end, firstFrame: reels[0].frame, tail };
  }

  /**
   * Archives the frames up to a snapshot, and starts a segment with it if one is due and the match
   * goes on. Adds to `rows` and `deleted`, and returns the index to store with them.
   */
  cut(rows: Rows, deleted: string[], { frame, bytes, epoch, ended }: Cut): TapeIndex {
    const { maxReplayBytes } = this.#room.settings;
    // After a change of rules a match resumes from its snapshot, and later frames never happened.
    const batches = this.#batches.filter(({ after }) => after < frame);
    const { reels, segmentEnds } = this.#index;
    const reel = reels.at(-1);
    if (maxReplayBytes && reel && batches.length) this.#put(rows, this.#framesPiece(batches));
    this.#batches = [];
    this.frame = frame;

    const reelBytes = maxReplayBytes / REELS;
    const reelFull = !reel || reel.bytes >= reelBytes;
    // Frames full of commands must not keep one reel open, since the last one is never dropped.
    const overfull = !reel || reel.bytes >= reelBytes + 2 * bytes.length;
    const due = overfull || frame >= segmentEnds || epoch !== this.#index.epoch;
    if (maxReplayBytes && due && !ended) this.#startSegment(rows, bytes, epoch, reelFull);
    this.#sweep(deleted);
    return this.#index;
  }

  #framesPiece(batches: readonly Batch[], more: readonly Uint8Array[] = []): TapePiece {
    const { id, epoch } = this.#index;
    const bytes = concat([...batches.map((batch) => batch.bytes), ...more]);
    return { id, epoch, after: batches[0]?.after ?? this.frame, bytes };
  }

  #startSegment(rows: Rows, bytes: Uint8Array, epoch: number, newReel: boolean): void {
    const { identity, game, clock } = this.#room;
    const { tickRate } = game;
    const { frame } = this;
    const { id, end, reels } = this.#index;
    const paidForMs = Math.max(MIN_SEGMENT_MS, bytes.length / SNAPSHOT_BYTES_PER_MS);
    this.#index = {
      ...this.#index,
      epoch,
      segmentEnds: frame + framesIn(Math.min(paidForMs, MAX_SEGMENT_MS), tickRate),
      reels: newReel ? [...reels, { row: end, frame, bytes: 0 }] : reels,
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

  #put(rows: Rows, piece: TapePiece): void {
    let { end, reels } = this.#index;
    const reel = { ...(reels.at(-1) as Reel) };
    for (const row of sealDocument(piece)) {
      rows.set(tapeKey(end++), row);
      reel.bytes += row.length;
    }
    this.#index = { ...this.#index, end, reels: reels.with(-1, reel) };
  }

  /** A reel leaves the index at once, and its rows go a few with each write. */
  #sweep(deleted: string[]): void {
    const { maxReplayBytes } = this.#room.settings;
    let { swept, end, reels } = this.#index;
    const total = (): number => reels.reduce((sum, { bytes }) => sum + bytes, 0);
    while (total() > maxReplayBytes && reels.length > Math.sign(maxReplayBytes)) {
      reels = reels.slice(1);
    }
    while (swept < (reels[0]?.row ?? end) && deleted.length < MAX_DELETED_ROWS) {
      deleted.push(tapeKey(swept++));
    }
    this.#index = { ...this.#index, swept, reels };
  }
}
