// Which process gets a room or a queue that has no owner.
import type { Member } from "./database.ts";

export interface Wish {
  /** Of the game. Null: the newest that any process has. */
  readonly version: number | null;
  readonly region: string | null;
}

/** A member's load is up to this old. */
const LOAD_AGE_MS = 1000;
/** What a room that was just placed is taken to add: itself, and a few players. */
const NEW_ROOM_LOAD = 4;

const newestOf = ({ versions }: Member): number => versions[0] as number;

/**
 * The members that suit a wish equally well. Each test narrows them, unless it would leave none.
 * `tried` has the ids of those that did not take it: one that has just died still has its lease.
 */
export function suitable(
  members: readonly Member[],
  { version, region }: Wish,
  tried?: ReadonlySet<string>,
): Member[] {
  const staying = members.filter(({ draining }) => !draining);
  const newest = Math.max(...staying.map(newestOf));
  const tests: ((member: Member) => boolean)[] = [
    (it) => version !== null && it.versions.includes(version),
    // During a deploy, a room that can go to a new process is spared a second move.
    (it) => newestOf(it) === newest,
    (it) => !it.full,
    (it) => it.region === region,
    (it) => !tried?.has(it.id),
  ];
  return tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), staying);
}

/** Chooses the least loaded, counting the rooms that it has placed since their loads were reported. */
export class Placement {
  /** Oldest first. */
  readonly #recent: { readonly id: string; readonly atMs: number }[] = [];
  readonly #counts = new Map<string, number>();

  /** `preferredId` gets the room whatever its load, if it is among the `candidates`. */
  choose(candidates: readonly Member[], preferredId?: string): Member | undefined {
    const nowMs = performance.now();
    while (this.#recent[0] && this.#recent[0].atMs < nowMs - LOAD_AGE_MS) {
      this.#count((this.#recent.shift() as { id: string }).id, -1);
    }
    const shareOf = ({ id, load, maxRooms }: Member): number =>
      (load + NEW_ROOM_LOAD * (this.#counts.get(id) ?? 0)) / maxRooms;
    // Equals are taken at random, or all processes would choose the same one.
    const ranked = candidates
      .map((member) => ({ member, share: shareOf(member), tie: Math.random() }))
      .sort((a, b) => a.share - b.share || a.tie - b.tie);
    const chosen = (ranked.find(({ member }) => member.id === preferredId) ?? ranked[0])?.member;
    if (!chosen) return undefined;
    this.#recent.push({ id: chosen.id, atMs: nowMs });
    this.#count(chosen.id, 1);
    return chosen;
  }

  #count(id: string, change: number): void {
    const count = (this.#counts.get(id) ?? 0) + change;
    if (count) this.#counts.set(id, count);
    else this.#counts.delete(id);
  }
}
