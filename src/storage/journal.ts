import { Writer } from "../base/bytes.ts";
import { framesIn } from "../protocol/limits.ts";
import { snapshotFrame } from "../protocol/snapshot.ts";
import type { StorageContext } from "./context.ts";
import { MAX_DELETED_ROWS } from "./context.ts";
import {
  type Creation,
  copiesOf,
  logName,
  type Meta,
  type StoredLog,
  type StoredSnapshot,
  type StoredState,
  snapshotName,
} from "./documents.ts";
import { type StoredFrame, writeStoredFrame } from "./frames.ts";
import { Recording, type RecordingExtent } from "./recording.ts";
import { putDocument, putSealed, type Rows, sealDocument } from "./rows.ts";
import { StateSize } from "./state-size.ts";
import { newestState, type StoredRoom } from "./stored-room.ts";

/** With the time that a write takes, this keeps what a crash loses under a second. */
export const BATCH_MS = 750;
/** For frames that a host would keep open, but which must wait for a write. */
const HURRIED_BATCH_MS = 60;
/** Rows are what Cloudflare bills, and frames in which no one does anything can be made again. */
const STILL_BATCH_MS = 20_000;
/** A snapshot ends a generation. It bounds the replay after a crash. */
const MIN_GENERATION_MS = 5000;
const MAX_GENERATION_MS = 30_000;
/** Large states are saved less often, to write about this much. */
const SNAPSHOT_BYTES_PER_MS = 200;
/** A state of up to this size can go into a batch's own row. */
const SMALL_STATE_BYTES = 64 << 10;
/** A state that is stored and older than this is never `stateIsFresh`. With a batch, that makes a second. */
const FRESH_STATE_MS = 250;
/** Most batches fit, and to grow a buffer costs more than to fill it. */
const OPEN_BATCH_BYTES = 1024;
const MAX_BATCHES = 64;
/** A generation's frames wait in memory for the recording, and go to it in one write. */
const MAX_GENERATION_BYTES = 4 << 20;

/** How long a state of this size may go unstored, while something waits for it. */
export const stateIntervalMs = (bytes: number): number =>
  Math.min(bytes / SNAPSHOT_BYTES_PER_MS, MAX_GENERATION_MS);

/** Gathers a room's changes, and writes them in batches. */
export class Journal {
  readonly creation: Creation;
  meta: Meta;
  /** The wall time of the last frames or snapshot that were not `unattended`. */
  activeAtMs: number;
  /** Of the older snapshot: no restore goes back further. */
  fallbackFrame: number;
  /** Of the newest state that is stored, in a snapshot or a batch: no deploy goes back further. */
  stateFrame: number;
  readonly stateSize: StateSize;
  /** Set while an empty room is loaded or makes frames, which must not put off its expiry. */
  unattended = false;
  /** Adds what must be stored together with the frames so far. It is called once, by the next write. */
  companion: (() => void) | undefined;
  #snapshotFrame: number;
  readonly #room: StorageContext;
  readonly #recording: Recording;
  #rows: Rows = new Map();
  #deleted: string[] = [];
  /** Oldest first. Each write takes as many as it has room for. */
  #removed: string[] = [];
  #metaChanged = false;
  #framesNeedMeta = false;
  /** The open batch, and how many frames it has. */
  #frames = new Writer(OPEN_BATCH_BYTES);
  #count = 0;
  #generation: number;
  #batches = 0;
  #generationEndsMs = 0;
  #batchedAtMs = 0;
  #stateAtMs = 0;
  /** How long the next batch may wait, if no one does anything: the last write has said so. */
  #stillMs = 0;

