import { fail, RollroomError } from "../base/error.ts";
import type { Rule } from "../base/validate.ts";
import { parseConstants } from "../sim/constants.ts";
import { checkpointOf } from "../sim/math/random.ts";
import { Simulation } from "../sim/simulation.ts";
import { planReplay, type ReplayPlan, type ReplayRange } from "../storage/export-replay.ts";
import { Journal } from "../storage/journal.ts";
import { restoreSimulation } from "../storage/restore.ts";
import type { Rows } from "../storage/rows.ts";
import { NOTHING_STORED, readStoredRoom, type StoredRoom } from "../storage/stored-room.ts";
import { Deliveries } from "./backend/deliveries.ts";
import type { RoomContext } from "./context.ts";
import { Chat } from "./match/chat.ts";
import { Match } from "./match/match.ts";
import type { CreateRoomMode } from "./mode.ts";
import type { Placement } from "./reservations/inquiry.ts";
import { Reservations } from "./reservations/reservations.ts";
import { longestAbsenceMs } from "./seats/grace.ts";

/** Setting an alarm is a write, so a running room does it no more often than this. */
const MIN_WATCH_MS = 5000;

export interface NewRoom {
  /** The same seed, payload and inputs give the same match. Default: a random one. */
  readonly seed?: string | number | undefined;
  /** JSON. Default: that of the room's queue, or none. */
  readonly payload?: string | undefined;
  readonly placement?: Placement | undefined;
  /** The ids of the only users who may sit. */
  readonly users?: readonly string[] | undefined;
  /** For the runner: the version of the game to run, if the server has it. Default: the newest. */
  readonly version?: number | undefined;
  /** For the host: where the room should live, if it has a choice. */
  readonly locationHint?: string | undefined;
  /** For the host: a user or an admin asked for it, so it is not deleted to make space. */
  readonly vouchedFor?: boolean | undefined;
}

export const aSeed: Rule = [
  "a number, or a string of up to 256 characters",
  (value) => Number.isFinite(value) || (typeof value === "string" && value.length <= 256),
];

export const roomNotFound = (id: string): RollroomError =>
  new RollroomError("room_not_found", `There is no room "${id}". Check the id or the link.`);

/** A room from creation to deletion: stored, opened, ended, expired. */
export class Lifecycle {
  /** Set once the room was created or opened. */
  match: Match | undefined;
  /** Set with `match`. */
  reservations: Reservations | undefined;
  #chat: Chat | undefined;
  readonly #id: string;
  readonly #room: RoomContext;
  readonly #createMode: CreateRoomMode;
  #journal: Journal | undefined;
  /** Read, but not opened yet: an alarm has no need to run the game. */
  #stored: StoredRoom | undefined;
  #refusal: RollroomError | undefined;
  #deliveries: Deliveries | undefined;
  /** The alarm that is known to be set. */
  #alarmAtMs = Infinity;
  /** The game threw, and would throw again on the leaves of the seats that are left. */
  #broken = false;

