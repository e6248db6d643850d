import { Writer } from "../../src/base/bytes.ts";
import type { Group, Member } from "../../src/cli/load/crowd.ts";
import type { LightOptions } from "../../src/cli/load/light-client.ts";
import { RawSocket } from "../../src/cli/load/raw-socket.ts";
import { ReadPace } from "../../src/cli/load/read-pace.ts";
import { writePatch } from "../../src/protocol/record-codec.ts";
import { type ArenaCrowd, FRAME_MS, type Visit } from "./arena-crowd.ts";

const [JOIN_ROOM, ROOM_STATE, ROOM_STATE_PATCH, ROOM_DATA_BYTES] = [10, 14, 15, 17];
const PATCH_MS = 50;

/** A player of Colyseus's arena, who decodes nothing. */
class ColyseusVisitor implements Member {
  readonly joined: Promise<void>;
  plays = false;
  readonly #crowd: ArenaCrowd;
  readonly #group: Group;
  readonly #script: LightOptions["script"];
  readonly #socket: RawSocket;
  readonly #pace = new ReadPace();
  #scriptFrame = 0;
  #patchedAtMs = 0;

  constructor(crowd: ArenaCrowd, { url, roomId, script }: LightOptions) {
    const settle = { resolve() {}, reject(_: Error) {} };
    this.joined = new Promise((resolve, reject) => Object.assign(settle, { resolve, reject }));
    this.#crowd = crowd;
    this.#group = crowd.add(roomId, this);
    this.#script = script;
    this.#socket = new RawSocket(url, {
      opened() {},
      received: ([code]) => {
        if (code === JOIN_ROOM) this.#socket.send(Uint8Array.of(JOIN_ROOM));
        if (code !== ROOM_STATE && code !== ROOM_STATE_PATCH) return;
        this.#patched(performance.now());
        settle.resolve();
      },
      lost: (error) => {
        crowd.tally.drops.add(error);
        crowd.remove(roomId, this);
        settle.reject(error);
      },
    });
  }

  /** Colyseus's clients send no heartbeat of their own. */
  tick(nowMs: number): void {
    this.#socket.paused = this.#pace.mayPause(nowMs) && this.#group.mayReadLater(this, nowMs);
  }

  play(): void {
    const input = this.#script?.(this.#scriptFrame++);
    if (!input) return;
    const writer = new Writer().u8(ROOM_DATA_BYTES).u8(0);
    writePatch(writer, input.patch);
    this.#socket.send(writer.finish());
  }

  leave(): void {
    this.#socket.close();
  }

  #patched(nowMs: number): void {
    if (!this.plays) {
      this.plays = true;
      this.#group.timed = this;
      this.#group.clock.start(0, -nowMs, nowMs);
    } else if (this.#group.timed === this) {
      this.#crowd.updates.came(nowMs - this.#patchedAtMs, PATCH_MS, FRAME_MS);
    }
    this.#patchedAtMs = nowMs;
  }
}

/** Colyseus's own id for each room of a crowd. */
const roomIds = new WeakMap<Group, string>();

/** A room's first player makes it, and each goes to the process that the matchmaker names. */
export const visitColyseus: Visit = async (crowd, options) => {
  const known = roomIds.get(crowd.groups.get(options.roomId) as Group);
  const route = known ? `joinById/${known}` : "create/arena";
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: "{}" };
  const response = await fetch(`${options.url}/matchmake/${route}`, request);
  if (!response.ok) throw new Error(`Colyseus refused a player: ${await response.text()}`);
  const { processId, roomId, sessionId, publicAddress } = await response.json();
  const owner = publicAddress ? `http://${publicAddress}` : options.url;
  const url = `${owner}/${processId}/${roomId}?sessionId=${sessionId}`;
  await new ColyseusVisitor(crowd, { ...options, url }).joined;
  roomIds.set(crowd.groups.get(options.roomId) as Group, roomId);
};
