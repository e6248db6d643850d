import type { Pool } from "pg";
import { concat } from "../../base/bytes.ts";
import { fail } from "../../base/error.ts";
import type { ListedRoom, RoomRange } from "../../server/host.ts";
import { PAST_RECORDING, RECORDING_PREFIX, type Rows } from "../../storage/rows.ts";
import { META_KEYS, userKey } from "../../storage/stored-meta.ts";
import type {
  Commit,
  Database,
  Profile,
  Status,
  StorageLimits,
  Stored,
  Survey,
  Whereabouts,
} from "./database.ts";

/** Of the queries that wait for a connection. */
export const MAX_WAITING_QUERIES = 10_000;

/** The arguments of `rollroom.commit`. The values go as they are, and the rest as JSON. */
function encodeCommit({ changes, claims, ...rest }: Commit): [json: string, data: Uint8Array] {
  const values: Uint8Array[] = [];
  const lists: Record<string, unknown[]> = claims.length ? { claims: [...claims] } : {};
  const add = (list: string, item: unknown): void => {
    lists[list] ??= [];
    lists[list].push(item);
  };
  let at = 0;
  for (const { name, erases, deleted, rows, record, releases } of changes) {
    if (erases) add("erased", name);
    for (const key of deleted) add("deleted", [name, key]);
    for (const [key, value] of rows) {
      add("rows", [name, key, at, value.length]);
      values.push(value);
      at += value.length;
    }
    // JSON has no Infinity, and a value that Postgres refuses would fail every room's commit.
    const alarmMs = Math.min(record?.alarmMs ?? 0, Number.MAX_SAFE_INTEGER);
    if (record) add("records", { id: name, ...record, alarmMs });
    if (releases) add("released", name);
  }
  const epochs = Object.fromEntries(changes.map(({ name, epoch }) => [name, epoch]));
  return [JSON.stringify({ ...rest, ...lists, epochs }), concat(values)];
}

/** The driver's buffers are slices of a shared one, and their `slice` does not copy. */
const copyOf = (value: Uint8Array): Uint8Array => new Uint8Array(value);

/** The database on the `pg` driver. Commits have a connection of their own, so that no read delays a lease. */
export class PgDatabase implements Database {
  readonly #commits: Pool;
  readonly #reads: Pool;

  constructor(commits: Pool, reads: Pool) {
    this.#commits = commits;
    this.#reads = reads;
  }

  async register(
    profile: Profile,
    status: Status,
    leaseMs: number,
    formerId?: string,
  ): Promise<void> {
    await this.#commits.query(
      `WITH former AS (DELETE FROM rollroom.processes WHERE id = $5)
       INSERT INTO rollroom.processes VALUES ($1, clock_timestamp() + $2 * interval '1 ms', 0, $3, $4)`,
      [profile.id, leaseMs, profile, status, formerId],
    );
  }

  async commit(processId: string, commit: Commit): Promise<Map<string, number> | null> {
    const { rows } = await this.#commits.query("SELECT rollroom.commit($1, $2, $3) AS epochs", [
      processId,
      ...encodeCommit(commit),
    ]);
    return rows[0].epochs && new Map(rows[0].epochs);
  }

  async unregister(processId: string): Promise<void> {
    await this.#commits.query("DELETE FROM rollroom.processes WHERE id = $1", [processId]);
  }

  async find(name: string): Promise<Whereabouts> {
    return (await this.#query("SELECT rollroom.find($1) AS it", name))[0].it;
  }

  async survey(nowMs: number, limits: StorageLimits): Promise<Survey> {
    const [{ it }] = await this.#query("SELECT rollroom.survey($1, $2) AS it", nowMs, limits);
    return { ...it, totals: it.totals ?? { rooms: 0, bytes: 0, atMs: 0 } };
  }

  async read(name: string): Promise<Stored> {
    const found = await this.#query(
      `SELECT key, value, NULL::jsonb AS record FROM rollroom.rows WHERE name = $1 AND key < $2
       UNION ALL SELECT key, value, NULL FROM rollroom.rows WHERE name = $1 AND key >= $3
       UNION ALL SELECT NULL, NULL, jsonb_build_object(
         'version', version, 'region', region, 'alarmMs', alarm_ms,
         'unplayedSinceMs', unplayed_since_ms, 'userKeys', user_keys
       ) FROM rollroom.rooms WHERE id = $1`,
      name,
      RECORDING_PREFIX,
      PAST_RECORDING,
    );
    return {
      rows: new Map(found.flatMap(({ key, value }) => (value ? [[key, copyOf(value)]] : []))),
      record: found.find(({ record }) => record)?.record,
    };
  }

  async readRow(name: string, key: string): Promise<Uint8Array | undefined> {
    const text = "SELECT value FROM rollroom.rows WHERE name = $1 AND key = $2";
    const [row] = await this.#query(text, name, key);
    return row && copyOf(row.value);
  }

  async list({ after, limit, userId }: RoomRange): Promise<ListedRoom[]> {
    const found = await this.#query(
      `SELECT id, key, value FROM (
         SELECT id FROM rollroom.rooms
         WHERE id > $1 AND ($3::text IS NULL OR (user_keys <> '{}' AND user_keys @> ARRAY[$3]))
         ORDER BY id LIMIT $2
       ) page LEFT JOIN rollroom.rows ON name = id AND key >= $4 AND key < $5`,
      after,
      limit,
      userId && userKey(userId),
      ...META_KEYS,
    );
    const rooms = new Map<string, Rows>(found.map(({ id }) => [id, new Map()]));
    for (const { id, key, value } of found) if (value) rooms.get(id)?.set(key, copyOf(value));
    return [...rooms].map(([id, metaRows]) => ({ id, metaRows }));
  }

  /** For a tool that copies rooms. A server has no transaction of several statements. */
  async transaction<T>(work: (database: Database) => Promise<T>): Promise<T> {
    const client = await this.#commits.connect();
    // A connection that breaks fails its query too.
    client.on("error", () => {});
    try {
      await client.query("BEGIN");
      const result = await work(new PgDatabase(client as never, client as never));
      await client.query("COMMIT");
      return result;
    } finally {
      client.release(true);
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.#commits.end(), this.#reads.end()]);
  }

  async #query(text: string, ...values: unknown[]) {
    if (this.#reads.waitingCount >= MAX_WAITING_QUERIES) {
      fail("server_full", `${MAX_WAITING_QUERIES} queries are waiting for Postgres. Try again.`);
    }
    return (await this.#reads.query(text, values)).rows;
  }
}
