// A room's sockets from their opening until the room has them. The token is in a socket's first
// message, so this runs where the socket ends: on Cloudflare, in the room's object.
import { attempt, perform } from "../../base/awaitable.ts";
import { malformed } from "../../base/bytes.ts";
import { RollroomError } from "../../base/error.ts";
import { encodePong } from "../../protocol/downstream.ts";
import { HELLO, type Hello, LEAVE, PING } from "../../protocol/upstream.ts";
import { noFigures } from "../../room/figures.ts";
import { Peer } from "../../stream/peer.ts";
import type { Socket, SocketHandlers } from "../../stream/transport.ts";
import type { Deployment } from "../deployment.ts";
import { refusalOf, writeLog } from "../log/log.ts";
import type { Caller } from "./access.ts";
import type { Applicant, RoomOwner } from "./applicant.ts";
import { admit } from "./join.ts";

/**
 * For one room: above the largest with its spectators, who all return at once after a restart. One
 * more pushes out the oldest, which a player never is.
 */
export const MAX_HANDSHAKES = 512;

interface Handshake<Env> extends Pick<Applicant<Env>, "roomId" | "caller"> {
  readonly socket: Socket;
  readonly peer: Peer;
  readonly heldMs: number;
  userId?: string | undefined;
  cancelTimer?: () => void;
  /** Gives back what admission counted for the socket. */
  release?: (() => void) | undefined;
  /** The room's, once it has the socket. */
  handlers?: SocketHandlers;
}

export class Handshakes<Env> {
  readonly #deployment: Deployment<Env>;
  readonly #owner: RoomOwner<Env>;
  /** By room, oldest first. */
  readonly #waiting = new Map<string, Set<Handshake<Env>>>();

  constructor(deployment: Deployment<Env>, owner: RoomOwner<Env>) {
    this.#deployment = deployment;
    this.#owner = owner;
  }

  /** No socket waits, so none has a timer. */
  get idle(): boolean {
    return !this.#waiting.size;
  }

  /** `heldMs`: how long the socket and its hello were held up on their way here. */
  accept(roomId: string, caller: Caller<Env>, socket: Socket, heldMs = 0): SocketHandlers {
    const peer = new Peer(socket, 0, noFigures(), this.#owner.now());
    const it: Handshake<Env> = { roomId, caller, socket, peer, heldMs };
    const waiting = this.#waiting.get(roomId) ?? new Set();
    this.#waiting.set(roomId, waiting.add(it));
    if (waiting.size > MAX_HANDSHAKES) {
      const why = `Over ${MAX_HANDSHAKES} sockets are waiting to join this room. Try again.`;
      const [oldest = it] = waiting;
      this.#close(oldest, new RollroomError("server_full", why));
    }
    this.#setTimer(it);
    return {
      received: (data) => (it.handlers ? it.handlers.received(data) : this.#receive(it, data)),
      closed: () => {
        this.#close(it);
        it.handlers?.closed();
      },
    };
  }

  /** Closes the sockets that have yet to get into a room. */
  refuseAll(roomId: string, error: RollroomError): void {
    for (const it of this.#waiting.get(roomId) ?? []) this.#close(it, error);
  }

  #receive(it: Handshake<Env>, data: Uint8Array | string): void {
    this.#orRefuse(it, () => {
      const message = it.peer.read(data, this.#owner.now());
      if (message.type === HELLO) return this.#decide(it, message.hello);
      if (message.type === PING) return it.peer.send(encodePong(0));
      return message.type === LEAVE ? this.#close(it) : malformed("a message before the welcome");
    });
  }

  #orRefuse(it: Handshake<Env>, work: () => unknown): void {
    if (it.peer.closed) return;
    attempt(
      work,
      () => {},
      (thrown) => this.#close(it, refusalOf(this.#deployment.options, it.roomId, thrown)),
    );
  }

  #decide(it: Handshake<Env>, hello: Hello) {
    const { roomId, caller, peer, socket } = it;
    this.#setTimer(it);
    const enter: Applicant<Env>["enter"] = (runner, request) => {
      if (peer.closed) throw new RollroomError("closed", "The socket closed meanwhile.");
      const since = (atMs: number): number => Math.max(0, this.#owner.now() - atMs) + it.heldMs;
      const times = { waitedMs: since(peer.helloAtMs), openForMs: since(peer.openedAtMs) };
      it.handlers = runner.join(socket, { ...request, ...times });
      this.#forget(it);
    };
    const untilClosed = (release: () => void): void => {
      if (peer.closed) release();
      else it.release = release;
    };
    const later: Applicant<Env>["later"] = (delayMs, goOn) => {
      this.#owner.setTimer(delayMs, () => this.#orRefuse(it, () => perform(goOn())));
    };
    const identified = (userId: string | undefined): void => {
      it.userId = userId;
    };
    const applicant = { roomId, caller, hello, identified, untilClosed, later, enter };
    return perform(admit(this.#deployment, this.#owner, applicant));
  }

  #setTimer(it: Handshake<Env>): void {
    const { deadlineMs, heardAtMs } = it.peer;
    it.cancelTimer?.();
    it.cancelTimer = this.#owner.setTimer(deadlineMs - heardAtMs, () =>
      this.#close(it, it.peer.timeout),
    );
  }

  #close(it: Handshake<Env>, error?: RollroomError): void {
    it.release?.();
    it.release = undefined;
    if (!this.#forget(it)) return;
    it.peer.close(error);
    if (!error) return;
    const { code, message } = error;
    const level = code === "game_error" ? "error" : "info";
    const { roomId, userId } = it;
    const entry = { level, event: "socket_closed", roomId, code, message, userId } as const;
    writeLog(this.#deployment.options, entry);
  }

  /** Returns whether it was still waiting. */
  #forget(it: Handshake<Env>): boolean {
    const waiting = this.#waiting.get(it.roomId);
    it.cancelTimer?.();
    if (!waiting?.delete(it)) return false;
    if (!waiting.size) this.#waiting.delete(it.roomId);
    return true;
  }
}
