// Holds all players' screens on the same frame at the same moment.
//
//   the room's clock ── lead ──▶ every screen ── input delay ──▶ the frame that an input is for
//
// Lead and delay together are as long as the slowest link needs, so its inputs are just in time and
// all others are early. An input is passed on as it arrives, so it reaches another player after both
// their ways, less the delay: the same for the two, and the same as on a direct link.
import { encodeClock, type Timing } from "../../protocol/downstream.ts";
import { framesIn, MAX_AUTO_DELAY_MS } from "../../protocol/limits.ts";
import type { LinkReport } from "../../protocol/upstream.ts";
import type { SharedClockOptions } from "../../sim/game-types.ts";
import type { Peer } from "../../stream/peer.ts";
import type { RoomContext } from "../context.ts";
import { DEFAULT_MAX_LEAD_MS, MAX_OWN_LEAD_MS } from "../limits.ts";
import type { Seats } from "../seats/seats.ts";

const UPDATE_MS = 100;
/** A room that has just opened waits this long to hear of every seat's link. */
const FIRST_REPORTS_MS = 2000;
/** "auto" takes a step once it has been wanted for this long. */
const DELAY_STEP_MS = 1000;
/** It steps down only if a path this much longer would too, so that it does not flap. */
const DELAY_HYSTERESIS_MS = 8;
/** How fast a page is taken to follow a lead that grows: half as fast as its clock can. */
const FOLLOW_RATE = 0.025;

/** What a link past the cap may allow for, on top of its usual way to the room. */
const JITTER_MS = 40;

/** What is kept for a player's socket. */
interface Link {
  report?: LinkReport;
  told?: Timing;
  /** How long before its frame an input arrives, if the page keeps the shared clock. */
  spareMs: number;
}

export class SharedClock {
  readonly #room: RoomContext;
  readonly #seats: Seats;
  readonly #options: SharedClockOptions;
  readonly #frameMs: number;
  readonly #links = new WeakMap<Peer, Link>();
  #firstReportAtMs = Infinity;
  #updatedAtMs = -Infinity;
  /** Undefined until the pages are first told. */
  #delayFrames: number | undefined;
  /** The way that "auto" wants to step, as -1, 0 or 1, and since when. */
  #trend = 0;
  #trendSinceMs = 0;

  constructor(room: RoomContext, seats: Seats, options: SharedClockOptions) {
    this.#room = room;
    this.#seats = seats;
    this.#options = options;
    this.#frameMs = 1000 / room.game.tickRate;
  }

  reported(peer: Peer, report: LinkReport): void {
    this.#linkOf(peer).report = report;
    this.#firstReportAtMs = Math.min(this.#firstReportAtMs, this.#room.clock.nowMs);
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
    const peers = seats.flatMap(({ peer }) => peer ?? []);
    const reports = peers.flatMap((peer) => this.#linkOf(peer).report ?? []);
    const waits = reports.length < seats.length && nowMs < this.#firstReportAtMs + FIRST_REPORTS_MS;
    if (!reports.length || (waits && this.#delayFrames === undefined)) return;

    const delayFrames = this.#chooseDelay(reports);
    const delayMs = delayFrames * this.#frameMs;
    // Before the delay falls, the lead grows to stand in for it.
    const coveredMs = delayMs + Math.min(0, this.#trend) * this.#frameMs;
    const slowestMs = Math.max(...reports.map(({ needMs }) => needMs));
    const sharedMs = Math.max(0, Math.min(slowestMs, this.#maxLeadMs) - coveredMs);
    const followedMs = FOLLOW_RATE * Math.min(elapsedMs, DELAY_STEP_MS);
    for (const peer of peers) {
      const link = this.#linkOf(peer);
      const needMs = link.report ? this.#allowanceOf(link.report) : 0;
      link.spareMs = Math.min(link.spareMs + followedMs, Math.max(0, sharedMs + delayMs - needMs));
      // A link past the cap runs ahead alone, and bears those rollbacks itself.
      const leadMs = Math.round(Math.max(sharedMs, needMs - coveredMs));
      if (!link.report || (link.told?.leadMs === leadMs && link.told.delayFrames === delayFrames)) {
        continue;
      }
      link.told = { leadMs, delayFrames };
      peer.send(encodeClock(link.told));
    }
  }

  get #maxLeadMs(): number {
    return this.#options.maxLeadMs ?? DEFAULT_MAX_LEAD_MS;
  }

  /** Stalls alone do not take a link past the cap: a few late inputs are better than uneven screens. */
  #allowanceOf({ needMs, rttMs }: LinkReport): number {
    return Math.min(needMs, Math.max(this.#maxLeadMs, rttMs / 2 + JITTER_MS), MAX_OWN_LEAD_MS);
  }

  /** "auto" covers half of the longest way from one player to another, and leaves half to rollback. */
  #chooseDelay(reports: readonly LinkReport[]): number {
    const { inputDelayFrames } = this.#options;
    if (inputDelayFrames !== "auto") {
      this.#delayFrames = inputDelayFrames;
      return inputDelayFrames;
    }
    const { clock, game } = this.#room;
    const [slowestMs = 0, nextMs = 0] = reports
      .map(({ rttMs }) => Math.min(rttMs / 2, this.#maxLeadMs))
      .sort((a, b) => b - a);
    const delayFor = (pathMs: number): number =>
      Math.max(1, framesIn(Math.min(pathMs / 2, MAX_AUTO_DELAY_MS), game.tickRate));
    const wanted = delayFor(slowestMs + nextMs);
    this.#delayFrames ??= wanted;
    // The first pings may have waited for a page or the room to load.
    if (clock.nowMs < this.#firstReportAtMs + FIRST_REPORTS_MS) {
      this.#delayFrames = Math.min(this.#delayFrames, wanted);
    }
    const falls = delayFor(slowestMs + nextMs + DELAY_HYSTERESIS_MS) < this.#delayFrames;
    const trend = wanted > this.#delayFrames ? 1 : falls ? -1 : 0;
    if (trend !== this.#trend) {
      this.#trend = trend;
      this.#trendSinceMs = clock.nowMs;
    } else if (clock.nowMs - this.#trendSinceMs >= DELAY_STEP_MS) {
      this.#delayFrames += trend;
      this.#trend = 0;
    }
    return this.#delayFrames;
  }

  #linkOf(peer: Peer): Link {
    // Below zero, so that a page has the time to report before anything is expected of it.
    const link = this.#links.get(peer) ?? { spareMs: -FOLLOW_RATE * FIRST_REPORTS_MS };
    this.#links.set(peer, link);
    return link;
  }
}
