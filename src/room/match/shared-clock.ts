// Holds all players' screens on the same frame at the same moment.
//
//   the room's clock ── lead ──▶ every screen ── input delay ──▶ the frame that an input is for
//
// Lead and delay together are as long as the slowest link needs, so its inputs are just in time and
// all others are early. An input is passed on as it arrives, so it reaches another player after both
// their ways, less the delay: the same for the two, and the same as on a direct link.
import { encodeClock, type Timing } from "../../protocol/downstream.ts";
import { CLOCK_BEND } from "../../protocol/limits.ts";
import type { LinkReport } from "../../protocol/upstream.ts";
import type { SharedClockOptions } from "../../sim/game-types.ts";
import type { Peer } from "../../stream/peer.ts";
import type { RoomContext } from "../context.ts";
import { DEFAULT_MAX_LEAD_MS, MAX_OWN_LEAD_MS } from "../limits.ts";
import type { Seat } from "../seats/seat.ts";
import type { Seats } from "../seats/seats.ts";
import { AutoDelay } from "./auto-delay.ts";

const UPDATE_MS = 100;
/** A room that has just opened waits this long to hear of every seat's link. */
const FIRST_REPORTS_MS = 2000;
/** The link of a player who has dropped counts for this long, so that a reconnect changes no timing. */
const ABSENT_LINK_MS = 10_000;
/** How fast the hold on a page's inputs tightens: half as fast as its clock can follow. */
const HOLD_RATE = CLOCK_BEND / 2;
/** Pages are taken to have followed for at most this long between two updates. */
const MAX_FOLLOW_MS = 1000;
/** The lead is set at most this far from where pages have got to. At 150 ms their clocks would jump. */
const MAX_LEAD_STEP_MS = 100;
/** What a link past the cap may allow for, on top of its usual way to the room. */
const JITTER_MS = 40;

/** What is kept for a player's socket. */
interface Link {
  hasReported: boolean;
  told?: Timing;
  /** How long before its frame an input arrives, if the page keeps the shared clock. */
  spareMs: number;
}

const towards = (from: number, to: number, maxStep: number): number =>
  Math.max(from - maxStep, Math.min(to, from + maxStep));

export class SharedClock {
  readonly #room: RoomContext;
  readonly #seats: Seats;
  readonly #options: SharedClockOptions;
  readonly #frameMs: number;
  readonly #links = new WeakMap<Peer, Link>();
  readonly #reports = new WeakMap<Seat, LinkReport>();
  #settledAtMs = Infinity;
  #updatedAtMs = -Infinity;
  #autoDelay: AutoDelay | undefined;
  /** The lead that the pages' clocks have got to. Undefined while none has been told one. */
  #reachedMs: number | undefined;

  constructor(room: RoomContext, seats: Seats, options: SharedClockOptions) {
    this.#room = room;
    this.#seats = seats;
    this.#options = options;
    this.#frameMs = 1000 / room.game.tickRate;
  }

  reported(seat: Seat, peer: Peer, report: LinkReport): void {
    this.#reports.set(seat, report);
    this.#linkOf(peer).hasReported = true;
    this.#settledAtMs = Math.min(this.#settledAtMs, this.#room.clock.nowMs + FIRST_REPORTS_MS);
  }

