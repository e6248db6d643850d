import { fail } from "../../../base/error.ts";
import { lacksSeatedUsers } from "../../../storage/migrations/index.ts";
import { Database, type Driver, SCHEMA_VERSION } from "./database.ts";
import { readSeatedUsers } from "./seated-users.ts";

/** A checkpoint holds up every room while it waits for the disk, so they are rare: 40 MB apart. */
const CHECKPOINT_PAGES = 10_000;

/** Opens the file that a server keeps its rooms in, and brings its tables up to date. */
export function connect(driver: Driver, path: string): Database {
  const db = new Database(driver, path);
  try {
    const version = db.lock().number("PRAGMA user_version");
    if (version > SCHEMA_VERSION) {
      fail(
        "bad_option",
        `options.dataDir is in format ${version}, from a later release of Rollroom. Run that release.`,
      );
    }
    if (!version) db.allowShrinking();
    db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    db.exec(`PRAGMA wal_autocheckpoint = ${CHECKPOINT_PAGES}`);
    return db.addTables(lacksSeatedUsers(version) ? readSeatedUsers(db) : undefined);
  } catch (thrown) {
    db.close();
    throw thrown;
  }
}
