import { pause, setTimer } from "../../base/timers.ts";
import { Moved } from "../../protocol/closing.ts";
import { bytesIn } from "../../server/runner/storage.ts";
import type { Change, Commit, Database, Status } from "./database.ts";

/** How long a change that no one waits for may stay unwritten. */
export const COMMIT_EVERY_MS = 100;
/** A lease is renewed this many times in its length, and given up one such step before its end. */
const STEPS = 6;
const RETRY_MS = 50;
/** A commit takes no further room past this, so that it cannot outlast the lease that it renews. */
export const MAX_COMMIT_BYTES = 16 << 20;

/** A name that this process owns. */
export interface Claim {
  readonly name: string;
  readonly epoch: number;
}

export interface LeaseHolder {
  readonly leaseMs: number;
  status(): Status;
  /** The last moment to add to a commit. */
  committing(): void;
  /** Hears how each try of a commit went: with its error, or with nothing. */
  tried(thrown?: unknown): void;
  /** Called once. From then on the process must act as if it owned nothing. */
  ended(why: string): void;
}

interface Promised<T> {
  readonly done: Promise<T>;
  resolve(value: T): void;
  reject(thrown: unknown): void;
}

interface Pending extends Promised<void> {
  readonly change: Change;
  readonly sinceMs: number;
}

type Wanted = Map<string, Promised<Claim | undefined>>;

function promised<T>(): Promised<T> {
  let settle = {} as Omit<Promised<T>, "done">;
  const done = new Promise<T>((resolve, reject) => {
    settle = { resolve, reject };
  });
  // Not every change is waited for.
  done.catch(() => {});
  return { ...settle, done };
}

/**
 * One lease of a process, and the commits that renew it. One commit is under way at a time, and takes
 * all that has changed since the last. A lease that has ended stays so: the process gets a new one.
 *
 * The database counts the lease from when it runs a commit. This counts it from when the commit was
 * sent, and stops a step short, so the process lets go before anyone else can take over.
 */
export class Lease {
  readonly id: string;
  readonly #database: Database;
  readonly #holder: LeaseHolder;
  readonly #stepMs: number;
  /** By name, oldest first. */
  readonly #pending = new Map<string, Pending>();
  readonly #wanted: Wanted = new Map();
  /** What the commit under way took of those two. */
  #sent: { pending: Map<string, Pending>; wanted: Wanted } | null = null;
  #number = 0;
  #heldUntilMs = 0;
  #commitAtMs = Infinity;
  #cancelCommit = (): void => {};
  #cancelEnd = (): void => {};
  #hasEnded = false;

  /** `askedAtMs` is when the registration was sent. */
  constructor(id: string, database: Database, holder: LeaseHolder, askedAtMs: number) {
    this.id = id;
    this.#database = database;
    this.#holder = holder;
    this.#stepMs = holder.leaseMs / STEPS;
    this.#renewed(askedAtMs);
  }

