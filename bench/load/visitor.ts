import { randomUUID } from "node:crypto";
import {
  decodeDownstream,
  ERROR,
  FRAME,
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

const US_PER_MS = 1000;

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
  #seq = 0;
  #addressed = 0;

  constructor(url: string, roomId: string, role: "player" | "spectator", identity: Identity) {
    let settle = { resolve() {}, reject(_: Error) {} };
    this.joined = new Promise((resolve, reject) => {
      settle = { resolve, reject };
    });
    const secret = randomUUID();
    const fresh = { instance: secret, attempt: 1, returning: false, epoch: 0, frame: 0 };
    const hello = encodeHello({ ...identity, ...fresh, role, mode: "inputs", secret, json: "{}" });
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
    this.#addressed = Math.max(this.#addressed, frame);
    this.socket.send(
      encodeInput({ seq: ++this.#seq, frame: this.#addressed, patch, commands: [] }),
    );
  }

  ping(): void {
    if (this.failure) return;
    // The room only echoes the time, so it can be finer than a client's.
    this.socket.send(
      encodePing(Math.round(performance.now() * US_PER_MS), (this.leader ?? this).frame),
    );
    this.socket.drain();
  }

  #receive(bytes: Uint8Array, nowMs: number): void {
    for (const message of decodeDownstream(bytes)) {
      if (message.type === FRAME) {
        this.frame++;
        this.onFrame?.(this.frame, nowMs);
      } else if (message.type === PONG && this.#welcomed) {
        this.originMs = Math.min(this.originMs, nowMs - message.timeMs);
        this.onRoundTrip?.(nowMs - message.sentMs / US_PER_MS);
      } else if (message.type === WELCOME) {
        this.#welcomed = true;
      } else if (message.type === SNAPSHOT) {
        // The arena's fits in one chunk.
        this.frame = snapshotFrame(unpack(message.chunk));
      } else if (message.type === ERROR) {
        this.failure = `${message.code}: ${message.message}`;
      }
    }
  }
}

export const visitRollroom =
  ({ identity }: Script, framesPerSend = 1): Visit<Visitor> =>
  (url, roomId, role) =>
    Object.assign(new Visitor(url, roomId, role, identity), { framesPerSend });
