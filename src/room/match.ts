import { encodeEarly, encodeFrame } from "../protocol/downstream.ts";
import { encodeSnapshot } from "../protocol/snapshot.ts";
import type { Hello, InputMessage } from "../protocol/upstream.ts";
import { type Bytes, malformed } from "../sim/bytes.ts";
import { fail } from "../sim/error.ts";
import type { Simulation } from "../sim/simulation.ts";
import { Broadcast } from "./broadcast.ts";
import type { RoomContext } from "./context.ts";
import type { Peer } from "./peer.ts";
import type { Seat } from "./seat.ts";
import { Seats } from "./seats.ts";
import type { Journal } from "./storage/journal.ts";

/** An input with less time to spare would reach the others no sooner than its frame does. */
const EARLY_FRAMES = 2;
/** Sums of frame lengths are inexact, and a frame that is due must not wait for another timer. */
const EPSILON_MS = 1e-3;

/** The authoritative simulation and its loop. It runs while anyone is connected. */
export class Match {
  readonly simulation: Simulation;
  readonly seats: Seats;
  /** Everyone admitted, with the seat of each who plays. */
  readonly peers = new Map<Peer, Seat | undefined>();
  running = false;
  readonly #room: RoomContext;
  readonly #journal: Journal;
  readonly #broadcast: Broadcast;
  readonly #frameMs: number;
  /** Admitted, and to be welcomed once the next frame is committed. */
  readonly #waiting = new Set<Peer>();
  /** The room's time at frame 0, had the match never slept. Frame n is due n frames after it. */
  #originMs = 0;
  /** The frame that the clock has reached. It goes on after the end, for delayed spectators. */
  #tick = 0;
  #needsEpoch: boolean;

  constructor(room: RoomContext, simulation: Simulation, journal: Journal, restored: boolean) {
    this.#room = room;
    this.simulation = simulation;
    this.#journal = journal;
    this.#needsEpoch = restored;
    this.#frameMs = 1000 / room.game.tickRate;
    this.seats = new Seats(room, journal.meta, journal.activeAtMs);
    this.#broadcast = new Broadcast(room, simulation.frame, () => this.#snapshot());
  }

  get ended(): boolean {
    return this.simulation.result !== null;
  }

  get spectators(): number {
    return [...this.peers.values()].filter((seat) => !seat).length;
  }

  get deadlineMs(): number {
    return this.running ? this.#originMs + (this.#tick + 1) * this.#frameMs : Infinity;
  }

  /** Room time as clients know it. */
  timeAt(nowMs: number): number {
    return nowMs - this.#originMs;
  }

  /** @throws the reason why there is no place for `peer`. */
  admit(peer: Peer, hello: Hello, trusted: unknown): void {
    const { settings } = this.#room;
    const plays = hello.role === "player";
    // Whoever missed the end while reconnecting still gets to see it.
    if (this.ended && !(hello.returning && (!plays || this.seats.find(hello.secret)))) {
      fail("room_ended", "This match has ended. Join another room.");
    }
    if (!plays && this.spectators >= settings.maxSpectators) {
      fail(
        "room_full",
        `The room has its ${settings.maxSpectators} spectators. Watch through a relay, or raise maxSpectators.`,
      );
    }
    this.peers.set(peer, plays ? this.seats.claim(peer, hello, trusted) : undefined);
    this.#waiting.add(peer);
  }

  remove(peer: Peer): void {
    const seat = this.peers.get(peer);
    if (seat?.peer === peer) seat.detach();
    this.peers.delete(peer);
    this.#waiting.delete(peer);
    this.#broadcast.followers.delete(peer);
  }

