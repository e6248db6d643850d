// Elo ratings in a D1 database. Rollroom keeps none: it asks `authorize`, and tells `onEnd`.

/** The part of D1 that is used here. */
export interface Database {
  prepare(sql: string): Statement;
  batch(statements: Statement[]): Promise<{ results: { change?: number | null }[] }[]>;
}

interface Statement {
  bind(...values: unknown[]): Statement;
}

const FIRST_RATING = 1000;
const MAX_CHANGE = 32;

/** A row for each player and match. The match's key makes a second delivery of its end harmless. */
const TABLE =
  "CREATE TABLE IF NOT EXISTS changes (user TEXT, match TEXT, change INTEGER, PRIMARY KEY (user, match))";

export async function ratingOf(db: Database, userId: string): Promise<number> {
  const [, sum] = await db.batch([
    db.prepare(TABLE),
    db.prepare("SELECT SUM(change) AS change FROM changes WHERE user = ?").bind(userId),
  ]);
  return FIRST_RATING + (sum?.results[0]?.change ?? 0);
}

export async function recordWin(
  db: Database,
  key: string,
  winnerId: string,
  loserId: string,
): Promise<void> {
  const advantage = (await ratingOf(db, winnerId)) - (await ratingOf(db, loserId));
  const change = Math.round(MAX_CHANGE / (1 + 10 ** (advantage / 400)));
  const insert = db.prepare("INSERT OR IGNORE INTO changes VALUES (?, ?, ?)");
  await db.batch([insert.bind(winnerId, key, change), insert.bind(loserId, key, -change)]);
}
