import { RollroomError } from "../../base/error.ts";
import { asksToSleep } from "../../sim/sleep.ts";
import type { StoredRoom } from "../../storage/stored-room.ts";
import { OWED_CALLS_WAIT_MS } from "../limits.ts";
import { startsBatch } from "../options.ts";
import { commitFrame } from "./commit.ts";
import { HashCadence } from "./hash-cadence.ts";
import type { LoopParts } from "./parts.ts";
import { type Returner, StillFrames } from "./still-frames.ts";

/** Sums of frame lengths are inexact, and a frame that is due must not wait for another timer. */
const EPSILON_MS = 1e-3;

/**
 * Decides when a match makes frames, and when they are sent. It runs while anyone is connected, and
 * makes frames unless the game has put it to sleep.
 *
 *     committed ──▶ horizon ┄ open for late input ┄▶ head
 *
 * The simulation stands at the horizon. Without a late window, that is the head.
 *
 * Whatever makes a frame throws what the game throws. The simulation is then of no more use.
 */
export class Loop {
  running = false;
  /** Since the room was loaded, it has had a player who stayed or said goodbye. */
  hadPlayer = false;
  readonly #match: LoopParts;
  readonly #hashes: HashCadence;
  readonly #mendsCreation: boolean;
  #endHeldSinceMs: number | undefined;
  /** Set in a restored match, until its new epoch begins. */
  #stillFrames: StillFrames | undefined;

  constructor(match: LoopParts, from: StoredRoom | undefined) {
    this.#match = match;
    this.#hashes = new HashCadence(match);
    this.#stillFrames = from && new StillFrames(match.simulation, from, match.journal.frame);
    this.#mendsCreation = !!from?.creationIsDamaged;
  }

  /** The match was restored, and has yet to be resumed. */
  get isRestored(): boolean {
    return !!this.#stillFrames;
  }

  /** When the next frame is due or, if nothing is waiting for that frame, the next batch. */
  get deadlineMs(): number {
    const { room, clock, sleep, connections, compressor } = this.#match;
    if (sleep.asleep) return sleep.deadlineMs;
    if (clock.framesPerTick === 1 || connections.owesWelcome || compressor.busy) return this.#dueMs;
    return room.port.framesAreQuick() ? this.#dueMs + clock.restOfBatchMs : this.#dueMs;
  }

