import { randomUUID } from "node:crypto";
import {
  decodeDownstream,
  ERROR,
  FRAMES,
  PONG,
  SNAPSHOT,
  WELCOME,
} from "../../src/protocol/downstream.ts";
import type { Identity } from "../../src/protocol/identity.ts";
import { unpack } from "../../src/protocol/packing.ts";
import { snapshotFrame } from "../../src/protocol/snapshot.ts";
import { encodeHello, encodeInput, encodePing } from "../../src/protocol/upstream.ts";
import { socketUrl } from "../../src/protocol/url.ts";
import type { Patch } from "../../src/sim/input/layout.ts";
import { FRAME_MS, type Member, type Visit } from "./crowd.ts";
import { RawSocket } from "./raw-socket.ts";
import type { Script } from "./script.ts";

/** A player or a spectator who speaks the protocol and simulates nothing. */
export class Visitor implements Member {
  readonly joined: Promise<void>;
  readonly socket: RawSocket;
  frame = 0;
  /**
   * This process's time at the room's frame 0, from the quickest pong. A room that stalls moves its
   * clock and this stays, so lost time counts as lateness.
   */
  originMs = Infinity;
  failure: string | undefined;
  onFrame: ((frame: number, atMs: number) => void) | undefined;
  onRoundTrip: ((ms: number) => void) | undefined;
  /** The room sends its frames in batches of this many. */
  framesPerSend = 1;
  leader?: Member;
  #welcomed = false;
  /** When each unanswered ping was sent. */
  readonly #pingedAtMs: number[] = [];
  #addressed = 0;

  constructor(url: string, roomId: string, role: "player" | "spectator", identity: Identity) {
    let settle = { resolve() {}, reject(_: Error) {} };
    this.joined = new Promise((resolve, reject) => {
      settle = { resolve, reject };
    });
    const secret = randomUUID();
    const fresh = { instance: secret, attempt: 1, returning: false, epoch: 0, frame: 0 };
    const hello = encodeHello({ ...identity, ...fresh, role, secret, json: "{}" });
    this.socket = new RawSocket(socketUrl(url, roomId), {
      opened: () => this.socket.send(hello),
      received: (bytes) => {
        if (this.leader) return;
        this.#receive(bytes, performance.now());
        if (this.frame) settle.resolve();
      },
      closed: (why) => {
        this.failure ??= why;
        settle.reject(new Error(`Could not join "${roomId}": ${this.failure}`));
      },
    });
  }

  dueMs(frame: number): number {
    return this.originMs + Math.ceil(frame / this.framesPerSend) * this.framesPerSend * FRAME_MS;
  }

  input(frame: number, patch: Patch): void {
    if (this.failure) return;
    const lastFrame = this.#addressed;
    this.#addressed = Math.max(lastFrame, frame);
    const progress = { frame: this.#addressed, receivedFrame: this.#received, pings: false };
    this.socket.send(encodeInput({ ...progress, patch, commands: [] }, lastFrame));
  }

  ping(): void {
    if (this.failure) return;
    // One who follows a leader reads no pongs.
    if (!this.leader) this.#pingedAtMs.push(performance.now());
    this.socket.send(encodePing(this.#received));
    this.socket.drain();
  }

  get #received(): number {
    return (this.leader ?? this).frame;
  }

  #receive(bytes: Uint8Array, nowMs: number): void {
    const message = decodeDownstream(bytes);
    if (message.type === FRAMES) {
      for (const _ of message.frames) {
        this.frame++;
        this.onFrame?.(this.frame, nowMs);
      }
    } else if (message.type === PONG) {
      const sentMs = this.#pingedAtMs.shift() as number;
      if (!this.#welcomed) return;
      this.originMs = Math.min(this.originMs, nowMs - message.timeMs);
      this.onRoundTrip?.(nowMs - sentMs);
    } else if (message.type === WELCOME) {
      this.#welcomed = true;
    } else if (message.type === SNAPSHOT) {
      // The arena's fits in one chunk.
      this.frame = snapshotFrame(unpack(message.chunk));
    } else if (message.type === ERROR) {
      this.failure = `${message.error.code}: ${message.error.message}`;
    }
  }
}

export const visitRollroom =
  ({ identity }: Script, framesPerSend = 1): Visit<Visitor> =>
  (url, roomId, role) =>
    Object.assign(new Visitor(url, roomId, role, identity), { framesPerSend });
