import type { Awaitable } from "../../base/awaitable.ts";
import { Moved } from "../../protocol/closing.ts";
import type { Rows } from "../../storage/rows.ts";
import type { Change, Database, RoomRecord, Stored } from "./database.ts";
import type { Claim, Lease } from "./lease.ts";

/** A room, a queue or a share of the limits, for as long as this process owns it. */
export class Holding {
  /** The calls and sockets that count on it to stay. */
  uses = 0;
  isHeld = true;
  /** As read with the claim. Whoever changes them in the database keeps them up to date. */
  readonly rows: Rows;
  record: RoomRecord | undefined;
  readonly lease: Lease;
  readonly #claim: Claim;

  constructor(lease: Lease, claim: Claim, { rows, record }: Stored) {
    this.lease = lease;
    this.#claim = claim;
    this.rows = rows;
    this.record = record;
  }

  get name(): string {
    return this.#claim.name;
  }

  /** As `Lease.change`. With no `edit`, it proves that the process is still the owner. */
  change(isUrgent: boolean, edit?: (change: Change) => void): Promise<void> {
    if (this.isHeld) return this.lease.change(this.#claim, isUrgent, edit);
    const refusal = Promise.reject(new Moved());
    refusal.catch(() => {});
    return refusal;
  }
}

/** Adds to a change, in which a later write of a key replaces an earlier one. */
export function addRows(change: Change, rows: Rows, deleted: readonly string[]): void {
  for (const key of deleted) {
    change.rows.delete(key);
    change.deleted.add(key);
  }
  for (const [key, value] of rows) change.rows.set(key, value);
}

const NOTHING = (): Stored => ({ rows: new Map(), record: undefined });

/** All that this process owns, by name. */
export class Holdings {
  /** While set, nothing more is claimed. */
  draining = false;
  readonly #database: Database;
  readonly #lease: () => Lease | undefined;
  readonly #held = new Map<string, Holding>();
  readonly #loading = new Map<string, Promise<void>>();

  constructor(database: Database, lease: () => Lease | undefined) {
    this.#database = database;
    this.#lease = lease;
  }

  get all(): Holding[] {
    return [...this.#held.values()];
  }

  /** Ends the lease if its time is up. */
  checkLease(): void {
    this.#lease();
  }

  find(name: string): Holding | undefined {
    return this.#lease() && this.#held.get(name);
  }

  /**
   * Claims and reads it, unless the process has it. The caller counts `uses` down again.
   *
   * @throws `Moved` if another process has it, or this one can take nothing.
   */
  use(name: string): Awaitable<Holding> {
    const take = (): Holding => {
      const holding = this.find(name);
      if (!holding) throw new Moved();
      holding.uses++;
      return holding;
    };
    if (this.find(name)) return take();
    const loading = this.#loading.get(name) ?? this.#load(name);
    this.#loading.set(name, loading);
    return loading.finally(() => this.#loading.delete(name)).then(take);
  }

  /** Resolves once all its changes are stored, and another process can have it. */
  release(holding: Holding): Promise<void> {
    const released = holding.change(true, (change) => {
      // To write the record is also to measure the room.
      change.record = holding.record;
      change.releases = true;
    });
    this.#forget(holding);
    return released;
  }

  /** The lease has ended. */
  clear(): void {
    for (const holding of this.all) this.#forget(holding);
  }

  #forget(holding: Holding): void {
    holding.isHeld = false;
    if (this.#held.get(holding.name) === holding) this.#held.delete(holding.name);
  }

  async #load(name: string): Promise<void> {
    const lease = this.#lease();
    const claim = !this.draining && (await lease?.claim(name));
    if (!(lease && claim)) return;
    // Only now, since the last owner may have written until the moment of the claim.
    const stored = await this.#database.read(name).catch(() => undefined);
    const holding = new Holding(lease, claim, stored ?? NOTHING());
    if (stored && lease.check() && !this.draining) this.#held.set(name, holding);
    else void this.release(holding);
  }
}