  input(peer: Peer, input: InputMessage): void {
    const seat = this.peers.get(peer);
    if (!seat || this.#waiting.has(peer)) malformed("an input from a socket that has no seat");
    if (!seat || this.ended) return;
    const spareMs = input.frame * this.#frameMs - this.timeAt(this.#room.clock.nowMs);
    seat.enqueue(input, this.simulation.frame, spareMs);
    if (spareMs < EARLY_FRAMES * this.#frameMs) return;
    const early = encodeEarly({ playerId: seat.id, frame: input.frame, patch: input.patch });
    for (const other of this.#broadcast.followers.keys()) {
      if (other !== peer && this.peers.get(other)) other.send(early);
    }
  }

  acknowledge(peer: Peer, frame: number): void {
    this.#broadcast.followers.get(peer)?.acknowledge(frame);
  }

  repair(peer: Peer, frame: number): void {
    const follower = this.#broadcast.followers.get(peer);
    if (!follower) return;
    // Frame 0 has no hash to differ: that is a relay, renewing the snapshot that it keeps.
    if (frame > 0) {
      this.#room.figures.desyncs++;
      this.#room.log("warn", "desync", { frame, playerId: this.peers.get(peer)?.id ?? null });
    }
    this.#broadcast.restart(follower);
  }

  /**
   * Starts the loop if someone came, commits the frames that are due, and stops if all have gone.
   *
   * @throws what the game throws. The simulation is then of no more use.
   */
  advance(): void {
    const { clock, game, settings } = this.#room;
    if (!this.running && this.peers.size) this.#wake();
    const first = this.#tick;
    while (clock.nowMs + EPSILON_MS >= this.deadlineMs) {
      this.#tick++;
      if (this.ended) this.#broadcast.idle();
      else this.#commit();
    }
    if (this.#tick === first) return;

    this.#broadcast.pack();
    const batch = (tick: number): number =>
      Math.floor((tick * settings.sendRateHz) / game.tickRate);
    if (batch(this.#tick) > batch(first) || this.ended) this.#broadcast.send();
    for (const peer of this.#waiting) if (this.#broadcast.canStart(peer)) this.#welcome(peer);
    if (this.ended) this.#closeFinished();
    else if (this.#journal.batchDue) this.save(false, this.#journal.snapshotDue);

    const inputsLeft = !this.ended && this.seats.all.some((seat) => seat.queued || seat.leaving);
    if (!this.peers.size && !inputsLeft) {
      this.running = false;
      this.save(false, true);
    }
  }

  save(gated: boolean, withSnapshot: boolean): void {
    const { meta } = this.#journal;
    const stored = this.seats.stored;
    const summary = ({ seats }: typeof stored): string =>
      seats.map(({ id, awaySinceMs }) => `${id}${awaySinceMs === null}`).join();
    if (gated || summary(stored) !== summary(meta)) this.#journal.update(stored);
    if (withSnapshot) this.#journal.saveSnapshot(this.simulation.frame, this.#snapshot());
    this.#journal.flush(gated);
  }

  #wake(): void {
    this.running = true;
    this.#tick = this.simulation.frame;
    this.#originMs = this.#room.clock.nowMs - this.#tick * this.#frameMs;
    if (!this.#needsEpoch) return;
    // Clients may have seen frames that were never stored. A new epoch tells them so.
    this.#needsEpoch = false;
    this.#journal.update({ epoch: this.#journal.meta.epoch + 1 });
    this.#journal.saveOrigin();
    this.save(true, true);
    this.#room.log("info", "restored", { epoch: this.#journal.meta.epoch, frame: this.#tick });
  }

  #commit(): void {
    const { settings, port, clock, log } = this.#room;
    const { simulation } = this;
    const before = simulation.roster;
    const frame = simulation.frame + 1;
    const record = this.seats.record(before, frame);
    simulation.step(record);
    const hash = frame % settings.hashEveryFrames === 0 || this.ended ? simulation.hash() : null;
    const bytes = encodeFrame({ record, hash });
    this.#journal.append(bytes);
    this.#broadcast.append(bytes);
    port.committed?.(this.#journal.meta.epoch, frame, { record, hash });

    for (const { id } of record.joins) log("info", "joined", { frame, playerId: id });
    for (const { player } of before) {
      if (record.leaves.includes(player.slot)) log("info", "left", { frame, playerId: player.id });
    }
    const { result } = simulation;
    if (result !== null) {
      this.#journal.update({ end: { frame, result, atMs: clock.wallMs, delivered: false } });
    }
    // No one may hear of a join, a leave or the end, and then find that a crash undid it.
    if (record.joins.length || record.leaves.length || this.ended) this.save(true, this.ended);
  }

  #welcome(peer: Peer): void {
    const seat = this.peers.get(peer);
    this.#waiting.delete(peer);
    this.#broadcast.start(peer, {
      playerId: seat?.id ?? null,
      epoch: this.#journal.meta.epoch,
      tickRate: this.#room.game.tickRate,
      timeMs: this.timeAt(peer.helloAtMs),
      payload: this.#journal.origin.payload,
      settledSeq: seat?.settledSeq ?? 0,
      dropped: seat?.dropped ?? [],
    });
  }

  #closeFinished(): void {
    for (const [peer, { awaitsChunks }] of this.#broadcast.followers) {
      if (!awaitsChunks && this.#broadcast.horizonOf(peer) === this.simulation.frame) peer.close();
    }
  }

  #snapshot(): Bytes {
    return encodeSnapshot(this.#room.game, this.simulation);
  }
}
