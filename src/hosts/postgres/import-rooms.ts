// Copies rooms from elsewhere into the cluster's database, which its processes may be using.
import { RollroomError } from "../../base/error.ts";
import { bytesIn } from "../../server/runner/storage.ts";
import { copiesOf } from "../../storage/documents.ts";
import { RECORDING_PREFIX, type Rows } from "../../storage/rows.ts";
import { seatedUserKeys } from "../../storage/stored-meta.ts";
import { readStoredRoom } from "../../storage/stored-room.ts";
import type { WholeRoom } from "../process/store.ts";
import type { Change, Database, Profile } from "./database.ts";
import { MAX_COMMIT_BYTES } from "./lease.ts";
import type { PgDatabase } from "./pg-database.ts";

const ROOMS_PER_TRANSACTION = 100;
/** No one else sees this lease, since it begins and ends within a transaction. */
const LEASE_MS = 600_000;
const STATUS = { load: 0, full: true, draining: true };

/** `present`: an earlier run copied it. `taken`: the database has another room of that id. */
export type Outcome = "copied" | "present" | "taken";

/** Null for a room that this release cannot read, which is copied all the same. */
function versionOf(rows: Rows): number | null {
  try {
    const beside = new Map([...rows].filter(([key]) => !key.startsWith(RECORDING_PREFIX)));
    return readStoredRoom(beside, () => {}).snapshots[0]?.identity.version ?? null;
  } catch (thrown) {
    if (thrown instanceof RollroomError) return null;
    throw thrown;
  }
}

/** What a room was created with has its seed, and never changes. */
function isSameRoom(a: Rows, b: Rows): boolean {
  return copiesOf("origin").some((name) => {
    const [ours, theirs] = [a.get(`${name}/0`), b.get(`${name}/0`)];
    return ours && theirs && !Buffer.compare(ours, theirs);
  });
}

function changeFor({ id, rows, alarmMs, unplayedSinceMs }: WholeRoom, epoch: number): Change {
  const userKeys = seatedUserKeys(rows) ?? [];
  const record = { version: versionOf(rows), region: null, alarmMs, unplayedSinceMs, userKeys };
  return { name: id, epoch, erases: false, deleted: new Set(), rows, record, releases: true };
}

/** As a process would: it claims the rooms, writes them, and lets go. */
async function importBatch(database: Database, rooms: readonly WholeRoom[]): Promise<Outcome[]> {
  const id = crypto.randomUUID();
  const commit = (number: number, claims: string[], changes: Change[]) =>
    database.commit(id, { number, leaseMs: LEASE_MS, status: STATUS, claims, changes });
  await database.register({ id } as Profile, STATUS, LEASE_MS);
  const epochs = await commit(
    1,
    rooms.map((room) => room.id),
    [],
  );
  const [outcomes, changes]: [Outcome[], Change[]] = [[], []];
  for (const room of rooms) {
    const [epoch, { record, rows }] = [epochs?.get(room.id), await database.read(room.id)];
    if (epoch && !record) changes.push(changeFor(room, epoch));
    outcomes.push(epoch && !record ? "copied" : isSameRoom(room.rows, rows) ? "present" : "taken");
  }
  if (!(await commit(2, [], changes))) throw new Error("The database refused the rooms.");
  await database.unregister(id);
  return outcomes;
}

function* batchesOf(rooms: Iterable<WholeRoom>): Generator<WholeRoom[]> {
  let batch: WholeRoom[] = [];
  let bytes = 0;
  for (const room of rooms) {
    bytes += bytesIn(room.rows);
    if (batch.push(room) < ROOMS_PER_TRANSACTION && bytes < MAX_COMMIT_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length) yield batch;
}

/** Each room arrives whole or not at all, and none replaces a room that is there. */
export async function* importRooms(
  database: PgDatabase,
  rooms: Iterable<WholeRoom>,
): AsyncGenerator<[id: string, Outcome]> {
  for (const batch of batchesOf(rooms)) {
    const outcomes = await database.transaction((within) => importBatch(within, batch));
    for (const [i, { id }] of batch.entries()) yield [id, outcomes[i] as Outcome];
  }
}
