import { fail } from "../../base/error.ts";
import { Moved } from "../../protocol/closing.ts";
import type { Room } from "../../room/room.ts";
import { bytesIn, type RoomStorage } from "../../server/runner/storage.ts";
import type { OpenBatch } from "../../storage/context.ts";
import { RECORDING_PREFIX, type Rows } from "../../storage/rows.ts";
import { seatedUserKeys } from "../../storage/stored-meta.ts";
import type { RoomStore, UnplayedRoom } from "../process/store.ts";
import type { Database, RoomRecord, Survey } from "./database.ts";
import { addRows, type Holding, type Holdings } from "./holdings.ts";
import { COMMIT_EVERY_MS } from "./lease.ts";
import { OpenBatchRows, sealOpenBatch } from "./open-batch.ts";

interface Owner {
  readonly region: string | undefined;
  /** The room that is in memory under this id. */
  roomOf(id: string): Room | undefined;
}

/**
 * The rooms that this process owns, as a store. It reads from memory, which has all of a room but its
 * recording, and writes with the lease's next commit. Any other room gives `Moved`.
 */
export class ClusterStore implements RoomStore {
  /** Of the whole cluster, as of the last count, with what this process has made and erased since. */
  size = 0;
  bytes = 0;
  /** The database deletes these by itself, when space runs short. */
  readonly unplayed = [];
  readonly #database: Database;
  readonly #holdings: Holdings;
  readonly #owner: Owner;
  /** Those that have grown since the last commit. */
  readonly #openBatches = new Map<Holding, { batch: OpenBatch; readonly rows: OpenBatchRows }>();
  #countedAtMs = NaN;

  constructor(database: Database, holdings: Holdings, owner: Owner) {
    this.#database = database;
    this.#holdings = holdings;
    this.#owner = owner;
  }

  counted({ rooms, bytes, atMs }: Survey["totals"]): void {
    if (atMs !== this.#countedAtMs) [this.size, this.bytes] = [rooms, bytes];
    this.#countedAtMs = atMs;
  }

  bytesOf(roomId: string): number {
    return bytesIn(this.#holding(roomId).rows);
  }

  read(roomId: string): Rows {
    const { rows } = this.#holding(roomId);
    sealOpenBatch(rows);
    return new Map(rows);
  }

  storageOf(roomId: string): RoomStorage {
    const holding = this.#holding(roomId);
    const batchRows = new OpenBatchRows();
    return {
      write: (rows, gated, deleted) => this.#write(holding, rows, gated, deleted),
      erase: () => this.#erase(holding),
      // A room that does not exist has no record, and no alarm.
      setAlarm: (alarmMs) => holding.record && this.#update(holding, { alarmMs }),
      // A commit even if nothing waits, so that only the owner vouches for anything.
      sync: () => holding.change(true),
      readRecording: () => (key) =>
        holding.lease.unwritten(roomId, key) ?? this.#database.readRow(roomId, key),
      keepOpenBatch: (batch) => {
        const open = this.#openBatches.get(holding);
        if (open) open.batch = batch;
        else {
          this.#openBatches.set(holding, { batch, rows: batchRows });
          holding.lease.commitIn(COMMIT_EVERY_MS);
        }
      },
    };
  }

  /** Adds the open batches to the commit that is about to leave. */
  committing(): void {
    for (const [holding, { batch, rows }] of this.#openBatches) {
      holding.change(false, (change) => rows.add(change.rows, batch));
    }
    this.#openBatches.clear();
  }

  dueAlarms(nowMs: number, limit: number): string[] {
    const due = this.#holdings.all.filter(({ record }) => record && record.alarmMs <= nowMs);
    return due.slice(0, limit).map(({ name }) => name);
  }

  setUnplayed(roomId: string, room: UnplayedRoom | undefined): void {
    this.#update(this.#holding(roomId), { unplayedSinceMs: room?.madeAtMs ?? null });
  }

  async backup(): Promise<void> {
    fail("bad_option", "A cluster's rooms are in Postgres. Back that up, with pg_dump for one.");
  }

  close(): void {}

  #holding(roomId: string): Holding {
    const holding = this.#holdings.find(roomId);
    if (!holding) throw new Moved();
    return holding;
  }

  #write(holding: Holding, rows: Rows, gated: boolean, deleted: readonly string[]): Promise<void> {
    const { record } = holding;
    const room = this.#owner.roomOf(holding.name);
    this.#openBatches.delete(holding);
    for (const key of deleted) holding.rows.delete(key);
    for (const [key, value] of rows) {
      if (!key.startsWith(RECORDING_PREFIX)) holding.rows.set(key, value);
    }
    if (!record) {
      this.size++;
      this.bytes += bytesIn(rows);
    }
    const userKeys = seatedUserKeys(rows);
    this.#update(holding, {
      // A game that could not open the room has no say in where it goes next.
      ...(room && (room.opened || !record) && { version: room.context.game.version }),
      ...(room?.played && { unplayedSinceMs: null }),
      ...(userKeys && { userKeys }),
    });
    return holding.change(gated, (change) => addRows(change, rows, deleted));
  }

  #erase(holding: Holding): Promise<void> {
    this.#openBatches.delete(holding);
    if (holding.record) this.size--;
    holding.record = undefined;
    holding.rows.clear();
    return holding.change(true, (change) => {
      change.erases = true;
      change.record = undefined;
      change.rows.clear();
      change.deleted.clear();
    });
  }

  #update(holding: Holding, changes: Partial<RoomRecord>): Promise<void> | undefined {
    const region = this.#owner.region ?? null;
    // Due at once, so that a room whose process dies before it sets an alarm still gets one.
    const blank = { version: null, region, alarmMs: 0, unplayedSinceMs: null, userKeys: [] };
    const record = { ...(holding.record ?? blank), ...changes };
    if (JSON.stringify(record) === JSON.stringify(holding.record)) return undefined;
    holding.record = record;
    return holding.change(false, (change) => {
      change.record = record;
    });
  }
}
