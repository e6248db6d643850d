//   awake ──ctx.sleep, and nothing waits──▶ asleep ──news, or the deadline──▶ awake
//
// A match sleeps because its game asked. That is apart from whether anyone is connected: pages stay
// with a sleeping match, and one that wakes in an empty room makes its frames for no one.

import { same } from "../../base/equal.ts";
import { fail } from "../../base/error.ts";
import { framesIn } from "../../protocol/limits.ts";
import { snapshotFrame } from "../../protocol/snapshot.ts";
import type { FrameRecord } from "../../sim/record.ts";
import { memberOf } from "../../sim/roster.ts";
import { asksToSleep, timeOf } from "../../sim/sleep.ts";
import { BATCH_MS, type Journal } from "../../storage/journal.ts";
import type { StoredRoom } from "../../storage/stored-room.ts";
import type { Peer } from "../../stream/peer.ts";
import type { KeptSocket } from "../../stream/transport.ts";
import type { Deliveries } from "../backend/deliveries.ts";
import { MAX_UNATTENDED_FRAMES, RUN_ON_MS } from "../limits.ts";
import type { MatchParts, RoomMode } from "../mode.ts";
import type { Seat } from "../seats/seat.ts";
import type { Connections } from "./connections.ts";
import type { Durability } from "./durability.ts";

/** A large state that sleeps again and again is stored no faster than this. */
const SAVED_BYTES_PER_MS = 1000;

interface SleepParts extends MatchParts {
  readonly journal: Journal;
  readonly deliveries: Deliveries;
  readonly durability: Durability;
  readonly connections: Connections;
  readonly mode: RoomMode;
}

/** When a match sleeps and wakes. Times are the room's, unless they say otherwise. */
export class Sleep {
  /** Something has happened since the sleeping match last looked. */
  isStirred = false;
  /** Storage holds this sleep, and all before it. */
  isSaved = false;
  /** It was restored from a snapshot alone, by the game that stored it. */
  readonly isAsStored: boolean;
  readonly #match: SleepParts;
  /** While asleep: when the next frame would have been due. */
  #sinceMs: number | undefined;
  /** For the next record. */
  #sleptMs = 0;
  #unattendedFrames: number;
  /** The last sleep ended short of its deadline. */
  #wokeEarly: boolean;
  #idleTicks = 0;
  #saveAtMs = 0;

  constructor(match: SleepParts, from: StoredRoom | undefined) {
    const { room, simulation, seats, journal } = match;
    const snapshot = from?.snapshots[0];
    const stored = journal.meta.sleep;
    this.#match = match;
    this.isAsStored =
      !!snapshot &&
      same(snapshot.identity, room.identity) &&
      snapshotFrame(snapshot.bytes) === journal.frame;
    this.#unattendedFrames = stored?.unattendedFrames ?? 0;
    this.#wokeEarly = !!stored?.followsEarlyWake;
    journal.unattended = this.isUsed;
    if (simulation.sleep) seats.slept(simulation.sleep.sleptMs);
    if (!asksToSleep(simulation) || simulation.result !== null) return;
    // A crash may have come between the write of the frame and that of the sleep.
    const sinceMs = stored?.frame === simulation.frame ? stored.sinceMs : journal.activeAtMs;
    this.#sinceMs = room.clock.fromWall(Math.min(sinceMs, room.clock.wallMs + this.#frameMs));
    this.isSaved = seats.grace.isHeld = true;
  }

  get asleep(): boolean {
    return this.#sinceMs !== undefined;
  }

