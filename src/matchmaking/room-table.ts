import { backoffMs } from "../base/backoff.ts";
import { RollroomError } from "../base/error.ts";
import type { Inquiry, Occupancy, Report, Reservation } from "../room/reservations/inquiry.ts";
import { INQUIRY_BACKOFF, INQUIRY_RETRIES, MAX_QUEUE_ROOMS } from "./limits.ts";
import { OpenRooms } from "./open-rooms.ts";
import type { DirectoryPort, RoomRow } from "./port.ts";
import type { Queue } from "./queues.ts";
import { SortedIds } from "./sorted-ids.ts";

/** A reservation on its way to a room, and who wants to hear how it went. */
export interface Request {
  readonly seats: Reservation;
  granted(roomId: string, nowMs: number): void;
  /** `error`: the room was to be new, and could not be made. */
  denied(error?: RollroomError): void;
}

/** Called when a room has answered an inquiry that left after the call, or has failed to. */
export type Refreshed = (answered: boolean) => void;

/** What goes into one inquiry. */
class Batch {
  readonly requests: Request[] = [];
  readonly release: string[] = [];
  readonly listeners: Refreshed[] = [];
  askedAtMs = 0;
}

interface Entry {
  readonly id: string;
  region: string;
  /** As last reported, less the seats that were asked for since. */
  free: number;
  isNew: boolean;
  stored: RoomRow | undefined;
  /** The last report, and when it was asked for. */
  known: { readonly occupancy: Occupancy; readonly atMs: number } | undefined;
  failures: number;
  /** A room gets one inquiry at a time, so its reports cannot overtake each other. */
  asked: Batch | undefined;
  next: Batch | undefined;
}

const seatsIn = (batch: Batch | undefined): number =>
  batch?.requests.reduce((sum, { seats }) => sum + seats.length, 0) ?? 0;

/** What a directory believes about its rooms, and the inquiries by which it learns and reserves. */
export class RoomTable {
  readonly ids = new SortedIds();
  readonly #queue: Queue;
  readonly #game: { readonly version: number; readonly maxPlayers: number };
  readonly #port: DirectoryPort;
  readonly #entries = new Map<string, Entry>();
  readonly #open = new OpenRooms<Entry>();
  /** The rooms whose next inquiry leaves with `flush`. */
  readonly #due = new Set<Entry>();
  /** The rooms that failed to answer, and when each is asked again. */
  readonly #retries = new Map<Entry, number>();

  constructor(
    queue: Queue,
    game: { readonly version: number; readonly maxPlayers: number },
    port: DirectoryPort,
    rows: Iterable<readonly [string, RoomRow]>,
  ) {
    this.#queue = queue;
    this.#game = game;
    this.#port = port;
    for (const [id, row] of rows) {
      const entry = Object.assign(this.#add(id, row.region), { stored: row });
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

  /** Asks the fullest room that has the seats. Returns false if none has. */
  reserve(request: Request, region: string, avoided: readonly string[]): boolean {
    const hidden = avoided.flatMap((id) => this.#entries.get(id) ?? []);
    for (const entry of hidden) this.#open.delete(entry);
    const entry = this.#open.fullest(request.seats.length, region);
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
    const entry = this.#add(this.#port.randomId(), region);
    Object.assign(entry, { isNew: true, free: this.#queue.size ?? this.#game.maxPlayers });
    this.#request(entry, request);
  }

  release(roomId: string, key: string): void {
    const entry = this.#entries.get(roomId);
    if (entry) this.#batch(entry).release.push(key);
  }

  /** Asks a room for its report, also one that the table does not know yet. */
  refresh(roomId: string, listener: Refreshed): void {
    const isFull = this.#entries.size >= MAX_QUEUE_ROOMS;
    const entry = this.#entries.get(roomId) ?? (isFull ? undefined : this.#add(roomId, ""));
    if (entry) this.#batch(entry).listeners.push(listener);
    else listener(false);
  }

  /** Sends the inquiries that are due. */
  flush(nowMs: number): void {
    for (const [entry, atMs] of this.#retries) if (atMs <= nowMs) this.#batch(entry);
    for (const entry of this.#due) {
      const batch = entry.next as Batch;
      Object.assign(entry, { asked: batch, next: undefined });
      batch.askedAtMs = nowMs;
      this.#retries.delete(entry);
      this.#port.inquire(entry.id, this.#inquiry(entry, batch));
    }
    this.#due.clear();
  }

  answered(roomId: string, answer: Report | RollroomError, nowMs: number): void {
    const entry = this.#entries.get(roomId) as Entry;
    const { requests, listeners, askedAtMs } = entry.asked as Batch;
    const error = answer instanceof RollroomError && entry.isNew ? answer : undefined;
    // During a deploy a room may be ahead of its directory, which is about to be replaced.
    const failed = answer instanceof RollroomError || answer.version > this.#game.version;
    Object.assign(entry, { asked: undefined, isNew: false });
    if (error) this.#learn(entry, null, askedAtMs);
    else if (failed) this.#failed(entry, nowMs);
    else
      this.#learn(entry, answer.version < this.#game.version ? null : answer.occupancy, askedAtMs);
    if (entry.next) this.#due.add(entry);

    requests.forEach((request, i) => {
      if (!failed && answer.granted[i]) request.granted(roomId, nowMs);
      else request.denied(error);
    });
    for (const listener of listeners) listener(!failed);
  }

  #add(id: string, region: string): Entry {
    const entry: Entry = {
      id,
      region,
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
    this.#open.set(entry, entry.region, free);
  }

  #inquiry({ isNew, region }: Entry, { requests, release }: Batch): Inquiry {
    const { name, size } = this.#queue;
    return {
      version: this.#game.version,
      create: isNew ? { placement: { queue: name, region, sealed: !!size } } : undefined,
      release,
      reserve: requests.map(({ seats }) => seats),
    };
  }

  #failed(entry: Entry, nowMs: number): void {
    this.#setFree(entry, 0);
    if (entry.failures >= INQUIRY_RETRIES) this.#learn(entry, null, nowMs);
    else this.#retries.set(entry, nowMs + backoffMs(INQUIRY_BACKOFF, entry.failures++));
  }

  #learn(entry: Entry, occupancy: Occupancy | null, atMs: number): void {
    const row = occupancy ? { region: occupancy.region, free: occupancy.free } : undefined;
    if (row?.free !== entry.stored?.free) this.#port.store(entry.id, row);
    entry.stored = row;
    entry.known = occupancy ? { occupancy, atMs } : undefined;
    entry.region = row?.region ?? entry.region;
    entry.failures = 0;
    this.#setFree(entry, (row?.free ?? 0) - seatsIn(entry.next));
    if (row || entry.next) return;
    this.#entries.delete(entry.id);
    this.ids.delete(entry.id);
  }
}
