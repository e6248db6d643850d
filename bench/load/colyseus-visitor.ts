import { Writer } from "../../src/base/bytes.ts";
import { writePatch } from "../../src/protocol/record-codec.ts";
import type { Patch } from "../../src/sim/input/layout.ts";
import { FRAME_MS, type Member, type Visit } from "./crowd.ts";
import { RawSocket } from "./raw-socket.ts";

const [JOIN_ROOM, ROOM_STATE, ROOM_STATE_PATCH, ROOM_DATA_BYTES] = [10, 14, 15, 17];
const PATCH_MS = 50;

/**
 * A player of Colyseus's arena, who decodes nothing. Its patches keep to no clock, so each is due
 * one period after the one before, and stands for the frames that have passed since.
 */
class ColyseusVisitor implements Member {
  readonly joined: Promise<void>;
  readonly socket: RawSocket;
  frame = 0;
  failure: string | undefined;
  onFrame: Member["onFrame"];
  #joinedAtMs = 0;
  #dueMs = 0;

  constructor(address: string) {
    let settle = { resolve() {}, reject(_: Error) {} };
    this.joined = new Promise((resolve, reject) => {
      settle = { resolve, reject };
    });
    this.socket = new RawSocket(address, {
      opened() {},
      received: ([code]) => {
        const nowMs = performance.now();
        if (code === JOIN_ROOM) this.socket.send(Uint8Array.of(JOIN_ROOM));
        if (code !== ROOM_STATE && code !== ROOM_STATE_PATCH) return;
        this.#joinedAtMs ||= nowMs;
        while (this.frame < (nowMs - this.#joinedAtMs) / FRAME_MS) {
          this.frame++;
          this.onFrame?.(this.frame, nowMs);
        }
        this.#dueMs = nowMs + PATCH_MS;
        settle.resolve();
      },
      closed: (why) => {
        this.failure ??= why;
        settle.reject(new Error(`Could not join Colyseus's arena: ${why}`));
      },
    });
  }

  dueMs(): number {
    return this.#dueMs;
  }

  input(_: number, patch: Patch): void {
    const writer = new Writer().u8(ROOM_DATA_BYTES).u8(0);
    writePatch(writer, patch);
    if (!this.failure) this.socket.send(writer.finish());
  }

  /** Colyseus's clients send no heartbeat of their own. */
  ping(): void {
    this.socket.drain();
  }
}

/** Its matchmaker fills one room after another, as a crowd does. */
export const visitColyseus: Visit = async (url) => {
  const headers = { "Content-Type": "application/json" };
  const request = { method: "POST", headers, body: "{}" };
  const response = await fetch(`${url}/matchmake/joinOrCreate/arena`, request);
  const { processId, roomId, sessionId } = await response.json();
  return new ColyseusVisitor(`${url}/${processId}/${roomId}?sessionId=${sessionId}`);
};