  /** The match has asked to sleep, now or earlier. */
  get isUsed(): boolean {
    return !!(this.#match.simulation.sleep ?? this.#match.journal.meta.sleep);
  }

  /** How long this sleep has lasted. Negative until the next frame would have been due. */
  get elapsedMs(): number {
    const { nowMs } = this.#match.room.clock;
    return nowMs - (this.#sinceMs ?? nowMs);
  }

  /** When the sleeping match next has work to do, other than to wake by itself. */
  get deadlineMs(): number {
    const { room, connections } = this.#match;
    const { nowMs } = room.clock;
    if (this.isStirred) return nowMs;
    return Math.min(this.#saveDueMs, connections.owesFrames ? nowMs + this.#frameMs : Infinity);
  }

  /** When it wakes by itself. With no one there, it stops doing so at either of two limits. */
  get wakeAtMs(): number {
    const { room, simulation } = this.#match;
    if (this.#sinceMs === undefined) return Infinity;
    // Merely loading a room may wake it, and must not cost it the deadline that it had.
    const isStale = room.clock.toWall(this.#sinceMs) >= this.#staleAtWallMs && !this.#wokeEarly;
    if ((isStale || !this.#hasFramesLeft) && !this.#isAttended) return Infinity;
    return this.#sinceMs + Math.ceil((simulation.sleep?.untilMs ?? 0) - timeOf(simulation, 1));
  }

  /** When a sleep with no deadline ends by giving up every seat. A wall time. */
  get abandonedAtMs(): number {
    return this.asleep && this.wakeAtMs === Infinity ? this.#staleAtWallMs : Infinity;
  }

  /** Whether something waits for a frame. */
  get hasNews(): boolean {
    const { simulation, seats, events } = this.#match;
    const { roster, frame } = simulation;
    const botsLeave = !this.#isAttended && seats.owesLeaves(roster);
    return botsLeave || seats.haveNews(roster) || events.waitAfter(frame);
  }

  get mustWake(): boolean {
    return this.asleep && (this.#match.room.clock.nowMs >= this.wakeAtMs || this.hasNews);
  }

  /** Whether the match makes frames though no one is connected: to wake, or to fall asleep again. */
  get runsUnattended(): boolean {
    const { room, simulation } = this.#match;
    if (this.asleep) return this.mustWake;
    if (!this.isUsed || !this.#hasFramesLeft || simulation.result !== null) return false;
    const awakeFrames = simulation.frame - (this.#match.journal.meta.sleep?.frame ?? -Infinity);
    return asksToSleep(simulation) || awakeFrames < framesIn(RUN_ON_MS, room.game.tickRate);
  }

  get #saveDueMs(): number {
    return this.isSaved ? Infinity : this.#isAttended ? this.#saveAtMs : 0;
  }

  get #frameMs(): number {
    return 1000 / this.#match.room.game.tickRate;
  }

  get #isAttended(): boolean {
    return this.#match.connections.peers.size > 0;
  }

  get #hasFramesLeft(): boolean {
    return this.#unattendedFrames < MAX_UNATTENDED_FRAMES;
  }

  get #staleAtWallMs(): number {
    return this.#match.journal.activeAtMs + this.#match.room.settings.roomTtlMs;
  }

  /** Call it while no frame is open. `dueMs` is when the next one is due. */
  beginIfAsked(dueMs: number): void {
    const { room, simulation, seats } = this.#match;
    if (!asksToSleep(simulation) || this.hasNews) return;
    this.#sinceMs = dueMs;
    this.#idleTicks = 0;
    this.isSaved = false;
    seats.grace.isHeld = true;
    const sleep = {
      epoch: this.#match.journal.meta.epoch,
      frame: simulation.frame,
      sinceMs: room.clock.toWall(dueMs),
      unattendedFrames: this.#unattendedFrames,
      ...(this.#wokeEarly && { followsEarlyWake: true }),
      seats: seats.progress,
    };
    this.#match.journal.update({ sleep });
  }

  end(): void {
    const { room, simulation, seats } = this.#match;
    const { wakeAtMs } = this;
    this.#wokeEarly = room.clock.nowMs < wakeAtMs && wakeAtMs < Infinity;
    this.#sleptMs = Math.max(0, Math.round(this.elapsedMs));
    this.#sinceMs = undefined;
    this.isSaved = seats.grace.isHeld = false;
    seats.slept((simulation.sleep?.sleptMs ?? 0) + this.#sleptMs);
  }

  /** For the record of the frame that is being made. */
  takeSleptMs(): number {
    const ms = this.#sleptMs;
    this.#sleptMs = 0;
    return ms;
  }

  /** The time slept counts towards the spectators' delay. */
  passIdleTime(): void {
    if (!this.asleep) return;
    const { room, mode } = this.#match;
    const delayFrames = framesIn(room.settings.spectatorDelayMs, room.game.tickRate);
    const ticks = Math.min(Math.floor(this.elapsedMs / this.#frameMs), delayFrames);
    for (; this.#idleTicks < ticks; this.#idleTicks++) mode.idle();
  }

  /** Stores the sleeping match when that is due, and from then on lets its pages rest. */
  settle(hasNewFrames: boolean): void {
    const { room, journal, deliveries, durability, connections, simulation } = this.#match;
    const { nowMs } = room.clock;
    if (nowMs >= this.#saveDueMs) {
      // Before the write, so that no crash leaves a deadline stored and nothing to keep it.
      deliveries.setAlarm();
      durability.secureMatch();
      this.#saveAtMs = nowMs + Math.max(BATCH_MS, journal.stateSize.bytes / SAVED_BYTES_PER_MS);
      this.isSaved = true;
    }
    if (this.isSaved) connections.letRest(timeOf(simulation, 1) + this.elapsedMs);
    else if (hasNewFrames) durability.saveIfDue(false);
  }

  /**
   * Gives a socket that outlived the room in memory its seat, if it had one. With the first of them,
   * all seats get back what a restore would forget.
   *
   * @throws `restarting`, unless the match is just as that socket left it.
   */
  seatFor(peer: Peer, { epoch, frame, playerId }: KeptSocket, isFirst: boolean): Seat | undefined {
    const { simulation, seats, journal } = this.#match;
    const { meta } = journal;
    const seat = seats.all.find(({ id }) => id === playerId);
    const member = memberOf(simulation.roster, playerId);
    const isSame =
      this.isAsStored && this.asleep && epoch === meta.epoch && frame === simulation.frame;
    const hasPlace = playerId === null || (seat && member && !seat.peer);
    if (!(isSame && hasPlace)) fail("restarting", "The room was restarted.");
    if (isFirst) {
      const progress = meta.sleep?.epoch === epoch ? meta.sleep.seats : [];
      for (const it of progress) seats.get(it.id)?.carryOn(it);
      for (const { receipts } of seats.all) receipts.send(frame);
    }
    if (member) seat?.reattach(peer, member);
    return seat;
  }

  /** Keeps count of the frames that no one has a part in, which do not put off the room's expiry. */
  committed({ links, leaves, events }: FrameRecord): void {
    const { room, simulation, connections } = this.#match;
    // Sockets that went with an earlier life of the room are old news, whenever it is loaded.
    const hasGoodbye = links.length > 0 && connections.hadPeer;
    const hasCause = hasGoodbye || leaves.length + events.length > 0;
    if (this.#isAttended || hasCause || simulation.result !== null) {
      this.#unattendedFrames = 0;
      this.#match.journal.activeAtMs = room.clock.wallMs;
    } else if (++this.#unattendedFrames === MAX_UNATTENDED_FRAMES) {
      const message = `The match has made ${MAX_UNATTENDED_FRAMES} frames with no one there, and makes no more until someone comes. Sleep for longer, and work out what has happened from ctx.timeMs.`;
      room.log("warn", "unattended", { frame: simulation.frame, message });
    }
  }
}
