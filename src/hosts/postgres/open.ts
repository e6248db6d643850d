// Connects to Postgres, sets up the schema, and says in words what stands in the way.
import type { Pool, PoolClient } from "pg";
import { retry } from "../../base/backoff.ts";
import { fail, messageOf, RollroomError } from "../../base/error.ts";
import type { Rule } from "../../base/validate.ts";
import { PgDatabase } from "./pg-database.ts";
import { SCHEMA, SCHEMA_VERSION } from "./schema.ts";

const READ_CONNECTIONS = 4;
/** A database that starts together with its servers takes a few seconds. */
const START_WAIT_MS = 10_000;
const START_RETRY_MS = 250;
/** Postgres's codes for "starting up" and "too many connections". */
const PASSING_STATES = ["57P03", "53300"];

export const aDatabaseUrl: Rule = [
  'a connection string, like "postgres://user:password@host/database"',
  (value) => typeof value === "string" && /^postgres(ql)?:\/\//i.test(value.trim()),
];

/** Node gives no message for a name whose addresses all refuse. */
export const troubleOf = (thrown: unknown): string =>
  messageOf(thrown) || `${Object(thrown).code ?? "no connection"}`;

async function versionIn(client: PoolClient): Promise<number | undefined> {
  const tables = "SELECT FROM pg_tables WHERE schemaname = 'rollroom' AND tablename = 'schema'";
  if (!(await client.query(tables)).rowCount) return undefined;
  return (await client.query("SELECT version FROM rollroom.schema")).rows[0].version;
}

/** Of several processes that start at once, one makes the tables, and the others wait for it. */
async function setUp(client: PoolClient): Promise<void> {
  const [{ server_encoding: encoding }] = (await client.query("SHOW server_encoding")).rows;
  if (encoding !== "UTF8") {
    fail("bad_option", `The database's encoding is ${encoding}. Create it with ENCODING 'UTF8'.`);
  }
  await client.query(`
    BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL idle_in_transaction_session_timeout = '5s';
    SELECT pg_advisory_xact_lock(hashtext('rollroom.schema'));
  `);
  const version = await versionIn(client);
  await client.query(`${version === undefined ? SCHEMA : ""} COMMIT`);
  if (version !== undefined && version > SCHEMA_VERSION) {
    fail(
      "bad_option",
      `The database is in format ${version}, from a later release of Rollroom. Run that release.`,
    );
  }
}

async function prepare(pool: Pool): Promise<void> {
  const client = await pool.connect();
  // A connection that breaks fails its query too.
  client.on("error", () => {});
  await setUp(client).finally(() => client.release(true));
}

/** An error that Postgres itself gave has a severity, and one from the network has none. */
const mayPass = (thrown: unknown): boolean =>
  !(thrown instanceof RollroomError || thrown instanceof TypeError) &&
  (!Object(thrown).severity || PASSING_STATES.includes(Object(thrown).code));

/** A query that takes over `timeoutMs` fails, and its connection is replaced. @throws `bad_option` */
export async function openDatabase(url: string, timeoutMs: number): Promise<PgDatabase> {
  const { default: pg } = await import("pg").catch(() =>
    fail("bad_option", "A cluster needs the package pg. Install it: npm install pg"),
  );
  const poolOf = (max: number): Pool =>
    new pg.Pool({
      connectionString: url.trim(),
      application_name: "rollroom",
      max,
      connectionTimeoutMillis: timeoutMs,
      query_timeout: timeoutMs,
      // An idle connection that breaks is dropped, and the next query tells if the database has gone.
    }).on("error", () => {});
  const reads = poolOf(READ_CONNECTIONS);
  const database = new PgDatabase(poolOf(1), reads);
  const untilMs = performance.now() + START_WAIT_MS;
  try {
    await retry(
      () => prepare(reads),
      (thrown) => mayPass(thrown) && performance.now() < untilMs && START_RETRY_MS,
    );
    return database;
  } catch (thrown) {
    await database.close();
    if (thrown instanceof RollroomError) throw thrown;
    return fail("bad_option", `Cannot use the Postgres at the cluster's url: ${troubleOf(thrown)}`);
  }
}
