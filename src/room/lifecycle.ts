import { fail, RollroomError } from "../base/error.ts";
import { fromJson, toJson } from "../base/json.ts";
import type { Rule } from "../base/validate.ts";
import { MAX_PAYLOAD_BYTES } from "../sim/limits.ts";
import { checkpointOf } from "../sim/math/random.ts";
import { parsePayload, Simulation } from "../sim/simulation.ts";
import type { RoomContext } from "./context.ts";
import { payloadFootprint, stateFootprint } from "./footprint.ts";
import { END_RETRY_MS, MAX_END_RETRY_MS } from "./limits.ts";
import { Match } from "./match/match.ts";
import type { CreateRoomMode } from "./mode.ts";
import type { Rows } from "./port.ts";
import type { Placement } from "./reservations/inquiry.ts";
import { Reservations } from "./reservations/reservations.ts";
import { planReplay, type ReplayPlan } from "./storage/export-replay.ts";
import { Journal } from "./storage/journal.ts";
import { restoreSimulation } from "./storage/restore.ts";
import { readStoredRoom, type StoredRoom } from "./storage/stored-room.ts";

export interface NewRoom {
  /** The same seed, payload and inputs give the same match. Default: a random one. */
  readonly seed?: string | number | undefined;
  readonly payload?: unknown;
  readonly placement?: Placement | undefined;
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
  readonly #id: string;
  readonly #room: RoomContext;
  readonly #createMode: CreateRoomMode;
  #journal: Journal | undefined;
  /** Read, but not opened yet: an alarm has no need to run the game. */
  #stored: StoredRoom | undefined;
  #refusal: RollroomError | undefined;
  #endAnnounced = false;
  #payloadBytes: number | undefined;

  constructor(id: string, room: RoomContext, createMode: CreateRoomMode, rows: Rows) {
    this.#id = id;
    this.#room = room;
    this.#createMode = createMode;
    if (!rows.size) return;
    this.#orRefuse(() => {
      this.#stored = readStoredRoom(rows, room.log);
      this.#journal = new Journal(room, this.#stored);
    });
  }

  get exists(): boolean {
    return !!(this.#journal || this.#refusal);
  }

  get journal(): Journal | undefined {
    return this.#journal;
  }

  /** An estimate of the memory that the room holds once it is open. */
  get heldBytes(): number {
    if (!this.#journal) return 0;
    this.#payloadBytes ??= payloadFootprint(this.#journal.origin.payload);
    return this.#payloadBytes + stateFootprint(this.#journal.stateSize.bytes);
  }

  get seed(): string | undefined {
    return this.#journal?.origin.seed;
  }

  get epoch(): number {
    return this.#journal?.meta.epoch ?? 0;
  }

  /** @throws `room_exists`, `bad_payload` or `game_error`, having stored nothing. */
  create({ seed = this.#room.port.randomSeed(), payload, placement }: NewRoom): Match {
    const { game, clock, log } = this.#room;
    if (this.exists)
      fail("room_exists", `The room "${this.#id}" exists. Join it, or pick another id.`);
    const json = toJson("bad_payload", "payload", payload, MAX_PAYLOAD_BYTES);
    const simulation = new Simulation(game, parsePayload(game, json)).setup(checkpointOf(seed));
    const origin = { name: game.name, seed: `${seed}`, payload: json };
    const meta = {
      revision: 0,
      epoch: 1,
      nextId: 1,
      seats: [],
      end: null,
      ...(placement && { placement }),
    };
    const blank = { origin, meta, snapshots: [], logs: [], events: [], activeAtMs: clock.wallMs };
    const journal = new Journal(this.#room, blank);
    const match = new Match(this.#room, this.#createMode, simulation, journal);
    journal.saveOrigin();
    match.save(true, true);
    this.#journal = journal;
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
        this.#start(new Match(this.#room, this.#createMode, simulation, journal, stored), journal);
      });
    }
    if (this.#refusal) throw this.#refusal;
    return this.match ?? this.#notFound();
  }

  /** Runs no game code, so a match that today's game cannot open still has its replay. */
  replay(): ReplayPlan {
    if (this.#journal) return planReplay(this.#id, this.#room, this.#journal);
    if (this.#refusal) throw this.#refusal;
    return this.#notFound();
  }

  /** After the game threw: the frames before that one are sound, and the state is not. */
  saveCommittedFrames(): void {
    this.#journal?.flush(true);
  }

  /** Makes the first attempt to tell the server's code that the match has ended. */
  announceEnd(): void {
    if (this.#journal?.meta.end && !this.#endAnnounced) this.#deliverEnd();
  }

  endDelivered(): void {
    const journal = this.#journal;
    if (!journal?.meta.end) return;
    journal.update({ end: { ...journal.meta.end, delivered: true } });
    journal.flush(false);
    this.setAlarm();
  }

  /** Retries `onEnd` if it is owed. Returns whether the room has expired. */
  alarm(): boolean {
    const journal = this.#journal;
    // Storage that cannot be read cannot be dated, so it is left for a person to delete.
    if (!journal) return false;
    if (this.#deliverEnd()) return false;
    const { clock, settings } = this.#room;
    if (!this.match?.running && clock.wallMs >= journal.activeAtMs + settings.roomTtlMs)
      return true;
    this.setAlarm();
    return false;
  }

  setAlarm(): void {
    const { port, clock, settings } = this.#room;
    if (!this.#journal) return;
    const { meta, activeAtMs } = this.#journal;
    if (meta.end && !meta.end.delivered) {
      // Waiting as long again as it has taken so far doubles the gaps, with no count to store.
      const waitMs = Math.max(END_RETRY_MS, clock.wallMs - meta.end.atMs);
      port.setAlarm(clock.wallMs + Math.min(waitMs, MAX_END_RETRY_MS));
    } else {
      port.setAlarm((this.match?.running ? clock.wallMs : activeAtMs) + settings.roomTtlMs);
    }
  }

  #deliverEnd(): boolean {
    const end = this.#journal?.meta.end;
    this.#endAnnounced = !!end;
    if (!end || end.delivered) return false;
    this.#journal?.flush(true);
    this.setAlarm();
    const queue = this.#journal?.meta.placement?.queue;
    this.#room.port.deliverEnd({
      roomId: this.#id,
      frame: end.frame,
      result: fromJson(end.result),
      ...(queue && { queue }),
    });
    return true;
  }

  #start(match: Match, journal: Journal): void {
    this.match = match;
    this.reservations = new Reservations(this.#room, journal, match.seats, match.simulation);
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