  /** More waits than the next commit can take. */
  get isBehind(): boolean {
    let bytes = 0;
    for (const { change } of this.#pending.values()) bytes += bytesIn(change.rows);
    return bytes >= MAX_COMMIT_BYTES;
  }

  /** Ends the lease if its time is up, which after a freeze no timer may have noticed yet. */
  check(): boolean {
    if (performance.now() >= this.#heldUntilMs) this.end("It was not renewed in time.");
    return !this.#hasEnded;
  }

  /** Undefined if another process owns the name. @throws `restarting` if the lease ends first. */
  async claim(name: string): Promise<Claim | undefined> {
    // A commit makes its claims before its releases.
    await this.#pending.get(name)?.done;
    if (this.#hasEnded) throw new Moved();
    const wanted = this.#wanted.get(name) ?? promised();
    this.#wanted.set(name, wanted);
    this.commitIn(0);
    return wanted.done;
  }

  /** Adds to what the next commit does. Resolves once that is durable, and only while the lease is held. */
  change(
    { name, epoch }: Claim,
    isUrgent: boolean,
    edit?: (change: Change) => void,
  ): Promise<void> {
    let pending = this.#pending.get(name);
    if (!pending) {
      const nothing = { erases: false, record: undefined, releases: false };
      const change: Change = { name, epoch, deleted: new Set(), rows: new Map(), ...nothing };
      pending = { ...promised<void>(), change, sinceMs: performance.now() };
      if (this.#hasEnded) pending.reject(new Moved());
      else this.#pending.set(name, pending);
    }
    edit?.(pending.change);
    this.commitIn(isUrgent ? 0 : COMMIT_EVERY_MS);
    return pending.done;
  }

  /** For what the holder will add in `committing`, or a change in its status. */
  commitIn(delayMs: number): void {
    const atMs = performance.now() + delayMs;
    if (atMs >= this.#commitAtMs) return;
    this.#commitAtMs = atMs;
    if (!this.#sent) this.#setTimer();
  }

  /** A row that has been written, and may not be in the database yet. */
  unwritten(name: string, key: string): Uint8Array | undefined {
    const rowIn = (pending?: Map<string, Pending>) => pending?.get(name)?.change.rows.get(key);
    return rowIn(this.#pending) ?? rowIn(this.#sent?.pending);
  }

  /** Resolves once every change so far is durable, or the lease has ended. */
  async settled(): Promise<void> {
    const all = [...this.#pending.values(), ...(this.#sent?.pending.values() ?? [])];
    if (all.length) this.commitIn(0);
    await Promise.allSettled(all.map(({ done }) => done));
  }

  end(why: string): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.#cancelCommit();
    this.#cancelEnd();
    this.#holder.ended(why);
    for (const waiting of [this.#sent?.pending, this.#sent?.wanted, this.#pending, this.#wanted]) {
      for (const { reject } of waiting?.values() ?? []) reject(new Moved());
      waiting?.clear();
    }
  }

  #renewed(askedAtMs: number): void {
    const nowMs = performance.now();
    // A database that falls behind for a whole lease counts as away, which bounds what waits for it.
    const [oldest] = this.#pending.values();
    const fromMs = Math.min(askedAtMs, oldest?.sinceMs ?? Infinity);
    this.#heldUntilMs = fromMs + this.#holder.leaseMs - this.#stepMs;
    this.#cancelEnd();
    this.#cancelEnd = setTimer(this.#heldUntilMs - nowMs, () =>
      this.end("It was not renewed in time."),
    );
    this.#commitAtMs = Math.min(this.#commitAtMs, askedAtMs + this.#stepMs);
    this.#setTimer();
  }

  #setTimer(): void {
    this.#cancelCommit();
    if (this.#hasEnded) return;
    const delayMs = Math.max(0, this.#commitAtMs - performance.now());
    this.#cancelCommit = setTimer(delayMs, () => void this.#commit());
  }

  #take(): Map<string, Pending> {
    const taken = new Map<string, Pending>();
    let bytes = 0;
    for (const [name, pending] of this.#pending) {
      if (bytes >= MAX_COMMIT_BYTES) break;
      bytes += bytesIn(pending.change.rows);
      taken.set(name, pending);
      this.#pending.delete(name);
    }
    this.#commitAtMs = this.#pending.size ? -Infinity : Infinity;
    return taken;
  }

  async #commit(): Promise<void> {
    const { leaseMs } = this.#holder;
    this.#holder.committing();
    const sent = { pending: this.#take(), wanted: new Map(this.#wanted) };
    this.#wanted.clear();
    this.#sent = sent;
    this.#cancelCommit();
    const commit: Commit = {
      number: ++this.#number,
      leaseMs,
      status: this.#holder.status(),
      claims: [...sent.wanted.keys()],
      changes: [...sent.pending.values()].map(({ change }) => change),
    };
    while (this.check()) {
      const askedAtMs = performance.now();
      const epochs = await this.#database.commit(this.id, commit).catch((thrown) => {
        if (!this.#hasEnded) this.#holder.tried(thrown);
        return undefined;
      });
      if (epochs === null) this.end("The database had ended it.");
      // An answer that waited out a freeze is not passed on: another process may have the rooms by now.
      if (!this.check()) return;
      if (!epochs) {
        await pause(RETRY_MS);
        continue;
      }
      this.#holder.tried();
      this.#sent = null;
      this.#renewed(askedAtMs);
      for (const { resolve } of sent.pending.values()) resolve();
      for (const [name, { resolve }] of sent.wanted) {
        const epoch = epochs.get(name);
        resolve(epoch === undefined ? undefined : { name, epoch });
      }
      return;
    }
  }
}
