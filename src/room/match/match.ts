import { malformed } from "../../base/bytes.ts";
import { fail, RollroomError } from "../../base/error.ts";
import type { Hello, InputMessage } from "../../protocol/upstream.ts";
import type { Simulation } from "../../sim/simulation.ts";
import { asksToSleep } from "../../sim/sleep.ts";
import type { Journal } from "../../storage/journal.ts";
import type { StoredRoom } from "../../storage/stored-room.ts";
import { Compressor } from "../../stream/compressor.ts";
import type { Peer } from "../../stream/peer.ts";
import type { KeptSocket } from "../../stream/transport.ts";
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
import { Sleep } from "./sleep.ts";
import { type Returner, StillFrames } from "./still-frames.ts";
import { Undo } from "./undo.ts";

/** Sums of frame lengths are inexact, and a frame that is due must not wait for another timer. */
const EPSILON_MS = 1e-3;

/**
 * The authoritative simulation and its loop. It runs while anyone is connected, and makes frames
 * unless the game has put it to sleep.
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
  readonly sleep: Sleep;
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
  /** The room's time at frame 0, had the match never stopped or slept. Frame n is due n frames after it. */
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
    const { durability, connections } = this;
    this.sleep = new Sleep(
      { ...parts, journal, deliveries, durability, connections, mode: this.#mode },
      from,
    );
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
    if (this.sleep.asleep) return this.sleep.deadlineMs;
    const batch = this.#framesPerTick;
    if (batch === 1 || this.connections.owesWelcome || this.#compressor.busy) return this.#dueMs;
    if (!this.#room.port.framesAreQuick()) return this.#dueMs;
    return this.#dueMs + (batch - 1 - (this.head % batch)) * this.#frameMs;
  }

  get #dueMs(): number {
    return this.running && !this.sleep.asleep
      ? this.#originMs + (this.head + 1) * this.#frameMs
      : Infinity;
  }

  /** Room time as clients know it. */
  timeAt(nowMs: number): number {
    return nowMs - this.#originMs;
  }

  /**
   * Call it whenever the clock has moved. Room time stands still while the match sleeps. A room that
   * cannot keep time is forgiven what it is behind by, so that it runs slow instead.
   */
  keepTime(): void {
    const { sleep } = this;
    if (sleep.asleep) {
      const dueMs = this.#room.clock.nowMs - Math.min(0, sleep.elapsedMs);
      this.#originMs = dueMs - (this.head + 1) * this.#frameMs;
      sleep.isStirred = true;
    }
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
    const stops = (): boolean => this.ended || asksToSleep(simulation) || owesLeave();
    while (simulation.frame < lastFrame && !stops()) this.#commit(true);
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

  /**
   * Takes back a socket that outlived the room in memory. A crash would have closed it, so no one has
   * seen a frame that was not stored, and the epoch goes on.
   *
   * @throws `restarting`
   */
  readmit(peer: Peer, kept: KeptSocket): void {
    this.connections.add(peer, this.sleep.seatFor(peer, kept, this.isRestored), kept.userId);
    this.#stillFrames = undefined;
    this.running = true;
    this.sleep.passIdleTime();
    this.connections.welcome(this.#originMs);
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
   * In an empty room, makes a frame for each seat that has expired. They go in the order that they
   * expired, so a forfeit falls to whoever went first.
   *
   * @throws what the game throws.
   */
  runLeaves(): void {
    const { seats, simulation } = this;
    const isOwed = (): boolean =>
      !this.ended && (seats.owesLeaves(simulation.roster) || seats.all.some((seat) => seat.gone));
    if (this.running || this.sleep.asleep || !isOwed()) return;
    this.#journal.unattended = seats.expiresInTurn = true;
    this.resume();
    while (isOwed()) {
      seats.expireEarliest();
      this.#commit();
    }
    this.head = simulation.frame;
    this.#journal.unattended = seats.expiresInTurn = false;
    this.sleep.beginIfAsked(this.#room.clock.nowMs);
    if (this.sleep.asleep) this.sleep.settle(true);
    else if (!this.ended) this.durability.saveMatch();
  }

  /** Ends a sleep that nothing else would: every seat expires. @throws what the game throws. */
  abandon(): void {
    const why = `The match has slept for ${this.#room.settings.roomTtlMs} ms, and its seats have expired.`;
    for (const peer of this.connections.peers.keys())
      peer.close(new RollroomError("seat_expired", why));
    this.connections.removeClosed();
    this.running = false;
    this.sleep.end();
    this.seats.expireAbsent();
    this.runLeaves();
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
    if (this.sleep.asleep && isPending()) this.#wake();
    while (this.running && !this.ended && isPending()) this.#commit();
  }

  /**
   * Starts the loop if someone came, commits the frames that are due, and stops if all have gone.
   *
   * @throws what the game throws. The simulation is then of no more use.
   */
  advance(): void {
    const { clock, game, settings, port } = this.#room;
    const { simulation, connections, sleep } = this;
    if (sleep.isUsed) this.#journal.unattended = !connections.peers.size;
    if (!this.running && (connections.peers.size || sleep.runsUnattended)) this.#start();
    sleep.passIdleTime();
    const wakes = sleep.mustWake;
    if (wakes) this.#wake();
    sleep.isStirred = false;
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
      if (this.head === simulation.frame) sleep.beginIfAsked(this.#dueMs);
    }
    // Between two ticks, a confirmation may have let frames through.
    if (this.head === headBefore) this.#commitDue(0);
    this.#journal.keepOpenBatch();
    if (this.#holdsBackEnd()) return;
    if (this.head === headBefore && !sleep.asleep) {
      if (simulation.frame > horizonBefore && settings.sendRateHz >= game.tickRate)
        this.#mode.send(this.head);
      return;
    }

    this.#compressor.tick();
    connections.sendChunks();
    const cannotWait = this.ended || wakes || sleep.asleep;
    if (cannotWait || startsBatch(this.#room, headBefore, this.head)) this.#mode.send(this.head);
    if (this.seats.rekeyed) this.durability.secureChanges();
    connections.welcome(this.#originMs);
    connections.sendHints();
    if (sleep.asleep) {
      sleep.settle(this.head > headBefore);
      this.running = connections.peers.size > 0;
      return;
    }
    if (this.ended) connections.closeFinished();
    else
      this.durability.saveIfDue(
        this.#activity.isStill(simulation.roster, this.#journal.fallbackFrame),
      );
    const { idle } = this.#activity;
    if (idle && !this.ended) for (const peer of connections.peers.keys()) peer.close(idle);

    if (connections.peers.size || sleep.runsUnattended) return;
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
    this.keepTime();
    this.sleep.end();
    this.#activity.acted();
  }

  #start(): void {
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
    this.keepTime();
  }

  /**
   * A frame closes once every player has confirmed it, or the window has passed, or the game asks to
   * sleep: pages that stand still confirm nothing. The host has agreed to the first `allowed` already.
   */
  #commitDue(allowed: number): void {
    const {
      settings: { lateWindowFrames },
      port,
    } = this.#room;
    const closed = lateWindowFrames
      ? Math.max(this.head - lateWindowFrames, this.connections.confirmedFrame)
      : this.head;
    const { simulation } = this;
    for (let made = 0; simulation.frame < this.head; made++) {
      if (simulation.frame >= closed && !asksToSleep(simulation)) return;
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
      this.sleep.takeSleptMs(),
    );
    if (this.running && this.sleep.isUsed) this.sleep.committed(record);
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
