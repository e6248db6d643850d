import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { loadDigest } from "../base/digest.ts";
import { fail } from "../base/error.ts";
import { check } from "../base/validate.ts";
import { importRooms, type Outcome } from "../hosts/postgres/import-rooms.ts";
import { aDatabaseUrl, openDatabase, troubleOf } from "../hosts/postgres/open.ts";
import { FILE_NAME } from "../hosts/process/sqlite/database.ts";
import { openSqliteStore } from "../hosts/process/sqlite/open.ts";
import { type Arguments, type Command, EXIT } from "./command.ts";

/** For one transaction's rooms, over a slow link. */
const QUERY_TIMEOUT_MS = 300_000;

const roomsOf = (count: number): string => `${count} room${count === 1 ? "" : "s"}`;

function readArguments({ positionals, options }: Arguments): { folder: string; url: string } {
  const [typed, ...more] = positionals;
  if (!typed || more.length) fail("bad_option", "Name one folder: rollroom move DATA_DIR");
  const folder = resolve(typed);
  if (!existsSync(join(folder, FILE_NAME))) {
    fail("bad_option", `${folder} has no ${FILE_NAME}. Name a server's dataDir.`);
  }
  const url = options.to?.at(-1) ?? process.env.DATABASE_URL;
  if (!url) fail("bad_option", "Name the database with --to, or in DATABASE_URL.");
  check("bad_option", options.to ? "--to" : "DATABASE_URL", url, aDatabaseUrl);
  return { folder, url };
}

async function run(args: Arguments): Promise<number> {
  const { folder, url } = readArguments(args);
  await import("node:sqlite").catch(() =>
    fail("bad_option", "This needs Node 22.13 or later, or Bun: bunx --bun rollroom move"),
  );
  await loadDigest();
  const store = await openSqliteStore(folder, {});
  const counts: Record<Outcome | "damaged", number> = {
    copied: 0,
    present: 0,
    taken: 0,
    damaged: 0,
  };
  const damaged = (id: string): void => {
    counts.damaged++;
    console.log(
      `Left behind: "${id}" has damaged pages. Start its server once with salvage: true.`,
    );
  };
  const database = await openDatabase(url, QUERY_TIMEOUT_MS);
  try {
    for await (const [id, outcome] of importRooms(database, store.wholeRooms(damaged))) {
      counts[outcome]++;
      if (outcome === "taken") console.log(`Left behind: the database has another room "${id}".`);
    }
  } catch (thrown) {
    const why = `Stopped after ${roomsOf(counts.copied)}: ${troubleOf(thrown)}`;
    fail("bad_option", `${why}\nRun the command again to go on.`);
  } finally {
    store.close();
    await database.close();
  }
  const present = counts.present ? ` It had ${roomsOf(counts.present)} already.` : "";
  console.log(
    `Copied ${roomsOf(counts.copied)} into the database.${present} ${folder} still has its own.`,
  );
  return counts.taken + counts.damaged ? EXIT.faulty : EXIT.ok;
}

export const move: Command = {
  usage: "DATA_DIR",
  summary: "Copy a stopped server's rooms into a cluster's Postgres.",
  options: { to: { value: "URL", help: "The database. Default: DATABASE_URL." } },
  run,
};