  get #dueMs(): number {
    const { clock, sleep } = this.#match;
    return this.running && !sleep.asleep ? clock.nextFrameAtMs : Infinity;
  }

  get #ended(): boolean {
    return this.#match.simulation.result !== null;
  }

  /** Call it whenever the room's clock has moved. Room time stands still while the match sleeps. */
  keepTime(): void {
    const { room, clock, sleep } = this.#match;
    if (sleep.asleep) {
      clock.setNextFrameAt(room.clock.nowMs - Math.min(0, sleep.elapsedMs));
      sleep.isStirred = true;
    } else if (this.running) clock.limitCatchUp();
  }

  /** Takes up a restored match, before anything may change it. */
  resume(returner?: Returner): void {
    const { room, seats, simulation, journal, deliveries, durability, sleep, clock } = this.#match;
    const lastFrame = this.#stillFrames?.lastFrame(room.clock.wallMs, returner);
    if (lastFrame === undefined) return;
    this.#stillFrames = undefined;
    deliveries.effects.dropAfter(simulation.frame);
    for (const seat of seats.all) seat.receipts.dropAfter(simulation.frame);
    const { epoch, handover } = journal.meta;
    if (sleep.isAsStored && handover?.epoch === epoch && handover.frame === simulation.frame) {
      for (const it of handover.seats) seats.get(it.id)?.carryOn(it);
      journal.update({ handover: null });
    } else {
      // Clients may have seen frames that were never stored. A new epoch tells them so.
      journal.update({ epoch: epoch + 1, ...(handover && { handover: null }) });
    }
    if (this.#mendsCreation) journal.saveCreation();
    durability.secureMatch();
    const owesLeave = (): boolean =>
      seats.owesLeaves(simulation.roster) || seats.all.some((seat) => seat.expelled);
    const stops = (): boolean => this.#ended || asksToSleep(simulation) || owesLeave();
    while (simulation.frame < lastFrame && !stops()) this.#commit(true);
    if (journal.hasOpenBatch) durability.secureChanges();
    clock.head = simulation.frame;
    room.log("info", "restored", { epoch: journal.meta.epoch, frame: clock.head });
  }

  /** Takes up a restored match in its old epoch, for sockets that have seen just what was stored. */
  carryOn(): void {
    this.#stillFrames = undefined;
    this.running = true;
    this.#match.sleep.passIdleTime();
  }

  /** Starts the loop if someone came, commits the frames that are due, and stops if all have gone. */
  advance(): void {
    const { room, simulation, seats, journal, connections, mode, sleep, clock } = this.#match;
    const { game, settings, port } = room;
    if (sleep.isUsed) journal.unattended = !connections.peers.size;
    if (!this.running && (connections.peers.size || sleep.runsUnattended)) this.#start();
    sleep.passIdleTime();
    const wakes = sleep.mustWake;
    if (wakes) this.#wake();
    sleep.isStirred = false;
    seats.grace.observe(
      seats.all.some((seat) => seat.peer),
      room.clock.nowMs,
    );
    const headBefore = clock.head;
    const horizonBefore = simulation.frame;
    this.hadPlayer ||= seats.all.some((seat) => seat.played || seat.leaving);
    while (room.clock.nowMs + EPSILON_MS >= this.#dueMs && port.mayStep()) {
      clock.head++;
      if (this.#ended) mode.idle();
      else this.#commitDue(1);
      if (clock.head === simulation.frame) sleep.beginIfAsked(this.#dueMs);
    }
    // Between two ticks, a confirmation may have let frames through.
    if (clock.head === headBefore) this.#commitDue(0);
    journal.keepOpenBatch();
    if (this.#holdsBackEnd()) return;
    if (clock.head === headBefore && !sleep.asleep) {
      if (simulation.frame > horizonBefore && settings.sendRateHz >= game.tickRate)
        mode.send(clock.head);
      return;
    }

    this.#send(headBefore, wakes);
    if (sleep.asleep) {
      sleep.settle(clock.head > headBefore);
      this.running = connections.peers.size > 0;
    } else {
      this.#match.sharedClock?.update();
      this.#settle();
      if (!(connections.peers.size || sleep.runsUnattended)) this.#stopIfDone();
    }
  }

  /**
   * In an empty room, makes a frame for each seat that has expired. They go in the order that they
   * expired, so a forfeit falls to whoever went first.
   */
  runLeaves(): void {
    const { room, seats, simulation, journal, durability, sleep, clock } = this.#match;
    const isOwed = (): boolean =>
      !this.#ended && (seats.owesLeaves(simulation.roster) || seats.all.some((seat) => seat.gone));
    if (this.running || sleep.asleep || !isOwed()) return;
    journal.unattended = seats.expiresInTurn = true;
    this.resume();
    while (isOwed()) {
      seats.expireEarliest();
      this.#commit();
    }
    clock.head = simulation.frame;
    journal.unattended = seats.expiresInTurn = false;
    sleep.beginIfAsked(room.clock.nowMs);
    if (sleep.asleep) sleep.settle(true);
    else if (!this.#ended) durability.saveMatch();
  }

  /** Ends a sleep that nothing else would: every seat expires. */
  abandon(): void {
    const { room, seats, connections, sleep } = this.#match;
    const why = `The match has slept for ${room.settings.roomTtlMs} ms, and its seats have expired.`;
    for (const peer of connections.peers.keys()) peer.close(new RollroomError("seat_expired", why));
    connections.removeClosed();
    this.running = false;
    sleep.end();
    seats.expireAbsent();
    this.runLeaves();
  }

  /**
   * Before an orderly stop: commits the open frames, and those that the last inputs and the leave of
   * a player who has said goodbye need.
   */
  commitPending(): void {
    const { seats, simulation, sleep, clock } = this.#match;
    const isPending = (): boolean =>
      simulation.frame < clock.head || seats.all.some((seat) => seat.leaving);
    if (sleep.asleep && isPending()) this.#wake();
    while (this.running && !this.#ended && isPending()) this.#commit();
  }

  /** Sends and stores all that a running match has, and what its next runner needs to keep the epoch. */
  handOver(): void {
    const { seats, simulation, journal, durability, mode, clock } = this.#match;
    if (!this.running) return;
    this.commitPending();
    const handover = { epoch: journal.meta.epoch, frame: simulation.frame, seats: seats.progress };
    journal.update({ handover });
    durability.secureMatch();
    if (!this.#holdsBackEnd()) mode.send(clock.head);
  }

  #start(): void {
    const { simulation, activity, clock } = this.#match;
    this.resume();
    this.running = true;
    activity.acted();
    clock.start(simulation.frame);
    this.keepTime();
  }

  #wake(): void {
    this.keepTime();
    this.#match.sleep.end();
    this.#match.sharedClock?.woke();
    this.#match.activity.acted();
  }

  /**
   * A frame closes once every player has confirmed it, or the window has passed, or the game asks to
   * sleep: pages that stand still confirm nothing. The host has agreed to the first `allowed` already.
   */
  #commitDue(allowed: number): void {
    const { room, simulation, connections, clock } = this.#match;
    const { port } = room;
    const { lateWindowFrames } = room.settings;
    const closed = lateWindowFrames
      ? Math.max(clock.head - lateWindowFrames, connections.confirmedFrame)
      : clock.head;
    for (let made = 0; simulation.frame < clock.head; made++) {
      if (simulation.frame >= closed && !asksToSleep(simulation)) return;
      if (this.#ended || (made >= allowed && !port.mayStep())) return;
      this.#commit();
    }
  }

  #commit(isStill = false): void {
    commitFrame(this.#match, this.#hashes, this.running, isStill);
  }

  /** A page that hears of the end goes on to its next room, which may load what this one saves. */
  #holdsBackEnd(): boolean {
    const { room, deliveries, connections } = this.#match;
    if (!(deliveries.isEndUntried && connections.peers.size)) return false;
    const { nowMs } = room.clock;
    this.#endHeldSinceMs ??= nowMs;
    return nowMs - this.#endHeldSinceMs < OWED_CALLS_WAIT_MS;
  }

  #send(headBefore: number, hasWoken: boolean): void {
    const { room, seats, compressor, durability, connections, mode, sleep, clock } = this.#match;
    if (compressor.tick()) connections.sendChunks();
    const cannotWait = this.#ended || hasWoken || sleep.asleep;
    if (cannotWait || startsBatch(room, headBefore, clock.head)) mode.send(clock.head);
    if (seats.rekeyed) durability.secureChanges();
    connections.welcome(clock.originMs);
    connections.sendHints();
  }

  /** Stores what is due, and closes the sockets of a match that has ended or is idle. */
  #settle(): void {
    const { simulation, journal, durability, connections, activity } = this.#match;
    if (this.#ended) connections.closeFinished();
    else durability.saveIfDue(activity.isStill(simulation.roster, journal.fallbackFrame));
    const { idle } = activity;
    if (idle && !this.#ended) for (const peer of connections.peers.keys()) peer.close(idle);
  }

  /** An empty room stops once it has made the last inputs and leaves. */
  #stopIfDone(): void {
    const { room, simulation, seats, durability } = this.#match;
    const hasInputs = seats.all.some((seat) => seat.queued || seat.leaving || seat.expelled);
    if (!this.#ended && (hasInputs || seats.owesLeaves(simulation.roster))) return;
    this.running = false;
    seats.grace.observe(false, room.clock.nowMs);
    durability.saveMatch();
  }
}
