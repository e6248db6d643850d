import { concat, malformed } from "../../base/bytes.ts";
import type { Replica } from "../../modes/inputs/client.ts";
import {
  APPLIED,
  type Downstream,
  DROPPED,
  EARLY,
  FRAME,
  SNAPSHOT,
  WELCOME,
  type Welcome,
} from "../../protocol/downstream.ts";
import { framesIn } from "../../protocol/limits.ts";
import { unpack } from "../../protocol/packing.ts";
import type { CommittedFrame } from "../../protocol/record-codec.ts";
import { encodeDiagnosis } from "../../protocol/upstream.ts";
import type { ClientClock } from "../clock/clock.ts";
import type { InputScheduler } from "../input/scheduler.ts";
import type { Connection } from "./connection.ts";

/** The most that a spectator buffers, whatever its clock says. */
const MAX_BUFFER_MS = 2000;
/** An effect that arrives this much later than a round trip explains is not played. */
const STALE_EFFECT_MS = 500;

/** Follows one socket's stream: the welcome, a snapshot, the frames that catch up, then the match. */
export class Receiver {
  welcome: Welcome | undefined;
  /** When the client had caught up with the welcome; Infinity until then. */
  liveAtMs = Infinity;
  /** A spectator's frames that are not due yet. */
  readonly buffer: CommittedFrame[] = [];
  readonly #replica: Replica;
  readonly #scheduler: InputScheduler;
  readonly #clock: ClientClock;
  readonly #connection: Connection;
  readonly #helloAtMs: number;
  readonly #chunks: Uint8Array[] = [];
  #hasState = false;
  #observedAtMs = 0;

  constructor(
    replica: Replica,
    scheduler: InputScheduler,
    clock: ClientClock,
    connection: Connection,
    helloAtMs: number,
  ) {
    this.#replica = replica;
    this.#scheduler = scheduler;
    this.#clock = clock;
    this.#connection = connection;
    this.#helloAtMs = helloAtMs;
  }

  get receivedFrame(): number {
    return this.#replica.frame + this.buffer.length;
  }

  get live(): boolean {
    return this.liveAtMs < Infinity;
  }

  handle(message: Downstream, nowMs: number): void {
    if (message.type === WELCOME) {
      this.#replica.belongTo(message.welcome);
      this.welcome = message.welcome;
      this.#hasState = !message.welcome.snapshot;
    }
    const welcome = this.welcome ?? malformed("a message before the welcome");
    if (message.type === SNAPSHOT) {
      this.#chunks.push(unpack(message.chunk));
      if (!message.chunksLeft) this.#load(concat(this.#chunks.splice(0)), welcome, nowMs);
    } else if (message.type === FRAME) {
      this.#frame(message, welcome, nowMs);
    } else if (message.type === EARLY) {
      this.#replica.prediction.early(message, this.#clock.position(nowMs) - 1);
    } else if (message.type === APPLIED) {
      this.#scheduler.applied(message, this.#clock.lead);
    } else if (message.type === DROPPED) {
      this.#scheduler.dropped(message.seq);
    }
    if (!this.live && this.#hasState && this.#replica.frame >= welcome.frame) {
      this.#goLive(welcome, nowMs);
    }
  }

  pong(sentMs: number, timeMs: number, nowMs: number): void {
    // Earlier pings were answered by a clock that the room may since have rebased.
    if (sentMs < this.liveAtMs) return;
    this.#connection.measured(Math.max(0, nowMs - sentMs));
    if (this.welcome?.playerId) this.#clock.lead.observe(sentMs, timeMs - sentMs);
  }

  /** Commits buffered frames. */
  play(upToFrame: number, nowMs: number): void {
    const replica = this.#replica;
    const position = this.#clock.position(nowMs);
    const present = this.live
      ? position - this.#frames(this.#connection.rttMs)
      : (this.welcome?.frame ?? 0);
    replica.presenter.effects.freshFromFrame = present - this.#frames(STALE_EFFECT_MS);
    while (this.buffer.length && replica.frame < upToFrame) {
      replica.commit(this.buffer.shift() as CommittedFrame, position - 1, nowMs);
    }
  }

  #frame(frame: CommittedFrame, { playerId }: Welcome, nowMs: number): void {
    if (!this.#hasState) malformed("a frame before the snapshot");
    this.buffer.push(frame);
    const buffers = this.live && !playerId;
    // The first frame of a batch is the one that had to wait longest.
    if (buffers && nowMs > this.#observedAtMs) {
      this.#clock.lead.observe(nowMs, nowMs - this.receivedFrame * this.#clock.frameMs);
    }
    this.#observedAtMs = nowMs;
    this.play(this.receivedFrame - (buffers ? this.#frames(MAX_BUFFER_MS) : 0), nowMs);
  }

  #load(snapshot: Uint8Array, welcome: Welcome, nowMs: number): void {
    // So that a spectator too has the snapshot's frame to compare.
    if (this.#replica.repair.badFrame) this.play(Infinity, nowMs);
    this.buffer.length = 0;
    this.#hasState = true;
    if (welcome.epoch !== this.#replica.epoch) {
      this.#scheduler.reset();
      this.#clock.frame = 0;
    }
    const desync = this.#replica.load(snapshot, welcome, nowMs);
    if (desync?.comparedFrame) this.#connection.send(encodeDiagnosis(desync));
  }

  #goLive(welcome: Welcome, nowMs: number): void {
    const { playerId, timeMs, frame } = welcome;
    const clock = this.#clock;
    clock.start(playerId ? timeMs - this.#helloAtMs : nowMs - frame * clock.frameMs, nowMs);
    this.liveAtMs = Math.floor(nowMs);
    this.#connection.established(nowMs);
    this.#replica.prediction.playerId = playerId;
    this.#replica.prediction.restart();
    this.#scheduler.resume(welcome, clock.frame + 1);
  }

  #frames(ms: number): number {
    return framesIn(ms, this.#replica.simulation.game.tickRate);
  }
}
