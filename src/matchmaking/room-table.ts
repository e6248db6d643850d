import { backoffMs } from "../base/backoff.ts";
import { RollroomError } from "../base/error.ts";
import { versionMismatch } from "../protocol/identity.ts";
import type {
  Inquiry,
  Notice,
  Occupancy,
  Report,
  Reservation,
} from "../room/reservations/inquiry.ts";
import type { Game } from "../sim/game-types.ts";
import { INQUIRY_BACKOFF, INQUIRY_RETRIES, MAX_QUEUE_ROOMS } from "./limits.ts";
import { OpenRooms } from "./open-rooms.ts";
import type { DirectoryPort, RoomRow } from "./port.ts";
import type { Queue, QueueMatch } from "./queues.ts";
import { SortedIds } from "./sorted-ids.ts";

/** A reservation on its way to a room, and who wants to hear how it went. */
export interface Request {
  readonly seats: Reservation;
  /** Of the game that its players have. */
  readonly version: number;
  readonly players: QueueMatch["players"];
  granted(roomId: string, nowMs: number): void;
  /** `error`: the room was to be new, and could not be made. */
  denied(error?: RollroomError): void;
}

/** What goes into one inquiry. */
class Batch {
  readonly requests: Request[] = [];
  readonly release: string[] = [];
  /** Called when the room has answered, or has failed to. */
  readonly listeners: (() => void)[] = [];
  askedAtMs = 0;
}

interface Entry {
  readonly id: string;
  region: string;
  version: number;
  /** As last reported, less the seats that were asked for since. */
  free: number;
  isNew: boolean;
  stored: RoomRow | undefined;
  /** The last report, and when it was asked for. */
  known: { readonly occupancy: Occupancy; readonly atMs: number } | undefined;
  failures: number;
  /** A room gets one inquiry at a time, so its answers cannot overtake each other. */
  asked: Batch | undefined;
  next: Batch | undefined;
}

type GameSize = Pick<Game, "version" | "maxPlayers">;

/** Why a room that was to be made for a request has not granted it. It runs other code than we do. */
function refusalOf(answer: Report | RollroomError, version: number): RollroomError {
  if (answer instanceof RollroomError) return answer;
  return answer.version === version
    ? new RollroomError("restarting", "The queue is being deployed. Try again soon.")
    : versionMismatch(version, answer.version);
}

const hasUser = ({ players }: Request): boolean => players.some((it) => it.userId !== undefined);

const seatsIn = (batch: Batch | undefined): number =>
  batch?.requests.reduce((sum, { seats }) => sum + seats.length, 0) ?? 0;

/** What a directory believes about its rooms, and the inquiries by which it learns and reserves. */
export class RoomTable {
  readonly ids = new SortedIds();
  readonly #queue: Queue;
  /** By version. */
  readonly #games: Map<number, GameSize>;
  readonly #newest: number;
  readonly #port: DirectoryPort;
  readonly #entries = new Map<string, Entry>();
  readonly #open = new OpenRooms<Entry>();
  /** The rooms whose next inquiry leaves with `flush`. */
  readonly #due = new Set<Entry>();
  /** The rooms that failed to answer, and when each is asked again. */
  readonly #retries = new Map<Entry, number>();