  /** The room's clock stood still, so every page has yet to find it again. */
  woke(): void {
    this.#updatedAtMs = this.#room.clock.nowMs;
    for (const { peer } of this.#seats.all) if (peer) this.#linkOf(peer).spareMs = 0;
  }

  /**
   * The first frame that an input may go into, if it arrives at `timeMs`. A page that skipped the delay,
   * or waited to see the other's move, would name an earlier frame than its link explains.
   */
  earliestFrame(peer: Peer, timeMs: number): number {
    const slackFrames = 1 + this.#room.settings.lateWindowFrames;
    return Math.ceil((timeMs + this.#linkOf(peer).spareMs) / this.#frameMs) - slackFrames;
  }

  /** Call it on each tick. It tells each page its timing, when that has changed. */
  update(): void {
    const { nowMs } = this.#room.clock;
    const elapsedMs = nowMs - this.#updatedAtMs;
    if (elapsedMs < UPDATE_MS) return;
    this.#updatedAtMs = nowMs;
    const seats = this.#seats.all;
    const reports = seats.flatMap((seat) =>
      nowMs - (seat.awaySinceMs ?? nowMs) < ABSENT_LINK_MS ? (this.#reports.get(seat) ?? []) : [],
    );
    if (!reports.length) {
      this.#reachedMs = undefined;
      return;
    }
    const isStarting = nowMs < this.#settledAtMs;
    if (isStarting && reports.length < seats.length && this.#reachedMs === undefined) return;

    const delayFrames = this.#chooseDelay(reports);
    const delayMs = delayFrames * this.#frameMs;
    // Before the delay falls, the lead grows to stand in for it.
    const coveredMs = delayMs + Math.min(0, this.#autoDelay?.trend ?? 0) * this.#frameMs;
    const slowestMs = Math.max(...reports.map(({ needMs }) => needMs));
    const wantedMs = Math.max(0, Math.min(slowestMs, this.#maxLeadMs) - coveredMs);
    const followedMs = Math.min(elapsedMs, MAX_FOLLOW_MS);
    const formerMs = isStarting ? undefined : this.#reachedMs;
    this.#reachedMs = towards(formerMs ?? wantedMs, wantedMs, CLOCK_BEND * followedMs);
    const sharedMs = towards(this.#reachedMs, wantedMs, MAX_LEAD_STEP_MS);
    for (const seat of seats) {
      if (!seat.peer) continue;
      const link = this.#linkOf(seat.peer);
      const report = link.hasReported && this.#reports.get(seat);
      const needMs = report ? this.#allowanceOf(report) : 0;
      const spareMs = Math.max(0, sharedMs + delayMs - needMs);
      link.spareMs = Math.min(link.spareMs + HOLD_RATE * followedMs, spareMs);
      // A link past the cap runs ahead alone, and bears those rollbacks itself.
      const leadMs = Math.round(Math.max(sharedMs, needMs - coveredMs));
      const isTold = link.told?.leadMs === leadMs && link.told.delayFrames === delayFrames;
      if (!report || isTold) continue;
      link.told = { leadMs, delayFrames };
      seat.peer.send(encodeClock(link.told));
    }
  }

  get #maxLeadMs(): number {
    return this.#options.maxLeadMs ?? DEFAULT_MAX_LEAD_MS;
  }

  /** Stalls alone do not take a link past the cap: a few late inputs are better than uneven screens. */
  #allowanceOf({ needMs, rttMs }: LinkReport): number {
    return Math.min(needMs, Math.max(this.#maxLeadMs, rttMs / 2 + JITTER_MS), MAX_OWN_LEAD_MS);
  }

  #chooseDelay(reports: readonly LinkReport[]): number {
    const { inputDelayFrames } = this.#options;
    if (inputDelayFrames !== "auto") return inputDelayFrames;
    const { clock, game } = this.#room;
    const [slowestMs = 0, nextMs = 0] = reports
      .map(({ rttMs }) => Math.min(rttMs / 2, this.#maxLeadMs))
      .sort((a, b) => b - a);
    const pathMs = slowestMs + nextMs;
    const formerFrames = Math.max(...reports.map(({ delayFrames }) => delayFrames));
    this.#autoDelay ??= new AutoDelay(game.tickRate, pathMs, formerFrames, this.#settledAtMs);
    this.#autoDelay.follow(pathMs, clock.nowMs);
    return this.#autoDelay.frames;
  }

  #linkOf(peer: Peer): Link {
    // Below zero, so that a page has the time to report before anything is expected of it.
    const link = this.#links.get(peer) ?? {
      hasReported: false,
      spareMs: -HOLD_RATE * FIRST_REPORTS_MS,
    };
    this.#links.set(peer, link);
    return link;
  }
}
