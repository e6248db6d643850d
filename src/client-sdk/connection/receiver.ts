import { concat, fromUtf8, malformed } from "../../base/bytes.ts";
import { type ChunkType, PAYLOAD, type Pong, type Welcome } from "../../protocol/downstream.ts";
import { framesIn } from "../../protocol/limits.ts";
import { unpack } from "../../protocol/packing.ts";
import type { CommittedFrame } from "../../protocol/record-codec.ts";
import { encodeLink } from "../../protocol/upstream.ts";
import { asksToSleep } from "../../sim/sleep.ts";
import type { ClientClock } from "../clock/clock.ts";
import type { InputScheduler } from "../input/scheduler.ts";
import type { ClientMode, WelcomeWithPayload } from "../mode.ts";
import type { Connection } from "./connection.ts";

/** The most that a spectator buffers, whatever its clock says. */
const MAX_BUFFER_MS = 2000;
/** An effect that arrives this much later than a round trip explains is not played. */
const STALE_EFFECT_MS = 500;

/** A link is reported in steps of this, so that a steady one is reported once. */
const REPORT_STEP_MS = 4;
/** A page that pings often must not spend its socket's rate limit on reports. */
const MIN_REPORT_GAP_MS = 250;

const inSteps = (ms: number): number =>
  REPORT_STEP_MS * Math.max(0, Math.round(ms / REPORT_STEP_MS));

/** The parts of a client that the room's messages go to. */
export interface ReceiverParts {
  readonly mode: ClientMode;
  readonly scheduler: InputScheduler;
  readonly clock: ClientClock;
  readonly connection: Connection;
  /** Sees each frame before the mode does. */
  committing(frame: CommittedFrame): void;
}

/** Follows one socket's stream: the welcome, a payload, a snapshot, the frames that catch up, then the match. */
export class Receiver {
  /** When the client had caught up with the welcome; Infinity until then. */
  liveAtMs = Infinity;
  /** A spectator's frames that are not due yet. */
  readonly buffer: CommittedFrame[] = [];
  readonly #parts: ReceiverParts;
  readonly #helloAtMs: number;
  readonly #chunks: Uint8Array[] = [];
  #welcome: WelcomeWithPayload | undefined;
  #hasState = false;
  #observedAtMs = 0;
  #reported = "";
  #reportAtMs = -Infinity;

  constructor(parts: ReceiverParts, helloAtMs: number) {
    this.#parts = parts;
    this.#helloAtMs = helloAtMs;
  }

  get receivedFrame(): number {
    return this.#parts.mode.frame + this.buffer.length;
  }

  get live(): boolean {
    return this.liveAtMs < Infinity;
  }

  welcomed(welcome: WelcomeWithPayload): void {
    this.#welcome = welcome;
    this.#hasState = !welcome.snapshot;
  }

  chunk(type: ChunkType, chunk: Uint8Array, isLast: boolean, nowMs: number): void {
    const welcome = this.#welcome ?? malformed("a chunk before the welcome");
    this.#chunks.push(unpack(chunk));
    if (!isLast) return;
    const bytes = concat(this.#chunks.splice(0));
    if (type === PAYLOAD) welcome.payload = fromUtf8(bytes);
    else this.#load(bytes, welcome, nowMs);
  }

  frame(frame: CommittedFrame, nowMs: number): void {
    const { clock } = this.#parts;
    if (!this.#hasState) malformed("a frame before the snapshot");
    this.buffer.push(frame);
    const buffers = this.live && !this.#welcome?.playerId;
    // The first frame of a batch is the one that had to wait longest.
    if (buffers && nowMs > this.#observedAtMs) {
      clock.lead.observe(nowMs, nowMs - this.receivedFrame * clock.frameMs);
    }
    this.#observedAtMs = nowMs;
    this.play(this.receivedFrame - (buffers ? this.#frames(MAX_BUFFER_MS) : 0), nowMs);
  }

  /** Starts the clock and the player's input, once the client has the welcome's frame. */
  goLiveIfCaughtUp(nowMs: number): void {
    const welcome = this.#welcome;
    if (this.live || !welcome || !this.#hasState) return;
    if (this.#parts.mode.frame >= welcome.frame) this.#goLive(welcome, nowMs);
  }

  pong({ timeMs, heldMs }: Pong, nowMs: number): void {
    const { mode, clock, connection, scheduler } = this.#parts;
    const sentMs = connection.ponged();
    // Earlier pings were answered by a clock that the room may since have rebased.
    if (sentMs < this.liveAtMs) return;
    const rttMs = Math.max(0, nowMs - sentMs - heldMs);
    connection.measured(rttMs);
    // Room time stands still while the match sleeps.
    if (!this.#welcome?.playerId || asksToSleep(mode.simulation)) return;
    clock.lead.observe(sentMs, timeMs - sentMs);
    if (!mode.simulation.game.sharedClock) return;
    const needMs = clock.lead.readRoomClock(timeMs - sentMs, rttMs);
    const report = encodeLink({
      needMs: inSteps(needMs),
      rttMs: inSteps(connection.rttMs),
      delayFrames: scheduler.delayFrames,
    });
    // A room that has slept may have been loaded anew, and forgotten the last report.
    const key = `${report} ${clock.sleptMs}`;
    if (key === this.#reported || nowMs < this.#reportAtMs) return;
    connection.send(report);
    this.#reportAtMs = nowMs + MIN_REPORT_GAP_MS;
    this.#reported = key;
  }

  /** Commits buffered frames. */
  play(upToFrame: number, nowMs: number): void {
    const { mode, clock, connection, committing } = this.#parts;
    const present = this.live
      ? clock.position(nowMs) - this.#frames(connection.rttMs)
      : (this.#welcome?.frame ?? 0);
    mode.presenter.effects.freshFromFrame = present - this.#frames(STALE_EFFECT_MS);
    while (this.buffer.length && mode.frame < upToFrame) {
      const frame = this.buffer.shift() as CommittedFrame;
      committing(frame);
      mode.commit(frame, clock.screenPosition(nowMs), nowMs);
    }
  }

  #load(snapshot: Uint8Array, welcome: WelcomeWithPayload, nowMs: number): void {
    const { mode, scheduler, clock } = this.#parts;
    // So that a spectator too has the snapshot's frame to compare.
    if (mode.desynced) this.play(Infinity, nowMs);
    this.buffer.length = 0;
    this.#hasState = true;
    if (welcome.epoch !== mode.epoch) {
      scheduler.reset();
      clock.frame = 0;
    }
    mode.load(snapshot, welcome, nowMs);
  }

  #goLive(welcome: Welcome, nowMs: number): void {
    const { mode, scheduler, clock, connection } = this.#parts;
    const { playerId, timeMs, frame } = welcome;
    clock.start(playerId ? timeMs - this.#helloAtMs : nowMs - frame * clock.frameMs, nowMs);
    clock.sleptMs = mode.simulation.sleep?.sleptMs ?? 0;
    this.liveAtMs = nowMs;
    connection.established(nowMs);
    mode.prediction.playerId = playerId;
    mode.prediction.timeline.restart();
    mode.caughtUp?.();
    scheduler.resume(welcome, clock.frame + 1);
  }

  #frames(ms: number): number {
    return framesIn(ms, this.#parts.mode.simulation.game.tickRate);
  }
}
