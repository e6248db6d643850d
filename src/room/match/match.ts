import { malformed } from "../../base/bytes.ts";
import { fail } from "../../base/error.ts";
import type { Hello, InputMessage } from "../../protocol/upstream.ts";
import type { Simulation } from "../../sim/simulation.ts";
import type { Journal } from "../../storage/journal.ts";
import type { StoredRoom } from "../../storage/stored-room.ts";
import { Compressor } from "../../stream/compressor.ts";
import type { Peer } from "../../stream/peer.ts";
import type { Deliveries } from "../backend/deliveries.ts";
import type { RoomContext } from "../context.ts";
import { MAX_CATCH_UP_MS, MAX_TICK_GAP_MS, OWED_CALLS_WAIT_MS } from "../limits.ts";
import type { CreateRoomMode, RoomMode } from "../mode.ts";
import { startsBatch } from "../options.ts";
import { isAbandoned } from "../seats/claims.ts";
import type { Grant } from "../seats/grant.ts";
import { type KickReceipt, type KickRequest, Kicks } from "../seats/kicks.ts";
import type { Seat } from "../seats/seat.ts";
import { Seats } from "../seats/seats.ts";
import { Activity } from "./activity.ts";
import { Connections, ENDED } from "./connections.ts";
import { Durability } from "./durability.ts";
import { checkEvent, type EventReceipt, Events, type ServerEvent } from "./events.ts";
import { FrameMaker, logArrivals } from "./frame-maker.ts";
import { Removals } from "./removals.ts";
import { type Returner, StillFrames } from "./still-frames.ts";
import { Undo } from "./undo.ts";

/** Sums of frame lengths are inexact, and a frame that is due must not wait for another timer. */
const EPSILON_MS = 1e-3;

/**
 * The authoritative simulation and its loop. It runs while anyone is connected.
 *
 *     committed ──▶ horizon ┄ open for late input ┄▶ head
 *
 * The simulation stands at the horizon. Without a late window, that is the head.
 */
export class Match {
  readonly simulation: Simulation;
  readonly seats: Seats;
  readonly kicks: Kicks;
  readonly connections: Connections;
  readonly events: Events;
  readonly durability: Durability;
  running = false;
  /** Since the room was loaded, it has had a player who stayed or said goodbye, or a server event. */
  played = false;
  /** The frame that the clock has reached. It goes on after the end, for delayed spectators. */
  head: number;
  readonly #room: RoomContext;
  readonly #journal: Journal;
  readonly #deliveries: Deliveries;
  readonly #removals: Removals;
  readonly #undo: Undo;
  readonly #maker: FrameMaker;
  readonly #mode: RoomMode;
  readonly #compressor: Compressor;
  readonly #mendsCreation: boolean;
  readonly #activity: Activity;
  readonly #frameMs: number;
  /** How many frames may wait for one tick, since none of them would be sent sooner. */
  readonly #framesPerTick: number;
  /** The room's time at frame 0, had the match never slept. Frame n is due n frames after it. */
  #originMs = 0;
  #endHeldSinceMs: number | undefined;
  /** Set in a restored match, until its new epoch begins. */
  #stillFrames: StillFrames | undefined;

  constructor(
    room: RoomContext,
    createMode: CreateRoomMode,
    simulation: Simulation,
    journal: Journal,
    deliveries: Deliveries,
    from?: StoredRoom,
  ) {
    const { tickRate } = room.game;
    this.#room = room;
    this.simulation = simulation;
    this.head = simulation.frame;
    this.#journal = journal;
    this.#deliveries = deliveries;
    this.#stillFrames = from && new StillFrames(simulation, from, journal.frame);
    this.#mendsCreation = !!from?.creationIsDamaged;
    this.#frameMs = 1000 / tickRate;
    const { sendRateHz, lateWindowFrames } = room.settings;
    const batch = tickRate / sendRateHz;
    const fits = Number.isInteger(batch) && 1000 / sendRateHz <= MAX_TICK_GAP_MS;
    this.#framesPerTick = fits && !lateWindowFrames ? batch : 1;
    this.seats = new Seats(room, journal.meta, journal.activeAtMs);
    this.seats.grace.matchHasEnded = this.ended;
    this.events = new Events(room, journal, from?.events ?? [], simulation.frame);
    this.#activity = new Activity(room);
    this.#compressor = new Compressor(tickRate);
    const parts = {
      room,
      simulation,
      seats: this.seats,
      events: this.events,
      compressor: this.#compressor,
    };
    this.#mode = createMode(parts);
    this.#undo = new Undo(simulation);
    this.#maker = new FrameMaker(parts, this.#mode, this.#undo);
    this.durability = new Durability(parts, journal, deliveries);
    this.kicks = new Kicks(journal, from);
    this.connections = new Connections(room, simulation, journal, this.#mode);
    this.#removals = new Removals(
      room,
      this.seats,
      this.kicks,
      deliveries.players,
      this.connections,
    );
  }

