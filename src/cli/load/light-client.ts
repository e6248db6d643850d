import { randomUUID } from "node:crypto";
import { fail, messageOf, RollroomError } from "../../base/error.ts";
import { Connection } from "../../client-sdk/connection/connection.ts";
import { sleptMsAfter } from "../../modes/client.ts";
import { CLOSE_NORMAL } from "../../protocol/closing.ts";
import {
  ASLEEP,
  type Batch,
  type Downstream,
  decodeDownstream,
  ERROR,
  FRAMES,
  PONG,
  type Pong,
  SNAPSHOT,
  WELCOME,
  type Welcome,
} from "../../protocol/downstream.ts";
import { framesIn, MAX_AHEAD_MS, MAX_UNSETTLED_MS } from "../../protocol/limits.ts";
import { unpack } from "../../protocol/packing.ts";
import { snapshotFrame } from "../../protocol/snapshot.ts";
import { encodeHello, encodeLeave, type Hello } from "../../protocol/upstream.ts";
import { forwarded, socketUrl } from "../../protocol/url.ts";
import type { Route } from "../../stream/transport.ts";
import type { Crowd, Group, Member } from "./crowd.ts";
import { RawSocket } from "./raw-socket.ts";
import { ReadPace } from "./read-pace.ts";
import type { Script } from "./script.ts";

export interface LightOptions
  extends Partial<Pick<Hello, "role" | "secret" | "json" | "token" | "noCreate">> {
  readonly url: string;
  readonly roomId: string;
  readonly script?: Script | undefined;
  /** It reads at once and times its frames, though another does so for its room. */
  readonly timed?: boolean | undefined;
  /** If the room sends batches of this many, a frame's wait for its batch is left out of its delay. */
  readonly framesPerSend?: number | undefined;
}

/** What is known of one socket's stream. */
class Stream {
  readonly helloAtMs = performance.now();
  welcome: Welcome | undefined;
  snapshot: "awaited" | "coming" | "whole" = "awaited";
  /** It has caught up with its welcome. */
  isLive = false;
  /** Of its last input or confirmation. */
  addressedFrame = 0;
  unanswered = 0;
}

/**
 * A player or a spectator who counts frames and simulates none, in either mode. It keeps its socket
 * as a page does, and so comes back to its seat. An input that a lost socket took is not sent again.
 */
export class LightClient implements Member {
  /** Resolves when the state has come, and rejects with the refusal. */
  readonly joined: Promise<void>;
  /** Resolves when it has closed, with whether that was at the match's end. */
  readonly closed: Promise<boolean>;
  /** The newest frame received. */
  frame = 0;
  /** The same, as it was when a socket was last lost in mid-match. */
  interruptedFrame = 0;
  onFrame: ((frame: number, atMs: number) => void) | undefined;
  readonly #crowd: Crowd;
  readonly #group: Group;
  readonly #options: LightOptions;
  readonly #instance = randomUUID();
  readonly #connection: Connection;
  readonly #pace = new ReadPace();
  #settle = { join() {}, refuse(_: RollroomError) {}, close(_: boolean) {} };
  #socket: RawSocket | undefined;
  #stream: Stream | undefined;
  /** The welcome of the stream that `frame` is of. */
  #held: Welcome | undefined;
  #frameAtMs = 0;
  #sleptMs = 0;
  #scriptFrame = 0;

