import type { Awaitable } from "../../base/awaitable.ts";
import { RollroomError } from "../../base/error.ts";
import { CLOSE_NORMAL } from "../../protocol/closing.ts";
import { errorResponse } from "../../server/http/errors.ts";
import { fromEventData, wrapWebSocket } from "../../server/http/web-socket.ts";
import { AddressObject } from "./address-object.ts";
import type { Cloudflare } from "./host.ts";
import { roleOf } from "./names.ts";
import type { DurableState } from "./platform.ts";
import { QueueObject } from "./queue-object.ts";
import { RoomObject } from "./room-object.ts";

/**
 * Cloudflare's Vite plugin answers a save with a new instance on the same state, and leaves the old
 * one running. Under this key the state holds what stops the old one, whose module may be another.
 */
const HAND_OVER = Symbol.for("rollroom.handOver");

/** The platform's handlers, passed on to what this object is by its name. Only our own code calls it. */
export class DurableObject<Env> {
  readonly #room: RoomObject<Env>;
  readonly #queue: QueueObject<Env>;
  readonly #address: AddressObject<Env>;

  constructor(state: DurableState, env: Env, cloudflare: Cloudflare<Env>) {
    this.#queue = new QueueObject(state, env, cloudflare);
    this.#address = new AddressObject(env, cloudflare);
    const shared: DurableState & { [HAND_OVER]?: () => void } = state;
    shared[HAND_OVER]?.();
    this.#room = new RoomObject(state, env, cloudflare);
    shared[HAND_OVER] = () => {
      this.#room.shutDown();
      this.#queue.shutDown();
    };
  }

  async fetch(request: Request): Promise<Response> {
    const role = roleOf(request);
    try {
      if (role.kind === "room") return await this.#room.fetch(role.id, request);
      if (role.kind === "queue") return await this.#queue.fetch(role.queue, request);
      return await this.#address.fetch(request);
    } catch (thrown) {
      if (thrown instanceof RollroomError) return errorResponse(thrown);
      throw thrown;
    }
  }

  webSocketMessage(socket: WebSocket, data: string | ArrayBuffer): Awaitable<void> {
    return this.#room.socketEvent(socket, (handlers) => handlers.received(fromEventData(data)));
  }

  webSocketClose(socket: WebSocket): Awaitable<void> {
    return this.#room.socketEvent(socket, (handlers) => {
      handlers.closed();
      wrapWebSocket(socket).close(CLOSE_NORMAL, "");
    });
  }

  webSocketError(socket: WebSocket): Awaitable<void> {
    return this.webSocketClose(socket);
  }

  alarm(): Promise<void> {
    return this.#room.alarm();
  }
}
