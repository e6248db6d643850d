// What one process asks of Postgres, from which one can work out how many Postgres carries.
import pg from "pg";
import { query } from "../../test/cluster/postgres.ts";
import { percent, type Row } from "../benchmark.ts";
import { meter } from "../proc.ts";
import { Load, SETUPS, type Settings, stop } from "./setups.ts";

const MEMBERS = 100;
const SURVEYS = 200;

async function counters(url: string): Promise<Record<"commits" | "walBytes", number>> {
  const text = `SELECT sum(last_commit)::float8 AS commits,
    (pg_current_wal_lsn() - '0/0')::float8 AS "walBytes" FROM rollroom.processes`;
  return (await query(url, text))[0];
}

/** Each process asks twice a second who the others are, so this part grows with their square. */
async function surveyMs({ url, pid }: { url: string; pid: number }): Promise<number> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    await client.query(
      `INSERT INTO rollroom.processes SELECT gen_random_uuid(), now() + interval '1 hour', 0, profile, status
       FROM rollroom.processes, generate_series(2, ${MEMBERS})`,
    );
    const limits = { rooms: 1e9, bytes: 1e15, unplayedBytes: 1e15 };
    const [read, startMs] = [meter(pid), performance.now()];
    for (let i = 0; i < SURVEYS; i++) await client.query("SELECT rollroom.survey(0, $1)", [limits]);
    return (read() * (performance.now() - startMs)) / SURVEYS;
  } finally {
    await client.end();
  }
}

export async function commits(settings: Settings, rooms: number, seconds: number): Promise<Row> {
  const setup = await SETUPS.postgres(settings);
  const load = new Load(setup, settings);
  try {
    await load.fillTo(rooms);
    const before = await counters(setup.database.url);
    const { database, lost } = await load.measure(seconds);
    const after = await counters(setup.database.url);
    if (lost) throw new Error("A socket was dropped.");
    load.leave();
    const rate = (after.commits - before.commits) / seconds;
    return {
      rooms,
      "commits a second": rate.toFixed(1),
      "Postgres's CPU": percent(database),
      "for each commit": `${((1000 * database) / rate).toFixed(1)} ms`,
      "its log": `${((after.walBytes - before.walBytes) / seconds / 1000).toFixed(0)} kB/s`,
      [`a survey of ${MEMBERS} processes`]: `${(await surveyMs(setup.database)).toFixed(2)} ms`,
    };
  } finally {
    load.leave();
    await stop(setup);
  }
}
