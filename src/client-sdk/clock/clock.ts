import { PredictionBudget } from "./budget.ts";
import { Lead } from "./lead.ts";

/** Sums of frame lengths are inexact, and a frame that is due must not wait for another timer. */
const EPSILON_FRAMES = 1e-6;
/** Standing still for longer than this would look worse than going back. */
const MAX_WAIT_MS = 200;

/**
 * Which frame it is on this client. A player's clock runs ahead of the room's by the lead, so that
 * inputs arrive in time. A spectator's runs behind it by the same measure, so that frames do.
 */
export class ClientClock {
  readonly frameMs: number;
  readonly budget: PredictionBudget;
  lead = new Lead(0, 0);
  /** The last whole frame reached. It waits out a small step back of the position. */
  frame = 0;
  /** It stays on `frame`, while the match sleeps. */
  stands = false;
  /** How long the match had slept when the clock was set. After any more, the lead is wrong. */
  sleptMs = 0;
  /** With a shared clock: how far ahead of the room it runs, once the room has said. */
  sharedLeadMs: number | undefined;
  readonly #direction: number;

  constructor(tickRate: number, spectates: boolean, budgetMs?: number) {
    this.frameMs = 1000 / tickRate;
    this.budget = new PredictionBudget(budgetMs);
    this.#direction = spectates ? -1 : 1;
  }

  /** From the first measurement on a new socket: the room's clock may have been rebased. */
  start(firstMs: number, nowMs: number): void {
    this.lead = new Lead(firstMs, nowMs, this.lead.shiftMs);
    this.stands = false;
    this.frame = Math.floor(this.position(nowMs));
  }

  /** After a sleep, the clock goes on from a position. */
  setTo(position: number, nowMs: number): void {
    const ms = this.#direction * (position * this.frameMs - nowMs);
    this.lead = new Lead(ms, nowMs, this.lead.shiftMs);
    this.stands = false;
  }

  /** Returns true if the clock was so far ahead that its frame went back. */
  advance(nowMs: number): boolean {
    this.lead.steer(nowMs, this.sharedLeadMs);
    const frame = Math.floor(this.position(nowMs) + EPSILON_FRAMES);
    const goesBack = (this.frame - frame - 1) * this.frameMs > MAX_WAIT_MS;
    if (goesBack || frame > this.frame) this.frame = frame;
    return goesBack;
  }

  position(nowMs: number): number {
    if (this.stands) return this.frame + 1;
    return (nowMs + this.#direction * this.lead.at(nowMs)) / this.frameMs;
  }

  /** The fractional frame to draw. It is a frame back, to lie between two that have been made. */
  screenPosition(nowMs: number): number {
    return this.position(nowMs) - 1 - this.budget.delayFrames;
  }

  /** When the next frame is due. A clock that runs fast gets there before its present lead says. */
  get nextFrameAtMs(): number {
    const atMs = this.timeOf(this.frame + 1);
    return atMs - Math.max(0, this.#direction * (this.lead.at(atMs) - this.lead.ms));
  }

  timeOf(frame: number): number {
    return frame * this.frameMs - this.#direction * this.lead.ms;
  }
}
