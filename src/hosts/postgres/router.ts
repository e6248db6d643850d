import type { Awaitable } from "../../base/awaitable.ts";
import { fail, RollroomError } from "../../base/error.ts";
import { pause } from "../../base/timers.ts";
import { Moved } from "../../protocol/closing.ts";
import { versionMismatch } from "../../protocol/identity.ts";
import type { Database, Member, Whereabouts } from "./database.ts";
import type { Holdings } from "./holdings.ts";
import type { Membership } from "./membership.ts";
import { Placement, suitable, type Wish } from "./placement.ts";
import { OutOfReach, Probes } from "./probes.ts";
import { nameOf, type Target } from "./targets.ts";

/** After a lease's length, a dead owner has been replaced. This is the time to reach the new one. */
const SPARE_MS = 2000;
const RETRY_MS = [0, 10, 30, 100];

/** One call or socket on its way. Each way to deliver it throws `Moved` to have the owner sought anew. */
export interface Errand<T> {
  readonly target: Target;
  /** Where it should live, unless it is a stored room, which has its own version and region. */
  readonly wish: Wish;
  /** Another process has chosen this one already. */
  readonly prefersHere?: boolean;
  here(): Awaitable<T>;
  there(owner: Member): Awaitable<T>;
  /** For a room that does not exist, if the errand would not make it. So a miss writes nothing. */
  readonly nowhere?: (() => Awaitable<T>) | undefined;
  /** No one waits for it any more. */
  isAbandoned?(): boolean;
}

/** Finds the process that owns a target, or is to own it, and waits out a failover. */
export class Router {
  /** How many errands are on their way. */
  underWay = 0;
  readonly #database: Database;
  readonly #membership: Membership;
  readonly #holdings: Holdings;
  readonly #placement = new Placement();
  readonly #probes = new Probes();
  readonly #patienceMs: number;

  constructor(database: Database, membership: Membership, holdings: Holdings, leaseMs: number) {
    this.#database = database;
    this.#membership = membership;
    this.#holdings = holdings;
    this.#patienceMs = leaseMs + SPARE_MS;
  }

  /** @throws `restarting`, or what the errand throws. */
  deliver<T>(errand: Errand<T>): Promise<T> {
    this.underWay++;
    return this.#keepTrying(errand).finally(() => {
      this.underWay--;
      this.#probes.movedOn(errand);
    });
  }

  async #keepTrying<T>(errand: Errand<T>): Promise<T> {
    const untilMs = performance.now() + this.#patienceMs;
    const tried = new Set<string>();
    for (let tries = 0; ; tries++) {
      try {
        return await this.#try(errand, untilMs, tried);
      } catch (thrown) {
        if (!(thrown instanceof Moved)) throw thrown;
      }
      if (performance.now() >= untilMs || errand.isAbandoned?.()) {
        fail("restarting", "The process that has the room does not answer. Try again soon.");
      }
      await pause(RETRY_MS[tries] ?? RETRY_MS.at(-1));
    }
  }

  async #try<T>(errand: Errand<T>, untilMs: number, tried: Set<string>): Promise<T> {
    const name = nameOf(errand.target);
    if (this.#holdings.find(name)) return errand.here();
    const found = await this.#find(name);
    this.#probes.movedOn(errand, found.owner?.id);
    const probed =
      found.owner && this.#probes.wait(found.owner.id, errand, untilMs - performance.now());
    if (probed) {
      await probed;
      throw new Moved();
    }
    if (!(found.owner || found.room) && errand.nowhere) return errand.nowhere();
    const owner = found.owner ?? this.#choose(errand, found, tried);
    if (owner.id === this.#membership.profile?.id) return errand.here();
    try {
      return await errand.there(owner);
    } catch (thrown) {
      if (found.owner && thrown instanceof OutOfReach) this.#probes.failed(owner.id, errand);
      else this.#probes.movedOn(errand);
      throw thrown;
    }
  }

  #find(name: string): Promise<Whereabouts> {
    return this.#database.find(name).catch((thrown) => {
      if (thrown instanceof RollroomError) throw thrown;
      if (this.#membership.lease) throw new Moved();
      if (this.#holdings.draining) fail("restarting", "The server is restarting.");
      return fail("restarting", "The server cannot reach its database. Try again soon.");
    });
  }

  #choose(
    { target, wish, prefersHere }: Errand<unknown>,
    { room, members }: Whereabouts,
    tried: Set<string>,
  ): Member {
    const preferredId = prefersHere ? this.#membership.profile?.id : undefined;
    const chosen = this.#placement.choose(suitable(members, room ?? wish, tried), preferredId);
    if (!chosen && this.#holdings.draining) fail("restarting", "The server is restarting.");
    // Not even this process has a lease, but the database answers, so it is about to get one.
    if (!chosen) throw new Moved();
    // A stranger may name any version, and must not get a directory for each.
    if (target.kind === "queue" && !chosen.versions.includes(target.version)) {
      throw versionMismatch(target.version, chosen.versions[0] as number);
    }
    tried.add(chosen.id);
    return chosen;
  }
}
