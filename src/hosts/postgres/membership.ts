import { backoffMs } from "../../base/backoff.ts";
import { fail } from "../../base/error.ts";
import { pause } from "../../base/timers.ts";
import { type LogOptions, writeLog } from "../../server/log/log.ts";
import type { Database, Profile, Status, StorageLimits, Survey } from "./database.ts";
import { Lease } from "./lease.ts";
import { troubleOf } from "./open.ts";

const SURVEY_EVERY_MS = 500;
const REJOIN_BACKOFF = { firstMs: 50, maxMs: 500 };

/** What a profile has besides what is new with each lease. */
export type Description = Omit<Profile, "id" | "password" | "proof">;

/** The rest of the process. */
export interface Participant extends LogOptions {
  readonly leaseMs: number;
  readonly limits: StorageLimits;
  now(): number;
  status(): Status;
  committing(): void;
  /** The lease has ended. The process owns nothing now. */
  lost(): void;
  surveyed(survey: Survey): void;
}

/** Keeps a process in the cluster: gets it a lease, and a new one if that ends, and watches the others. */
export class Membership {
  /** Both are set while the process has a lease. */
  profile: Profile | undefined;
  #lease: Lease | undefined;
  readonly #database: Database;
  readonly #process: Participant;
  /** By member. `since` counts the surveys that had begun by then. */
  readonly #watched = new Map<string, { since: number; listeners: Set<() => void> }>();
  #surveys = 0;
  #awaySinceMs: number | undefined;
  #hasLeft = false;

  constructor(database: Database, process: Participant) {
    this.#database = database;
    this.#process = process;
  }

  /** Undefined while the process has none. */
  get lease(): Lease | undefined {
    return this.#lease?.check() ? this.#lease : undefined;
  }

  /** Why rooms cannot be stored, if they cannot. Anyone may ask, so it names no host or user. */
  get trouble(): string | undefined {
    if (this.#awaySinceMs !== undefined) return "Postgres is away. The log has the cause.";
    return this.lease ? undefined : "This process has no lease from Postgres.";
  }

  /** @throws `bad_option` if the database serves another game, or what the database throws. */
  async join(description: Description): Promise<void> {
    const { members } = await this.#survey();
    const other = members.find(({ game }) => game !== description.game);
    if (other) {
      fail(
        "bad_option",
        `The database is in use by the game "${other.game}". Give each game a database of its own.`,
      );
    }
    await this.#register(description);
    void this.#keepSurveying();
  }

  /** Calls `listener` if that member's lease ends. Returns a function that cancels this. */
  watch(memberId: string, listener: () => void): () => void {
    const watched = this.#watched.get(memberId) ?? { since: this.#surveys, listeners: new Set() };
    this.#watched.set(memberId, watched);
    watched.listeners.add(listener);
    return () => void watched.listeners.delete(listener);
  }

  /** Stores what waits, and gives up the lease. If the database is away, the lease runs out instead. */
  async leave(): Promise<void> {
    this.#hasLeft = true;
    await this.lease?.settled();
    const { lease } = this;
    lease?.end("The process is stopping.");
    if (lease) await this.#database.unregister(lease.id).catch(() => {});
  }

  async #register(description: Description, formerId?: string): Promise<void> {
    const process = this.#process;
    const [id, password, proof] = [crypto.randomUUID(), crypto.randomUUID(), crypto.randomUUID()];
    const profile = { ...description, id, password, proof };
    const askedAtMs = performance.now();
    await this.#database.register(profile, process.status(), process.leaseMs, formerId);
    if (this.#hasLeft) return;
    const ended = (why: string): void => {
      this.#lease = this.profile = undefined;
      process.lost();
      if (this.#hasLeft) return;
      const message = `${why} This process has stopped its rooms, and their players come back to whichever process takes them.`;
      writeLog(process, { level: "error", event: "lease_lost", roomId: "", message });
      void this.#rejoin(description, profile.id);
    };
    const holder = { ...process, ended, tried: (thrown: unknown) => this.#tried(thrown) };
    this.profile = profile;
    this.#lease = new Lease(profile.id, this.#database, holder, askedAtMs);
    this.#tried();
  }

  async #rejoin(description: Description, formerId: string): Promise<void> {
    for (let failures = 0; !this.#hasLeft; failures++) {
      try {
        return await this.#register(description, formerId);
      } catch (thrown) {
        this.#tried(thrown);
      }
      await pause(backoffMs(REJOIN_BACKOFF, failures, Math.random));
    }
  }

  #tried(thrown?: unknown): void {
    const sinceMs = this.#awaySinceMs;
    if (this.#hasLeft) return;
    if (!thrown && sinceMs !== undefined) {
      const downMs = Math.round(performance.now() - sinceMs);
      this.#awaySinceMs = undefined;
      writeLog(this.#process, { level: "info", event: "database_returned", roomId: "", downMs });
    } else if (thrown && sinceMs === undefined) {
      const message = troubleOf(thrown);
      this.#awaySinceMs = performance.now();
      writeLog(this.#process, { level: "error", event: "database_lost", roomId: "", message });
    }
  }

  async #survey(): Promise<Survey> {
    const number = ++this.#surveys;
    const survey = await this.#database.survey(this.#process.now(), this.#process.limits);
    const present = new Set(survey.members.map(({ id }) => id));
    for (const [id, { since, listeners }] of this.#watched) {
      // A member may have joined while this survey was on its way.
      if (present.has(id) || since >= number) continue;
      this.#watched.delete(id);
      for (const listener of listeners) listener();
    }
    if (!this.#hasLeft) this.#process.surveyed(survey);
    return survey;
  }

  async #keepSurveying(): Promise<void> {
    while (!this.#hasLeft) {
      // If the database is away, the commits say so.
      await this.#survey().catch(() => {});
      await pause(SURVEY_EVERY_MS);
    }
  }
}
