import { noFigures, type RoomFigures } from "../../room/figures.ts";
import type { RoomStatus } from "../../room/match/status.ts";
import type { Room } from "../../room/room.ts";
import { type RoomSummary, summaryOf } from "../../room/summary.ts";
import { inRange } from "../../server/find-rooms.ts";
import type { RoomRange } from "../../server/host.ts";
import type { RoomRunner } from "../../server/runner/runner.ts";

/** A room stays loaded this long after it empties, so that a short break causes no reset. */
const UNLOAD_AFTER_MS = 60_000;

/** No engine tells what an object takes. A parsed payload of small objects comes near this. */
const HELD_PER_PAYLOAD_BYTE = 16;
/** The state, and the keyframe that joiners share. */
const HELD_PER_SNAPSHOT_BYTE = 2;

export type Runner = RoomRunner<undefined>;

interface Entry {
  readonly runner: Runner;
  usedAtMs: number;
  /** As of the last `update`. */
  heldBytes: number;
}

function addFigures(sum: RoomFigures, more: RoomFigures): RoomFigures {
  for (const name of Object.keys(sum) as (keyof RoomFigures)[]) sum[name] += more[name];
  return sum;
}

function heldBy({ stopped, life: { journal } }: Room): number {
  if (stopped || !journal) return 0;
  const { creation, stateSize } = journal;
  return HELD_PER_PAYLOAD_BYTE * creation.payload.length + HELD_PER_SNAPSHOT_BYTE * stateSize.bytes;
}

/** The rooms that are in memory, and what they hold of it. */
export class LoadedRooms {
  /** An estimate. */
  heldBytes = 0;
  readonly running = new Set<Runner>();
  /** In order of last use. */
  readonly #entries = new Map<string, Entry>();
  readonly #unloadedFigures = noFigures();

  get all(): Runner[] {
    return [...this.#entries.values()].map(({ runner }) => runner);
  }

  /** Of the rooms that are running. */
  get statuses(): RoomStatus[] {
    const running = this.all.filter(({ room }) => room.running);
    return running.map((runner) => runner.call({ name: "status", argument: null }) as RoomStatus);
  }

  /** The rooms and their sockets, counted together. */
  get load(): number {
    const socketsIn = ({ room }: Runner): number => room.life.match?.connections.peers.size ?? 0;
    return this.all.reduce((sum, runner) => sum + 1 + socketsIn(runner), 0);
  }

  /** Of every room that this process has run. */
  get figures(): RoomFigures {
    const sum = { ...this.#unloadedFigures };
    return this.all.reduce((total, runner) => addFigures(total, runner.room.context.figures), sum);
  }

  /** Of the rooms that are running. */
  summaries(range: RoomRange): RoomSummary[] {
    const { userId } = range;
    const isWanted = ({ players }: RoomSummary): boolean =>
      userId === undefined || players.some((it) => it.userId === userId);
    const all = this.all.flatMap(({ room: { id, running, life } }) =>
      running ? summaryOf(id, life.journal?.meta, life.match) : [],
    );
    return inRange(all.filter(isWanted), range);
  }

  /** Undefined too for a runner that has stopped, and must be replaced. */
  find(id: string): Runner | undefined {
    const runner = this.#entries.get(id)?.runner;
    return runner?.room.stopped ? undefined : runner;
  }

  use(id: string, runner: Runner, nowMs: number): void {
    if (this.#entries.get(id)?.runner !== runner) this.unload(id);
    const entry = this.#entries.get(id) ?? { runner, usedAtMs: 0, heldBytes: 0 };
    entry.usedAtMs = nowMs;
    this.#entries.delete(id);
    this.#entries.set(id, entry);
    this.update(id);
  }

  /** Call it when the room may have started, stopped or grown. */
  update(id: string): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    const heldBytes = heldBy(entry.runner.room);
    this.heldBytes += heldBytes - entry.heldBytes;
    entry.heldBytes = heldBytes;
    if (entry.runner.room.running) this.running.add(entry.runner);
    else this.running.delete(entry.runner);
  }

  unload(id: string): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    entry.runner.room.unload();
    this.#entries.delete(id);
    this.running.delete(entry.runner);
    this.heldBytes -= entry.heldBytes;
    addFigures(this.#unloadedFigures, entry.runner.room.context.figures);
  }

  /** Unloads idle rooms until all but `spared` hold less than `maxBytes`. Returns whether they do. */
  shrinkTo(maxBytes: number, spared: string): boolean {
    const limit = maxBytes + (this.#entries.get(spared)?.heldBytes ?? 0);
    for (const [id, { runner }] of this.#entries) {
      if (this.heldBytes < limit) break;
      if (runner.idle && id !== spared) this.unload(id);
    }
    return this.heldBytes < limit;
  }

  /** Unloads the rooms that have been idle for long, and other idle ones past `maxCount`. */
  sweep(nowMs: number, maxCount: number): void {
    for (const [id, entry] of this.#entries) {
      const { runner, usedAtMs } = entry;
      const unwanted = runner.room.stopped || !runner.room.exists || this.#entries.size > maxCount;
      if (!runner.idle) entry.usedAtMs = nowMs;
      else if (unwanted || nowMs - usedAtMs > UNLOAD_AFTER_MS) this.unload(id);
      this.update(id);
    }
  }
}