  get ended(): boolean {
    return this.simulation.result !== null;
  }

  /** It was restored, and has yet to be resumed. */
  get isRestored(): boolean {
    return !!this.#stillFrames;
  }

  /** When the next frame is due or, if nothing is waiting for that frame, the next batch. */
  get deadlineMs(): number {
    const batch = this.#framesPerTick;
    if (batch === 1 || this.connections.owesWelcome || this.#compressor.busy) return this.#dueMs;
    if (!this.#room.port.framesAreQuick()) return this.#dueMs;
    return this.#dueMs + (batch - 1 - (this.head % batch)) * this.#frameMs;
  }

  get #dueMs(): number {
    return this.running ? this.#originMs + (this.head + 1) * this.#frameMs : Infinity;
  }

  /** Room time as clients know it. */
  timeAt(nowMs: number): number {
    return nowMs - this.#originMs;
  }

  /** Forgives what a room that cannot keep time is behind by, so that it runs slow instead. */
  limitLag(): void {
    const behindMs = this.#room.clock.nowMs - this.#dueMs - this.#frameMs;
    if (behindMs > MAX_CATCH_UP_MS) this.#originMs += behindMs - MAX_CATCH_UP_MS;
  }

  /**
   * Takes up a restored match, before anything may change it.
   *
   * @throws what the game throws.
   */
  resume(returner?: Returner): void {
    const { seats, simulation } = this;
    const journal = this.#journal;
    const lastFrame = this.#stillFrames?.lastFrame(this.#room.clock.wallMs, returner);
    if (lastFrame === undefined) return;
    this.#stillFrames = undefined;
    this.#deliveries.effects.dropAfter(simulation.frame);
    for (const seat of seats.all) seat.receipts.dropAfter(simulation.frame);
    // Clients may have seen frames that were never stored. A new epoch tells them so.
    journal.update({ epoch: journal.meta.epoch + 1 });
    if (this.#mendsCreation) journal.saveCreation();
    this.durability.secureMatch();
    const owesLeave = (): boolean =>
      seats.owesLeaves(simulation.roster) || seats.all.some((seat) => seat.expelled);
    while (simulation.frame < lastFrame && !this.ended && !owesLeave()) this.#commit(true);
    if (journal.hasOpenBatch) this.durability.secureChanges();
    this.head = simulation.frame;
    this.#room.log("info", "restored", { epoch: journal.meta.epoch, frame: this.head });
  }

  /** @throws the reason why there is no place for `peer`. */
  admit(peer: Peer, hello: Hello, grant: Grant): void {
    const { settings } = this.#room;
    const plays = hello.role === "player";
    const seat = plays ? this.seats.find(hello, grant) : undefined;
    if (plays) this.kicks.check(hello, grant, !!seat);
    else this.kicks.checkWatcher(grant.userId);
    // The end is shown to those who had a seat at it, and to a spectator who missed it by reconnecting.
    const maySeeEnd = plays ? seat && !isAbandoned(seat, hello) : hello.returning;
    if (this.ended && !maySeeEnd) fail("room_ended", ENDED);
    if (!plays) this.connections.dropSpectator(hello);
    if (!plays && this.connections.spectators >= settings.maxSpectators) {
      fail(
        "room_full",
        `The room has its ${settings.maxSpectators} spectators. Watch through a relay, or raise maxSpectators.`,
      );
    }
    this.connections.add(
      peer,
      plays ? this.seats.claim(peer, hello, grant) : undefined,
      grant.userId,
    );
    if (!hello.returning) this.#activity.acted();
    // A seat that changes hands forgets the inputs that it had waiting.
    if (plays) this.#mode.revise(this.simulation.frame + 1);
  }

  input(peer: Peer, input: InputMessage): void {
    const seat = this.#seatOf(peer);
    if (this.ended) return;
    const spareMs = input.frame * this.#frameMs - this.timeAt(this.#room.clock.nowMs);
    const isNews = seat.enqueue(input, this.head, spareMs);
    if (isNews) this.#activity.acted();
    const { head } = this;
    // Only someone who has yet to confirm an open frame can hold the horizon back.
    const confirmedFrame = head > this.simulation.frame ? this.connections.confirmedFrame : head;
    this.#mode.inputQueued({ seat, input, isNews, spareMs, head, confirmedFrame });
  }

  /** People who talk are not idle. */
  heardChat(): void {
    this.#activity.spoke();
  }

  confirm(peer: Peer, frame: number): void {
    this.#seatOf(peer).confirmedFrame = frame;
  }

  /** @throws `bad_event`, `rate_limited` or `room_ended` */
  event(event: ServerEvent): EventReceipt {
    const json = checkEvent(this.#room.game, event);
    const known = this.events.find(event, json);
    if (known) return known;
    if (this.ended) fail("room_ended", "This match has ended, and takes no more events.");
    this.played = true;
    const receipt = this.events.add(event, json, this.simulation.frame, this.head);
    this.#mode.revise(receipt.frame);
    this.#journal.flush({ gated: true });
    return receipt;
  }

  /** @throws `player_not_found`, `rate_limited` or `room_ended` */
  kick(request: KickRequest): KickReceipt {
    if (this.ended) fail("room_ended", "This match has ended, and has no one left to kick.");
    const receipt = this.#removals.byServer(request);
    this.durability.secureChanges();
    this.#removals.tell();
    return receipt;
  }

  /**
   * In a sleeping room, makes a frame for each seat that has expired. They go in the order that they
   * expired, so a forfeit falls to whoever went first.
   *
   * @throws what the game throws.
   */
  runLeaves(): void {
    const { seats, simulation } = this;
    const isOwed = (): boolean =>
      !this.ended && (seats.owesLeaves(simulation.roster) || seats.all.some((seat) => seat.gone));
    if (this.running || !isOwed()) return;
    this.#journal.unattended = seats.expiresInTurn = true;
    this.resume();
    while (isOwed()) {
      seats.expireEarliest();
      this.#commit();
    }
    this.head = simulation.frame;
    this.#journal.unattended = seats.expiresInTurn = false;
    if (!this.ended) this.durability.saveMatch();
  }

  /**
   * Before an orderly stop: commits the open frames, and those that the last inputs and the leave of
   * a player who has said goodbye need.
   *
   * @throws what the game throws.
   */
  commitPending(): void {
    const { seats, simulation } = this;
    const isPending = (): boolean =>
      simulation.frame < this.head || seats.all.some((seat) => seat.leaving);
    while (this.running && !this.ended && isPending()) this.#commit();
  }

  /**
   * Starts the loop if someone came, commits the frames that are due, and stops if all have gone.
   *
   * @throws what the game throws. The simulation is then of no more use.
   */
  advance(): void {
    const { clock, game, settings, port } = this.#room;
    const { simulation, connections } = this;
    if (!this.running && connections.peers.size) this.#wake();
    this.seats.grace.observe(
      this.seats.all.some((seat) => seat.peer),
      clock.nowMs,
    );
    const headBefore = this.head;
    const horizonBefore = simulation.frame;
    this.played ||= this.seats.all.some((seat) => seat.played || seat.leaving);
    while (clock.nowMs + EPSILON_MS >= this.#dueMs && port.mayStep()) {
      this.head++;
      if (this.ended) this.#mode.idle();
      else this.#commitDue(1);
    }
    // Between two ticks, a confirmation may have let frames through.
    if (this.head === headBefore) this.#commitDue(0);
    this.#journal.keepOpenBatch();
    if (this.#holdsBackEnd()) return;
    if (this.head === headBefore) {
      if (simulation.frame > horizonBefore && settings.sendRateHz >= game.tickRate)
        this.#mode.send(this.head);
      return;
    }

    this.#compressor.tick();
    connections.sendChunks();
    if (startsBatch(this.#room, headBefore, this.head) || this.ended) this.#mode.send(this.head);
    if (this.seats.rekeyed) this.durability.secureChanges();
    connections.welcome(this.#originMs);
    connections.sendHints();
    if (this.ended) connections.closeFinished();
    else
      this.durability.saveIfDue(
        this.#activity.isStill(simulation.roster, this.#journal.fallbackFrame),
      );
    const { idle } = this.#activity;
    if (idle && !this.ended) for (const peer of connections.peers.keys()) peer.close(idle);

    if (connections.peers.size) return;
    const inputsLeft =
      !this.ended && this.seats.all.some((seat) => seat.queued || seat.leaving || seat.expelled);
    if (!inputsLeft && (this.ended || !this.seats.owesLeaves(simulation.roster))) {
      this.running = false;
      this.seats.grace.observe(false, clock.nowMs);
      this.durability.saveMatch();
    }
  }

  /** Frees what the garbage collector cannot. */
  dispose(): void {
    this.#undo.dispose();
    this.#mode.dispose();
    this.simulation.dispose();
  }

  /** A page that hears of the end goes on to its next room, which may load what this one saves. */
  #holdsBackEnd(): boolean {
    if (!(this.#deliveries.isEndUntried && this.connections.peers.size)) return false;
    const { nowMs } = this.#room.clock;
    this.#endHeldSinceMs ??= nowMs;
    return nowMs - this.#endHeldSinceMs < OWED_CALLS_WAIT_MS;
  }

  #seatOf(peer: Peer): Seat {
    return this.connections.seatOf(peer) ?? malformed("an input from a socket that has no seat");
  }

  #wake(): void {
    this.resume();
    this.running = true;
    this.#activity.acted();
    this.head = this.simulation.frame;
    const { clock, port } = this.#room;
    this.#originMs = clock.nowMs - this.head * this.#frameMs;
    const sharedMs = port.shareWakeUp?.();
    if (sharedMs !== undefined) {
      // Back, and not forward, so that no one waits longer for the first frame.
      const tickMs = this.#framesPerTick * this.#frameMs;
      const offsetMs = this.#originMs - clock.fromWall(sharedMs);
      this.#originMs -= offsetMs - tickMs * Math.floor(offsetMs / tickMs);
    }
  }

  /**
   * A frame closes once every player has confirmed it, or the window has passed. The host has
   * agreed to the first `allowed` frames already.
   */
  #commitDue(allowed: number): void {
    const {
      settings: { lateWindowFrames },
      port,
    } = this.#room;
    const closed = lateWindowFrames
      ? Math.max(this.head - lateWindowFrames, this.connections.confirmedFrame)
      : this.head;
    for (let made = 0; this.simulation.frame < Math.min(closed, this.head); made++) {
      if (this.ended || (made >= allowed && !port.mayStep())) return;
      this.#commit();
    }
  }

  #commit(isStill = false): void {
    const { settings, port, clock, log } = this.#room;
    const { simulation } = this;
    const before = simulation.roster;
    const frame = simulation.frame + 1;
    this.connections.removeClosed();
    const { record, emitted, tookOut, hasRequest } = this.#maker.make(
      this.connections.peers.size > 0,
      isStill,
    );
    this.#activity.committed(record, frame);
    const hash = frame % settings.hashEveryFrames === 0 || this.ended ? simulation.hash() : null;
    const committed = { record, hash };
    this.#journal.append(committed);
    if (hasRequest) this.durability.requestApplied();
    if (emitted.length && port.backend.effects.length) this.#deliveries.effects.add(frame, emitted);
    this.#mode.publish(committed);
    port.committed?.(this.#journal.meta.epoch, simulation, committed, emitted);

    const seatsChanged = record.joins.length || record.leaves.length;
    if (seatsChanged) logArrivals(log, frame, record, before);
    const kicked = simulation.kicks.length > 0 && this.#removals.byGame(simulation);
    const { result } = simulation;
    if (result !== null) {
      this.seats.grace.matchHasEnded = true;
      this.#journal.update({ end: { frame, result, atMs: clock.wallMs, delivered: false } });
      // Before the write, so that no crash leaves an end stored and nothing to deliver it.
      this.#deliveries.setAlarm();
    }
    if (this.ended) this.durability.secureMatch();
    else if (seatsChanged || kicked || tookOut) this.durability.secureChanges();
    this.durability.secureRequests();
    if (kicked) this.#removals.tell();
  }
}