  constructor(room: StorageContext, from: StoredRoom) {
    this.#room = room;
    this.creation = from.creation;
    this.meta = from.meta;
    this.activeAtMs = from.activeAtMs;
    this.#recording = new Recording(room, from);
    const frames = from.snapshots.map(({ bytes }) => snapshotFrame(bytes));
    this.#snapshotFrame = frames[0] ?? 0;
    this.fallbackFrame = frames.at(-1) ?? 0;
    const state = newestState(from);
    this.stateFrame = state ? snapshotFrame(state.bytes) : 0;
    this.stateSize = new StateSize(room, this.#snapshotFrame, from.snapshots[0]?.bytes.length ?? 0);
    const good = from.snapshots[0]?.generation ?? 0;
    const newest = Math.max(good, from.logs.at(-1)?.generation ?? 0);
    // The next generation must be new to every stored log, and spare the good snapshot's slot.
    this.#generation = newest + ((newest - good) % 2);
  }

  /** The last frame that was stored or appended. */
  get frame(): number {
    return this.#recording.frame + this.#count;
  }

  /** Tells this room from an earlier or a later one with the same id. */
  get createdAtMs(): number {
    return this.#recording.id;
  }

  get recording(): RecordingExtent | undefined {
    return this.#recording.extent(this.#frames.finish());
  }

  /** `isStill`: no one is doing anything in the match. */
  batchDue(isStill: boolean): boolean {
    const { clock, port } = this.#room;
    const soonMs = port.keepOpenBatch ? HURRIED_BATCH_MS : BATCH_MS;
    if (this.#framesNeedRows) return clock.nowMs - this.#batchedAtMs >= soonMs;
    return clock.nowMs - this.#batchedAtMs >= Math.max(BATCH_MS, isStill ? this.#stillMs : 0);
  }

  get snapshotDue(): boolean {
    const full =
      this.#batches >= MAX_BATCHES || this.#recording.waitingBytes >= MAX_GENERATION_BYTES;
    return full || this.#room.clock.nowMs >= this.#generationEndsMs;
  }

  get hasOpenBatch(): boolean {
    return this.#count > 0;
  }

  get stateIsSmall(): boolean {
    return this.stateSize.bytes <= SMALL_STATE_BYTES;
  }

  /** Whether the state can be stored again, within what a room should write. */
  get canAffordState(): boolean {
    return (
      (this.#room.clock.nowMs - this.#stateAtMs) * SNAPSHOT_BYTES_PER_MS >= this.stateSize.bytes
    );
  }

  /** Whether the state was stored so lately that a write for something else can do without it. */
  get stateIsFresh(): boolean {
    return !this.canAffordState && this.#room.clock.nowMs - this.#stateAtMs < FRESH_STATE_MS;
  }

  /** At creation, and to mend a copy that was damaged. */
  saveCreation(): void {
    const sealed = sealDocument(this.creation);
    for (const name of copiesOf("origin")) putSealed(this.#rows, name, sealed);
  }

  update(changes: Partial<Meta>): void {
    this.meta = { ...this.meta, ...changes, revision: this.meta.revision + 1 };
    this.#metaChanged = true;
  }

  /** No frame so far may outlive a crash without the changes so far. */
  bindFramesToMeta(): void {
    this.#framesNeedMeta = true;
  }

  put(name: string, document: object): void {
    putDocument(this.#rows, name, document);
  }

  remove(name: string, document: object): void {
    this.#removed.push(...sealDocument(document).map((_, row) => `${name}/${row}`));
  }

  /** Whether rows wait to be deleted. */
  get hasRemovals(): boolean {
    return this.#removed.length > 0;
  }

  append(frame: StoredFrame): void {
    writeStoredFrame(this.#frames, frame);
    this.#count++;
  }

  /** Call it before frames are sent, and after any write that those frames called for. */
  keepOpenBatch(): void {
    const { port, clock, game } = this.#room;
    // A frame that outlived a crash without those rows would have lost them for good.
    if (!this.#count || this.#framesNeedRows) return;
    port.keepOpenBatch?.({
      generation: this.#generation,
      after: this.#recording.frame,
      atMs: clock.wallMs,
      tickRate: game.tickRate,
      count: this.#count,
      length: this.#frames.length,
      frames: this.#frames,
    });
  }

  /** Closes the open batch, with the state that it leads to if that is given. */
  saveBatch(state: StoredState | undefined, isStill: boolean): void {
    if (state) this.#stateStored(this.frame);
    this.#closeBatch({ ...(state && { state }), ...this.#stillness(isStill) });
  }

  /** @throws `bad_state` if the state is over its limit. */
  saveSnapshot(state: StoredState, isStill: boolean): void {
    const { identity, clock } = this.#room;
    const { bytes } = state;
    const frame = snapshotFrame(bytes);
    this.stateSize.measured(frame, bytes.length);
    // The old generation gets its last frames too, so that it can stand in for this snapshot.
    this.#closeBatch();
    const generation = ++this.#generation;
    const { epoch, end } = this.meta;
    const recording = this.#recording.cut(this.#rows, this.#deleted, {
      frame,
      bytes,
      epoch,
      ended: !!end,
    });
    const snapshot: StoredSnapshot = {
      generation,
      atMs: this.#touch(),
      identity,
      ...state,
      recording,
      ...this.#stillness(isStill),
    };
    putDocument(this.#rows, snapshotName(generation), snapshot);
    this.#stateStored(frame);
    this.fallbackFrame = Math.min(this.#snapshotFrame, frame);
    this.#snapshotFrame = frame;
    this.#batches = 0;
    const paidForMs = Math.max(MIN_GENERATION_MS, stateIntervalMs(bytes.length));
    this.#generationEndsMs = clock.nowMs + Math.min(paidForMs, this.stateSize.fullInMs);
  }

  /** `gated`: nothing more may be sent until the write is durable. */
  flush({ gated }: { gated: boolean }): void {
    const { port, clock, figures } = this.#room;
    this.companion?.();
    this.companion = undefined;
    this.#deleted.push(...this.#removed.splice(0, MAX_DELETED_ROWS - this.#deleted.length));
    if (this.#count) this.saveBatch(undefined, false);
    if (this.#metaChanged) {
      for (const name of copiesOf("meta")) putDocument(this.#rows, name, this.meta);
    }
    const [rows, deleted] = [this.#rows, this.#deleted];
    this.#rows = new Map();
    this.#deleted = [];
    this.#metaChanged = this.#framesNeedMeta = false;
    // Gated writes come at the pace of joins and events, and must not put off the next snapshot.
    if (!gated) this.#batchedAtMs = clock.nowMs;
    figures.rowsWritten += rows.size + deleted.length;
    if (rows.size || deleted.length) port.write(rows, gated, deleted);
  }

  get #framesNeedRows(): boolean {
    return !!this.companion || this.#framesNeedMeta;
  }

  #stateStored(frame: number): void {
    this.stateFrame = frame;
    this.#stateAtMs = this.#room.clock.nowMs;
  }

  /** Sets how long the next batch may wait. Returns what a restore must know of that. */
  #stillness(isStill: boolean): Pick<StoredLog, "stillFrames"> {
    const { game, settings, port } = this.#room;
    // After a crash, the room's life is counted from its last write.
    const stillMs = Math.min(STILL_BATCH_MS, this.stateSize.fullInMs, settings.roomTtlMs / 20);
    this.#stillMs = isStill ? stillMs : 0;
    return isStill && !port.keepOpenBatch ? { stillFrames: framesIn(stillMs, game.tickRate) } : {};
  }

  #touch(): number {
    if (!this.unattended) this.activeAtMs = this.#room.clock.wallMs;
    return this.activeAtMs;
  }

  #closeBatch(more: Pick<StoredLog, "state" | "stillFrames"> = {}): void {
    if (!this.#count) return;
    const batch: StoredLog = {
      generation: this.#generation,
      atMs: this.#touch(),
      after: this.#recording.frame,
      bytes: this.#frames.finish(),
      ...more,
    };
    putDocument(this.#rows, logName(this.#generation, this.#batches++), batch);
    this.#recording.add(batch.bytes, this.#count);
    // A new one, since a host may still read the batch that it was offered.
    this.#frames = new Writer(OPEN_BATCH_BYTES);
    this.#count = 0;
  }
}
