import { quietly, RollroomError } from "../../base/error.ts";
import { BEAT_TEXT } from "../../protocol/beat.ts";
import { refusing, wrapWebSocket } from "../../server/http/web-socket.ts";
import type { RoomRunner } from "../../server/runner/runner.ts";
import type { Accept, KeptSocket, Socket, SocketHandlers } from "../../stream/transport.ts";
import { type Attachable, type DurableState, echo } from "./platform.ts";

const OPEN = 1;

const restarted = (): RollroomError => new RollroomError("restarting", "The room was restarted.");

const attachable = (socket: WebSocket): Attachable => socket as unknown as Attachable;

const keptOf = (socket: WebSocket): KeptSocket | null =>
  attachable(socket).deserializeAttachment() as KeptSocket | null;

const wrap = (socket: WebSocket): Socket => ({
  ...wrapWebSocket(socket),
  keep: (kept) => quietly(() => attachable(socket).serializeAttachment(kept)),
});

/**
 * A Durable Object's sockets. While its match sleeps the object has no timer, so the platform drops
 * it from memory and keeps them open. What the next room needs to know of each is in its attachment.
 */
export class RoomSockets<Env> {
  readonly #state: DurableState;
  readonly #handlers = new WeakMap<WebSocket, SocketHandlers>();

  constructor(state: DurableState) {
    this.#state = state;
    // A room with any other socket has a timer and does not hibernate, so those outlived their room.
    for (const socket of state.getWebSockets()) {
      if (!keptOf(socket)) this.#handlers.set(socket, refusing(restarted())(wrap(socket)));
    }
  }

  accept(socket: WebSocket, accept: Accept): void {
    echo(this.#state, BEAT_TEXT);
    this.#state.acceptWebSocket(socket);
    this.#handlers.set(socket, accept(wrap(socket)));
  }

  /** Undefined for a kept socket that has yet to rejoin. */
  handlersOf(socket: WebSocket): SocketHandlers | undefined {
    return this.#handlers.get(socket);
  }

  /** Gives a room that was just loaded the sockets of the one before it. */
  rejoinAll(runner: RoomRunner<Env>): void {
    for (const socket of this.#state.getWebSockets()) {
      if (socket.readyState === OPEN) this.rejoin(runner, socket);
    }
  }

  rejoin(runner: RoomRunner<Env>, socket: WebSocket): SocketHandlers {
    const handlers = this.#handlers.get(socket) ?? this.#enter(runner, socket);
    this.#handlers.set(socket, handlers);
    return handlers;
  }

  /** The room is being unloaded, and its kept sockets wait for the next. */
  unloaded(): void {
    for (const socket of this.#state.getWebSockets())
      if (keptOf(socket)) this.#handlers.delete(socket);
  }

  #enter(runner: RoomRunner<Env>, socket: WebSocket): SocketHandlers {
    const kept = keptOf(socket);
    try {
      if (kept) return runner.rejoin(wrap(socket), kept);
    } catch (thrown) {
      if (!(thrown instanceof RollroomError)) throw thrown;
    }
    // The page hears the true reason when it comes back.
    wrap(socket).keep?.(null);
    return refusing(restarted())(wrap(socket));
  }
}
