import { malformed } from "../../base/bytes.ts";
import { fail } from "../../base/error.ts";
import type { Hello, InputMessage, LinkReport } from "../../protocol/upstream.ts";
import type { Simulation } from "../../sim/simulation.ts";
import type { Journal } from "../../storage/journal.ts";
import type { StoredRoom } from "../../storage/stored-room.ts";
import { Compressor } from "../../stream/compressor.ts";
import type { Peer } from "../../stream/peer.ts";
import type { KeptSocket } from "../../stream/transport.ts";
import type { Deliveries } from "../backend/deliveries.ts";
import type { RoomContext } from "../context.ts";
import { MAX_TICK_GAP_MS } from "../limits.ts";
import type { CreateRoomMode, RoomMode } from "../mode.ts";
import { isAbandoned } from "../seats/claims.ts";
import type { Grant } from "../seats/grant.ts";
import { type AdminKickReceipt, type KickRequest, Kicks } from "../seats/kicks.ts";
import type { Seat } from "../seats/seat.ts";
import { Seats } from "../seats/seats.ts";
import { Activity } from "./activity.ts";
import { Connections, ENDED } from "./connections.ts";
import { Durability } from "./durability.ts";
import { checkEvent, type EventReceipt, Events, type ServerEvent } from "./events.ts";
import { FrameClock } from "./frame-clock.ts";
import { FrameMaker } from "./frame-maker.ts";
import { Loop } from "./loop.ts";
import { Removals } from "./removals.ts";
import { SharedClock } from "./shared-clock.ts";
import { Sleep } from "./sleep.ts";
import { Undo } from "./undo.ts";

/**
 * The authoritative simulation with all its parts, and what comes into it: people, their input, server
 * events and kicks. Its `loop` makes the frames.
 */
export class Match {
  readonly simulation: Simulation;
  readonly seats: Seats;
  readonly kicks: Kicks;
  readonly connections: Connections;
  readonly events: Events;
  readonly durability: Durability;
  readonly sleep: Sleep;
  readonly clock: FrameClock;
  readonly loop: Loop;
  readonly #room: RoomContext;
  readonly #journal: Journal;
  readonly #removals: Removals;
  readonly #undo: Undo;
  readonly #mode: RoomMode;
  readonly #activity: Activity;
  readonly #sharedClock: SharedClock | undefined;
  #hadEvent = false;

  constructor(
    room: RoomContext,
    createMode: CreateRoomMode,
    simulation: Simulation,
    journal: Journal,
    deliveries: Deliveries,
    from?: StoredRoom,
  ) {
    const seats = new Seats(room, journal.meta, journal.activeAtMs);
    const events = new Events(room, journal, from?.events ?? [], simulation.frame);
    const compressor = new Compressor(room.game.tickRate);
    const parts = { room, simulation, seats, events, compressor };
    this.#room = room;
    this.#journal = journal;
    this.simulation = simulation;
    this.seats = seats;
    this.events = events;
    seats.grace.matchHasEnded = this.ended;
    this.clock = new FrameClock(room, simulation.frame);
    const { sharedClock } = room.game;
    this.#sharedClock = sharedClock && new SharedClock(room, seats, sharedClock);
    this.#activity = new Activity(room);
    this.#mode = createMode(parts);
    this.#undo = new Undo(simulation);
    this.durability = new Durability(parts, journal, deliveries);
    this.kicks = new Kicks(journal, from);
    this.connections = new Connections(room, simulation, journal, this.#mode);
    const { durability, connections } = this;
    const sleepParts = { ...parts, journal, deliveries, durability, connections, mode: this.#mode };
    this.sleep = new Sleep(sleepParts, from);
    this.#removals = new Removals(room, seats, this.kicks, deliveries.players, connections);
    this.loop = new Loop(
      {
        ...sleepParts,
        sleep: this.sleep,
        activity: this.#activity,
        removals: this.#removals,
        maker: new FrameMaker(parts, this.#mode, this.#undo),
        clock: this.clock,
        sharedClock: this.#sharedClock,
      },
      from,
    );
  }

  get ended(): boolean {
    return this.simulation.result !== null;
  }

  get running(): boolean {
    return this.loop.running;
  }

  /** Since the room was loaded, it has had a player who stayed or said goodbye, or a server event. */
  get played(): boolean {
    return this.loop.hadPlayer || this.#hadEvent;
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
    this.connections.add(peer, this.sleep.seatFor(peer, kept, this.loop.isRestored), kept.userId);
    this.loop.carryOn();
    this.connections.welcome(this.clock.originMs);
  }

  input(peer: Peer, input: InputMessage): void {
    const seat = this.#seatOf(peer);
    if (this.ended) return;
    const { head, frameMs, timeMs } = this.clock;
    const spareMs = input.frame * frameMs - timeMs;
    // A sleeping match has no clock to keep.
    const earliestFrame = this.sleep.asleep ? 0 : this.#sharedClock?.earliestFrame(peer, timeMs);
    const isNews = seat.enqueue(input, head, spareMs, earliestFrame);
    if (isNews) this.#activity.acted();
    // Only someone who has yet to confirm an open frame can hold the horizon back.
    const confirmedFrame = head > this.simulation.frame ? this.connections.confirmedFrame : head;
    this.#mode.inputQueued({ seat, input, isNews, spareMs, head, confirmedFrame });
  }

  /**
   * Whether a pong may wait for `peer`'s next frames. The time that those take to make would count as
   * the link's, and a shared clock is read off the round trip.
   */
  sendsSoonTo(peer: Peer): boolean {
    const { game, settings, port } = this.#room;
    const isOften = Math.min(game.tickRate, settings.sendRateHz) * MAX_TICK_GAP_MS >= 1000;
    const makesFrames = this.running && !(this.sleep.asleep || this.ended);
    const isExact = port.framesAreQuick() && !this.#sharedClock;
    return isOften && makesFrames && isExact && !!this.connections.seatOf(peer);
  }

  linkReported(peer: Peer, report: LinkReport): void {
    const seat = this.#seatOf(peer);
    this.#sharedClock?.reported(seat, peer, report);
  }

  setHidden(peer: Peer, hidden: boolean): void {
    this.#seatOf(peer).hidden = hidden;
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
    this.#hadEvent = true;
    const receipt = this.events.add(event, json, this.simulation.frame, this.clock.head);
    this.#mode.revise(receipt.frame);
    this.#journal.flush({ gated: true });
    return receipt;
  }

  /** @throws `player_not_found`, `rate_limited` or `room_ended` */
  kick(request: KickRequest): AdminKickReceipt {
    if (this.ended) fail("room_ended", "This match has ended, and has no one left to kick.");
    const receipt = this.#removals.byServer(request);
    this.durability.secureChanges();
    this.#removals.tell();
    return receipt;
  }

  /** Frees what the garbage collector cannot. */
  dispose(): void {
    this.#undo.dispose();
    this.#mode.dispose();
    this.simulation.dispose();
  }

  #seatOf(peer: Peer): Seat {
    return this.connections.seatOf(peer) ?? malformed("an input from a socket that has no seat");
  }
}