  constructor(
    queue: Queue,
    games: readonly GameSize[],
    port: DirectoryPort,
    rows: Iterable<readonly [string, RoomRow]>,
  ) {
    this.#queue = queue;
    this.#games = new Map(games.map((game) => [game.version, game]));
    this.#newest = Math.max(...this.#games.keys());
    this.#port = port;
    for (const [id, row] of rows) {
      // The room may have migrated since. If not, its first answer says so.
      const version = this.#games.get(row.version as number)?.version ?? this.#newest;
      const entry = Object.assign(this.#add(id, row.region, version), { stored: row });
      this.#setFree(entry, row.free);
    }
  }

  get deadlineMs(): number {
    let next = Infinity;
    for (const atMs of this.#retries.values()) next = Math.min(next, atMs);
    return next;
  }

  known(roomId: string): Entry["known"] {
    return this.#entries.get(roomId)?.known;
  }

  versionOf(roomId: string): number | undefined {
    return this.#entries.get(roomId)?.version;
  }

  /** Asks the fullest room that has the seats. Returns false if none has. */
  reserve(request: Request, region: string, avoided: readonly string[]): boolean {
    const hidden = avoided.flatMap((id) => this.#entries.get(id) ?? []);
    for (const entry of hidden) this.#open.delete(entry);
    const entry = this.#open.fullest(request.seats.length, request.version, region);
    for (const entry of hidden) this.#setFree(entry, entry.free);
    if (entry) this.#request(entry, request);
    return !!entry;
  }

  reserveInNewRoom(request: Request, region: string): void {
    if (this.#entries.size >= MAX_QUEUE_ROOMS) {
      const why = `The queue has its ${MAX_QUEUE_ROOMS} rooms. Try again later, or split it with byRegion.`;
      request.denied(new RollroomError("server_full", why));
      return;
    }
    const entry = this.#add(this.#port.randomId(), region, request.version);
    const { maxPlayers } = this.#games.get(request.version) as GameSize;
    Object.assign(entry, { isNew: true, free: this.#queue.size ?? maxPlayers });
    this.#request(entry, request);
  }

  release(roomId: string, key: string): void {
    const entry = this.#entries.get(roomId);
    if (entry) this.#batch(entry).release.push(key);
  }

  /** Asks a room that the table knows for its report. */
  refresh(roomId: string, listener: () => void): void {
    this.#batch(this.#entries.get(roomId) as Entry).listeners.push(listener);
  }

  /** A room's own word, also of one that the table does not know yet. It leads to no inquiry. */
  noticed(roomId: string, notice: Notice, done: (isTaken: boolean) => void, nowMs: number): void {
    const take = (): void => {
      const known = this.#entries.get(roomId);
      const isFull = !known && this.#entries.size >= MAX_QUEUE_ROOMS;
      const isTaken = !isFull && notice.version <= this.#newest;
      if (isTaken) this.#learn(known ?? this.#add(roomId, "", notice.version), notice, nowMs);
      done(isTaken);
    };
    // An answer that is on its way may be older. If it is newer, the room sends another notice.
    const asked = this.#entries.get(roomId)?.asked;
    if (asked) asked.listeners.push(take);
    else take();
  }

  /** Sends the inquiries that are due. */
  flush(nowMs: number): void {
    for (const [entry, atMs] of this.#retries) if (atMs <= nowMs) this.#batch(entry);
    for (const entry of this.#due) {
      const batch = entry.next as Batch;
      Object.assign(entry, { asked: batch, next: undefined });
      batch.askedAtMs = nowMs;
      this.#retries.delete(entry);
      const players = batch.requests.flatMap((it) => it.players);
      this.#port.inquire(entry.id, this.#inquiry(entry, batch), players);
    }
    this.#due.clear();
  }

  answered(roomId: string, answer: Report | RollroomError, nowMs: number): void {
    const entry = this.#entries.get(roomId) as Entry;
    const { requests, listeners, askedAtMs } = entry.asked as Batch;
    const { isNew, version } = entry;
    // During a deploy a room may be ahead of its directory, which is about to be replaced.
    const failed = answer instanceof RollroomError || answer.version > this.#newest;
    Object.assign(entry, { asked: undefined, isNew: false });
    if (!failed) this.#learn(entry, answer, askedAtMs);
    else if (isNew) this.#forget(entry);
    else this.#failed(entry, nowMs);
    if (entry.next) this.#due.add(entry);

    requests.forEach((request, i) => {
      if (!failed && answer.granted[i]) request.granted(roomId, nowMs);
      else request.denied(isNew ? refusalOf(answer, version) : undefined);
    });
    for (const listener of listeners) listener();
  }

  #add(id: string, region: string, version: number): Entry {
    const entry: Entry = {
      id,
      region,
      version,
      free: 0,
      isNew: false,
      stored: undefined,
      known: undefined,
      failures: 0,
      asked: undefined,
      next: undefined,
    };
    this.#entries.set(id, entry);
    this.ids.add(id);
    return entry;
  }

  #batch(entry: Entry): Batch {
    if (!entry.asked) this.#due.add(entry);
    entry.next ??= new Batch();
    return entry.next;
  }

  #request(entry: Entry, request: Request): void {
    this.#batch(entry).requests.push(request);
    this.#setFree(entry, entry.free - request.seats.length);
  }

  #setFree(entry: Entry, free: number): void {
    entry.free = free;
    this.#open.set(entry, entry.version, entry.region, free);
  }

  #inquiry({ isNew, region, version }: Entry, { requests, release }: Batch): Inquiry {
    const placement = { queue: this.#queue.name, region, sealed: !!this.#queue.size };
    return {
      // The room may have turned out to be of another version since these players asked for it.
      version: requests[0]?.version ?? version,
      create: isNew ? { placement, vouchedFor: requests.some(hasUser) } : undefined,
      release,
      reserve: requests.map(({ seats }) => seats),
    };
  }

  #failed(entry: Entry, nowMs: number): void {
    this.#setFree(entry, 0);
    if (entry.failures >= INQUIRY_RETRIES) this.#forget(entry);
    else this.#retries.set(entry, nowMs + backoffMs(INQUIRY_BACKOFF, entry.failures++));
  }

  #forget(entry: Entry): void {
    this.#learn(entry, { version: entry.version, occupancy: null }, 0);
  }

  #learn(entry: Entry, { version, occupancy }: Notice, atMs: number): void {
    const served = this.#games.has(version) ? occupancy : null;
    const row = served ? { region: served.region, free: served.free, version } : undefined;
    if (row?.free !== entry.stored?.free || row?.version !== entry.stored?.version) {
      this.#port.store(entry.id, row);
    }
    entry.stored = row;
    entry.known = served ? { occupancy: served, atMs } : undefined;
    entry.region = row?.region ?? entry.region;
    entry.version = row?.version ?? entry.version;
    entry.failures = 0;
    this.#retries.delete(entry);
    this.#setFree(entry, (row?.free ?? 0) - seatsIn(entry.next));
    if (row || entry.next) return;
    this.#entries.delete(entry.id);
    this.ids.delete(entry.id);
  }
}
