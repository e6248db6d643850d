import type { Simulation } from "../../sim/simulation.ts";
import { asksToSleep, timeOf } from "../../sim/sleep.ts";
import type { Connection } from "../connection/connection.ts";
import type { Receiver } from "../connection/receiver.ts";
import type { InputScheduler } from "../input/scheduler.ts";
import type { ClientMode } from "../mode.ts";
import type { ClientClock } from "./clock.ts";

export interface SleepParts {
  readonly mode: ClientMode;
  readonly clock: ClientClock;
  readonly scheduler: InputScheduler;
  readonly connection: Connection;
  readonly spectates: boolean;
  /** The prediction at the clock's frame. */
  newest(): Simulation;
}

/**
 * Stops a client's clock while the match sleeps, and sets it going again.
 *
 * Only the room's word stops it, since a guess that a match will sleep may be wrong. From then on the
 * clock moves by one frame for each input with a command, as the room will. So a move shows at once,
 * and if the game stays awake after it, the clock runs from there.
 */
export class ClientSleep {
  readonly #parts: SleepParts;
  /** The match's time, less this machine's. */
  #offsetMs = 0;
  #frame = -1;
  #isStirred = false;
  #tickedAtMs = 0;
  #sampleAtMs = 0;

  constructor(parts: SleepParts) {
    this.#parts = parts;
  }

  /** When the client needs a tick for its frames. */
  get deadlineMs(): number {
    const { mode, clock, scheduler } = this.#parts;
    if (this.#isStirred) return 0;
    if (!clock.stands) return clock.nextFrameAtMs;
    if (scheduler.hasCommands) return this.#sampleAtMs;
    const isWaiting = scheduler.outbox.entries.length > 0 || mode.desynced;
    return isWaiting ? this.#tickedAtMs + clock.frameMs : Infinity;
  }

  /** Something has come that a standing clock would not get round to. */
  stir(): void {
    const { mode, clock } = this.#parts;
    this.#isStirred = clock.stands || asksToSleep(mode.simulation);
  }

  /** The room has said that no frame is coming. It says so again if the client goes on pinging. */
  told(timeMs: number, nowMs: number): void {
    const { mode, scheduler, connection } = this.#parts;
    this.#offsetMs = timeMs - nowMs;
    if (!(scheduler.hasCommands || scheduler.outbox.entries.length || mode.desynced)) {
      connection.rest(nowMs);
    }
  }

  timeMs(newest: Simulation, nowMs: number): number {
    return Math.max(timeOf(newest), this.#parts.clock.stands ? nowMs + this.#offsetMs : 0);
  }

  /** Each tick starts with this. Returns whether the clock stands. */
  tick(receiver: Receiver | undefined, nowMs: number): boolean {
    const { mode, clock, connection, spectates } = this.#parts;
    const { simulation } = mode;
    this.#isStirred = false;
    if (!(simulation.sleep || clock.stands)) return false;
    if (clock.stands) receiver?.play(Infinity, nowMs);
    if (mode.frame !== this.#frame && !connection.resting)
      this.#offsetMs = timeOf(simulation) - nowMs;
    this.#frame = mode.frame;
    const sleptMs = simulation.sleep?.sleptMs ?? 0;
    if (asksToSleep(simulation) && !receiver?.buffer.length) {
      if (clock.stands || !this.#isWaking) this.#stand(nowMs);
      if (!clock.stands) return false;
      if (!this.#isWaking) return true;
      clock.setTo(clock.frame, nowMs);
    } else if (clock.stands || sleptMs !== clock.sleptMs) {
      // The newest frame has just come, and an input would take a round trip from its making.
      const aheadFrames = spectates ? 0 : connection.rttMs / clock.frameMs;
      clock.setTo(mode.frame + aheadFrames, nowMs);
      clock.sleptMs = sleptMs;
    }
    return false;
  }

  /** Whether this player's own inputs are going to keep the match awake. */
  get #isWaking(): boolean {
    return this.#parts.scheduler.outbox.entries.length > 0 && !asksToSleep(this.#parts.newest());
  }

  #stand(nowMs: number): void {
    const { mode, clock, scheduler } = this.#parts;
    const { timeline } = mode.prediction;
    let frame = scheduler.outbox.entries.reduce(
      (last, it) => Math.max(last + 1, it.frame),
      mode.frame,
    );
    if (frame < clock.frame) timeline.restart();
    if (scheduler.hasCommands && nowMs >= this.#sampleAtMs) {
      this.#sampleAtMs = nowMs + clock.frameMs;
      mode.prediction.wakeTimeMs = nowMs + this.#offsetMs;
      frame = scheduler.sampleFor(frame + 1, mode.simulation.frame, nowMs) ?? frame;
      timeline.revise(frame);
    }
    if (!clock.stands) {
      mode.presenter.smoother?.forget();
      clock.budget.settle(0);
    }
    scheduler.sampler.dropTaps();
    clock.frame = frame;
    clock.stands = true;
    this.#tickedAtMs = nowMs;
  }
}