  constructor(id: string, room: RoomContext, createMode: CreateRoomMode, rows: Rows) {
    this.#id = id;
    this.#room = room;
    this.#createMode = createMode;
    if (!rows.size) return;
    this.#orRefuse(() => {
      this.#stored = readStoredRoom(rows, room.log);
      this.#journal = new Journal(room, this.#stored);
      this.#deliveries = this.#deliveriesOf(this.#journal, this.#stored);
    });
  }

  get exists(): boolean {
    return !!(this.#journal || this.#refusal);
  }

  get journal(): Journal | undefined {
    return this.#journal;
  }

  get deliveries(): Deliveries | undefined {
    return this.#deliveries;
  }

  /** Made for the first message. @throws as opening does. */
  get chat(): Chat {
    this.#chat ??= new Chat(this.#id, this.#room, this.open());
    return this.#chat;
  }

  get epoch(): number {
    return this.#journal?.meta.epoch ?? 0;
  }

  /** @throws `room_exists`, `bad_payload` or `game_error`, having stored nothing. */
  create({ seed = this.#room.port.randomSeed(), payload, placement, users }: NewRoom): Match {
    const { game, settings, clock, log } = this.#room;
    if (this.exists)
      fail("room_exists", `The room "${this.#id}" exists. Join it, or pick another id.`);
    const json = payload ?? (placement?.queue ? settings.payloadOfQueue(placement.queue) : "");
    const simulation = new Simulation(game, parseConstants(game, json)).setup(checkpointOf(seed));
    const creation = { name: game.name, seed: `${seed}`, payload: json };
    const meta = {
      revision: 0,
      epoch: 1,
      nextId: 1,
      seats: [],
      end: null,
      ...(placement && { placement }),
      ...(users && { users }),
    };
    const blank = { creation, meta, ...NOTHING_STORED, activeAtMs: clock.wallMs };
    const journal = new Journal(this.#room, blank);
    const deliveries = this.#deliveriesOf(journal, blank);
    const match = new Match(this.#room, this.#createMode, simulation, journal, deliveries);
    journal.saveCreation();
    match.durability.secureMatch();
    this.#journal = journal;
    this.#deliveries = deliveries;
    this.#start(match, journal);
    this.setAlarm();
    log("info", "created");
    return match;
  }

  /** @throws `room_not_found`, `room_incompatible` or `room_corrupt` */
  open(): Match {
    const stored = this.#stored;
    const journal = this.#journal;
    if (stored && journal) {
      this.#stored = undefined;
      this.#orRefuse(() => {
        const simulation = restoreSimulation(this.#room, stored);
        // A torn write may have stored the end in only one of its two places.
        const { frame, result } = simulation;
        if (journal.meta.end) simulation.result = journal.meta.end.result;
        else if (result !== null) {
          journal.update({ end: { frame, result, atMs: stored.activeAtMs, delivered: false } });
        }
        const deliveries = this.#deliveries as Deliveries;
        const match = new Match(
          this.#room,
          this.#createMode,
          simulation,
          journal,
          deliveries,
          stored,
        );
        this.#start(match, journal);
      });
    }
    if (this.#refusal) throw this.#refusal;
    return this.match ?? this.#notFound();
  }

  /** Runs no game code, so a match that today's game cannot open still has its replay. */
  replay(range: ReplayRange): ReplayPlan {
    if (this.#journal) return planReplay(this.#id, this.#room, this.#journal, range);
    if (this.#refusal) throw this.#refusal;
    return this.#notFound();
  }

  /** The `userId` of someone who has or had a seat, as a field to add. */
  userOf(playerId: number): { userId?: string } {
    const { userId } =
      this.match?.seats.get(playerId) ?? this.#deliveries?.players.find(playerId) ?? {};
    return userId === undefined ? {} : { userId };
  }

  /** After the game threw: the frames before that one are sound, and the state is not. */
  saveCommittedFrames(): void {
    this.#broken = true;
    this.#journal?.flush({ gated: true });
  }

  /** Starts the calls of the server's code that are due. */
  deliver(): void {
    this.#deliveries?.send(!!this.#refusal);
  }

  delivered(kind: "effect" | "end", succeeded: boolean): void {
    const deliveries = this.#deliveries as Deliveries;
    const journal = this.#journal as Journal;
    deliveries.finished(kind, succeeded);
    this.deliver();
    // A room that makes no frames has no next write to take the deletions along.
    const isStill = !this.match?.running || this.match.sleep.asleep;
    while (journal.hasRemovals && isStill) journal.flush({ gated: false });
    this.setAlarm();
  }

  /** The alarm has come. Opens the match if it has seats that may have expired, a deadline, or effects that wait for it. */
  alarmed(): void {
    this.#alarmAtMs = Infinity;
    this.#deliveries?.retry();
    const { sleep, end } = this.#journal?.meta ?? {};
    const isNeeded = this.holdsSeats || (sleep && !end) || this.#deliveries?.effects.waitForState;
    if (this.match || !isNeeded) return;
    try {
      // If the server went down with players in the room, their absence counts from now.
      this.open().durability.savePresence();
    } catch (thrown) {
      if (thrown !== this.#refusal) throw thrown;
    }
  }

  /** Whether the room has been without seats for its `roomTtlMs`. */
  get isOld(): boolean {
    return !this.match?.running && this.#room.clock.wallMs >= this.#expiryMs;
  }

  /** Whether the server's code has yet to take an effect or the end. */
  get owes(): boolean {
    return (this.#deliveries?.retryAtMs ?? Infinity) < Infinity;
  }

  /** An alarm that comes too soon does no harm, so it is only moved closer, unless it would break a sleep. */
  setAlarm(): void {
    const atMs = this.#nextAlarmMs();
    const isTooSoon = this.match?.sleep.isSaved && atMs > this.#alarmAtMs + 1 && !this.owes;
    if (atMs >= this.#alarmAtMs && !isTooSoon) return;
    this.#alarmAtMs = atMs;
    this.#room.port.setAlarm(atMs);
  }

  get holdsSeats(): boolean {
    const meta = this.#journal?.meta;
    return !!meta?.seats.length && !meta.end && !this.#refusal && !this.#broken;
  }

  /** A wall time. Storage that cannot be read cannot be dated. */
  get #expiryMs(): number {
    if (!this.#journal || this.holdsSeats || this.#wakeAtMs < Infinity) return Infinity;
    const { settings } = this.#room;
    const { activeAtMs, meta } = this.#journal;
    // Today's game cannot make these seats' leaves, but a deploy may yet give them back.
    const heldMs = meta.seats.length && !meta.end ? longestAbsenceMs(settings) : 0;
    return Math.max(activeAtMs + heldMs, meta.end?.atMs ?? 0) + settings.roomTtlMs;
  }

  /** A wall time. A game that threw would throw again. */
  get #wakeAtMs(): number {
    const { match } = this;
    return match && !this.#broken ? this.#room.clock.toWall(match.sleep.wakeAtMs) : Infinity;
  }

  #nextAlarmMs(): number {
    const { clock, settings } = this.#room;
    const { match } = this;
    if (!this.#journal || !this.#deliveries) return Infinity;
    const { retryAtMs } = this.#deliveries;
    if (match?.sleep.asleep && !this.#broken) {
      const { hasNews, abandonedAtMs } = match.sleep;
      const endsAtMs = this.holdsSeats ? abandonedAtMs : this.owes ? Infinity : this.#expiryMs;
      const newsAtMs = hasNews ? clock.wallMs + MIN_WATCH_MS : Infinity;
      return Math.min(
        retryAtMs,
        newsAtMs,
        Math.max(Math.min(this.#wakeAtMs, endsAtMs), clock.wallMs + 1),
      );
    }
    if (match?.running && !this.#broken) {
      // Should the server die, this alarm has the room see its seats expire, or run on to its sleep.
      const isUnattended = match.sleep.isUsed && !match.connections.peers.size;
      const heldMs = isUnattended ? 0 : Math.min(longestAbsenceMs(settings), settings.roomTtlMs);
      return Math.min(retryAtMs, clock.wallMs + Math.max(heldMs, MIN_WATCH_MS));
    }
    const seatsMs = match ? clock.toWall(match.seats.lastExpiryMs) : clock.wallMs;
    return Math.min(
      this.holdsSeats ? Math.max(seatsMs, clock.wallMs + 1) : Infinity,
      this.owes ? retryAtMs : this.#expiryMs,
    );
  }

  #deliveriesOf(journal: Journal, stored: StoredRoom): Deliveries {
    return new Deliveries(this.#id, this.#room, journal, stored, () => this.setAlarm());
  }

  #start(match: Match, journal: Journal): void {
    this.match = match;
    this.reservations = new Reservations(this.#room, journal, match);
  }

  #notFound(): never {
    throw roomNotFound(this.#id);
  }

  #orRefuse(work: () => void): void {
    try {
      work();
    } catch (thrown) {
      if (!(thrown instanceof RollroomError)) throw thrown;
      this.#refusal = thrown;
      this.#room.log("error", thrown.code, { message: thrown.message });
    }
  }
}