  constructor(crowd: Crowd, options: LightOptions) {
    this.#crowd = crowd;
    this.#options = options;
    this.joined = new Promise((join, refuse) => Object.assign(this.#settle, { join, refuse }));
    this.closed = new Promise((close) => Object.assign(this.#settle, { close }));
    this.#group = crowd.add(options.roomId, this);
    this.#connection = new Connection(
      {
        connect: (route) => this.#connect(route),
        send: (bytes) => this.#socket?.send(bytes),
        disconnect: () => this.#socket?.close(),
        deadlineMoved() {},
        random: Math.random,
        now: () => performance.now(),
      },
      () => this.frame,
      options.role === "spectator" ? undefined : crowd.game.maxSilenceMs,
    );
    this.tick(performance.now());
  }

  get plays(): boolean {
    return !!this.#stream?.isLive && this.#options.role !== "spectator";
  }

  get #isTimed(): boolean {
    return this.#group.timed === this || !!this.#options.timed;
  }

  tick(nowMs: number): void {
    if (!this.#connection.tick(nowMs)) {
      const code = this.#connection.joined ? "timeout" : "unreachable";
      this.#lost(new RollroomError(code, "The server did not answer."));
    } else if (this.#socket && this.#stream?.isLive) {
      const mayWait = !this.#options.timed && this.#group.mayReadLater(this, nowMs);
      this.#socket.paused = this.#pace.mayPause(nowMs) && mayWait;
    }
  }

  play(frame: number): void {
    const stream = this.#stream as Stream;
    const { tickRate } = this.#crowd.game;
    const input = this.#options.script?.(this.#scriptFrame++);
    const sleeps = this.#connection.resting || this.#group.clock.stands;
    // Only a command wakes a match.
    if (sleeps && !input?.commands.length) return;
    if (stream.unanswered >= framesIn(MAX_UNSETTLED_MS, tickRate)) return;
    const wanted = sleeps ? 0 : Math.min(frame, this.frame + framesIn(MAX_AHEAD_MS, tickRate));
    const addressed = Math.max(wanted, this.frame + 1, stream.addressedFrame);
    if (input) {
      stream.unanswered++;
      this.#connection.sendInput({ ...input, frame: addressed });
    } else if (addressed - stream.addressedFrame >= (stream.welcome?.confirmFrames ?? Infinity)) {
      this.#connection.sendConfirm(addressed);
    } else return;
    stream.addressedFrame = addressed;
  }

  leave(): void {
    if (this.#stream) this.#connection.send(encodeLeave());
    this.#close(new RollroomError("aborted", "The join was aborted."), false);
  }

  #connect(route: Route): void {
    const url = socketUrl(this.#options.url, this.#options.roomId);
    this.#socket = new RawSocket(route.url || (route.forwards ? forwarded(url) : url), {
      opened: () => this.#opened(),
      received: (bytes) => this.#receive(bytes),
      lost: (error) => this.#lost(error),
    });
  }

  #opened(): void {
    const { role = "player", secret, json = "{}", token, noCreate } = this.#options;
    const { attempt, joined: returning } = this.#connection;
    const instance = this.#instance;
    this.#stream = new Stream();
    this.#connection.opened(this.#stream.helloAtMs);
    const who = { role, secret: secret ?? instance, instance, json, token, noCreate };
    const place = { attempt, returning, epoch: this.#held?.epoch ?? 0, frame: this.frame };
    this.#connection.send(encodeHello({ ...this.#crowd.identity, ...who, ...place }));
  }

  #receive(bytes: Uint8Array): void {
    const nowMs = performance.now();
    const stream = this.#stream as Stream;
    this.#connection.heard(bytes.length, nowMs);
    this.#pace.received(bytes.length);
    try {
      this.#handle(decodeDownstream(bytes), stream, nowMs);
      if (!stream.isLive) this.#goLiveIfCaughtUp(stream, nowMs);
    } catch (thrown) {
      const isKnown = thrown instanceof RollroomError;
      this.#lost(isKnown ? thrown : new RollroomError("bad_message", messageOf(thrown)));
    }
  }

  #handle(message: Downstream, stream: Stream, nowMs: number): void {
    const { clock, timed } = this.#group;
    const { tally } = this.#crowd;
    if (message.type === FRAMES) {
      if (message.pong) this.#ponged(message.pong, nowMs);
      this.#framesCame(message, stream, nowMs);
    } else if (message.type === PONG) {
      this.#ponged(message.pong, nowMs);
    } else if (message.type === WELCOME) {
      const { welcome } = message;
      if (this.#held && this.#held.createdAtMs !== welcome.createdAtMs) {
        fail("room_deleted", "The room was deleted.");
      }
      stream.welcome = welcome;
      if (!welcome.snapshot) stream.snapshot = "whole";
    } else if (message.type === SNAPSHOT) {
      if (stream.snapshot !== "coming") {
        // In both modes a snapshot begins with its frame.
        const frame = snapshotFrame(unpack(message.chunk));
        if (stream.welcome?.epoch !== this.#held?.epoch) {
          tally.undoneFrames = Math.max(tally.undoneFrames, this.frame - frame);
        }
        this.frame = frame;
        this.#held = stream.welcome;
      }
      stream.snapshot = message.chunksLeft ? "coming" : "whole";
    } else if (message.type === ASLEEP && stream.isLive) {
      this.#connection.rest(nowMs);
      if (timed === this) clock.stands = true;
    } else if (message.type === ERROR) {
      throw message.error;
    }
  }

  #ponged({ timeMs, heldMs }: Pong, nowMs: number): void {
    const sentMs = this.#connection.ponged();
    if (!(this.plays && this.#isTimed)) return;
    const backMs = nowMs - heldMs;
    this.#connection.measured(Math.max(0, backMs - sentMs));
    this.#crowd.tally.roundTrips.add(backMs - sentMs);
    this.#group.clock.ponged(sentMs, timeMs, backMs);
  }

  #framesCame({ answers, frames }: Batch, stream: Stream, nowMs: number): void {
    const { clock, timed } = this.#group;
    const { tally } = this.#crowd;
    const { framesPerSend = 1 } = this.#options;
    this.#connection.endRest();
    for (const { dropped, lateFrames } of answers) {
      stream.unanswered--;
      tally.inputs++;
      if (dropped) tally.droppedInputs++;
      else if (lateFrames) tally.lateInputs++;
    }
    const first = this.frame + 1;
    this.frame += frames.length;
    if (!stream.isLive) return;
    if (!this.#isTimed) {
      // It may have waited in the kernel.
      this.#frameAtMs = clock.stands ? nowMs : Math.min(nowMs, clock.dueMs(this.frame));
      return;
    }
    this.#frameAtMs = nowMs;
    // A short sleep is not announced, and moves the room's clock all the same.
    if (this.#hasSlept(frames) || clock.stands) {
      const leadMs = this.frame * clock.frameMs + this.#connection.rttMs - nowMs;
      if (timed === this) clock.start(this.frame, leadMs, nowMs);
      return;
    }
    for (let frame = first; frame <= this.frame; frame++) {
      const dueMs = clock.dueMs(Math.ceil(frame / framesPerSend) * framesPerSend);
      tally.frameCame(nowMs - dueMs, clock.frameMs);
      this.onFrame?.(frame, nowMs);
    }
  }

  #hasSlept(frames: Batch["frames"]): boolean {
    const before = this.#sleptMs;
    const { mode } = this.#crowd.game;
    for (const frame of frames) this.#sleptMs = sleptMsAfter(mode, this.#sleptMs, frame);
    return this.#sleptMs !== before;
  }

  #goLiveIfCaughtUp(stream: Stream, nowMs: number): void {
    const { welcome, helloAtMs } = stream;
    if (!welcome || stream.snapshot !== "whole" || this.frame < welcome.frame) return;
    if (this.#crowd.away.delete(this)) this.#crowd.tally.gaps.add(nowMs - this.#frameAtMs);
    stream.isLive = true;
    this.#frameAtMs = nowMs;
    this.#connection.established(nowMs);
    if (this.plays) {
      this.#group.timed = this;
      this.#group.clock.start(this.frame, welcome.timeMs - helloAtMs, nowMs);
    }
    this.#settle.join();
  }

  #lost(error: RollroomError): void {
    const nowMs = performance.now();
    const { tally } = this.#crowd;
    const wasLive = this.#stream?.isLive;
    // Without the state, this is the only sign of a match's end.
    if (wasLive && this.#socket?.closeCode === CLOSE_NORMAL) {
      tally.finishes++;
      this.#close(error, true);
      return;
    }
    if (wasLive && this.#connection.resting) this.#frameAtMs = nowMs;
    this.#stream = undefined;
    if (wasLive) this.#group.interrupted(this, nowMs);
    const final = this.#connection.fail(error, nowMs);
    if (final && this.#connection.joined) tally.drops.add(final);
    if (final) this.#close(final, false);
    else if (wasLive) {
      tally.interruptions.add(error);
      this.interruptedFrame = this.frame;
      this.#crowd.away.add(this);
    }
  }

  #close(error: RollroomError, hasEnded: boolean): void {
    this.#stream = undefined;
    this.#connection.close();
    this.#crowd.remove(this.#options.roomId, this);
    if (this.#group.timed === this) this.#group.interrupted(this, performance.now());
    this.#settle.refuse(error);
    this.#settle.close(hasEnded);
  }
}
