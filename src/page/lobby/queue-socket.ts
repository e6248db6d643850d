import { backoffMs } from "../../base/backoff.ts";
import { RollroomError } from "../../base/error.ts";
import { isPassing } from "../../protocol/closing.ts";
import { ERROR } from "../../protocol/downstream.ts";
import { DEPLOY_WAIT_MS, isAheadOfDeploy } from "../../protocol/identity.ts";
import {
  AGAIN,
  decodeFromQueue,
  encodeSignal,
  encodeTicket,
  HERE,
  HERE_EVERY_MS,
  PLACED,
  QUEUE_SILENCE_MS,
  SEATED,
  type TicketRequest,
  WAITING,
  type Waiting,
} from "../../protocol/lobby.ts";
import type { ClientSocket, Connect } from "../../stream/transport.ts";

/** How long a player who is in the queue keeps trying to get back into it. */
const RECONNECT_FOR_MS = 60_000;
/** The same, for one whose socket opened and then closed before the queue had said a word. */
const FIRST_TRIES_FOR_MS = 3000;
/** A queue whose rooms fail takes a ticket and soon drops it, which must not count as being back. */
const BACK_AFTER_MS = 20_000;
const BACKOFF = { firstMs: 100, maxMs: 2000 };

interface Pending {
  resolve(roomId: string): void;
  reject(error: RollroomError): void;
}

/** A player's place in a queue, kept through lost sockets until it is closed. */
export class QueueSocket {
  readonly #connect: Connect;
  readonly #ticket: TicketRequest;
  readonly #onWaiting: (waiting: Waiting) => void;
  #socket: ClientSocket | undefined;
  /** Set while the player waits for a room. */
  #pending: Pending | undefined;
  #error: RollroomError | undefined;
  /** For silence while there is a socket, and for the next try while there is none. */
  #timer: ReturnType<typeof setTimeout> | undefined;
  #sentAtMs = 0;
  #patienceMs = 0;
  #retries = 0;
  #backedOffMs = 0;
  /** Counted apart, so that a long wait for a deploy leaves patience for other losses. */
  #aheadForMs = 0;

  constructor(connect: Connect, ticket: TicketRequest, onWaiting: (waiting: Waiting) => void) {
    this.#connect = connect;
    this.#ticket = ticket;
    this.#onWaiting = onWaiting;
  }

  /** Resolves to a room that holds a seat. A further call says that the last one did not. */
  next(): Promise<string> {
    return new Promise((resolve, reject) => {
      if (this.#error) throw this.#error;
      this.#pending = { resolve, reject };
      if (this.#socket) this.#socket.send(encodeSignal(AGAIN));
      else this.#open();
    });
  }

  seated(): void {
    this.#socket?.send(encodeSignal(SEATED));
  }

  /** Leaves the queue, which gives up any seat that is held and not yet taken. */
  close(error?: RollroomError): void {
    this.#drop();
    this.#error ??= error;
    if (error) this.#pending?.reject(error);
  }

  #open(): void {
    const ifCurrent =
      <T>(handle: (event: T) => void) =>
      (event: T): void => {
        if (this.#socket === socket) handle(event);
      };
    const socket: ClientSocket = this.#connect({
      opened: ifCurrent((token) => {
        this.#patienceMs ||= FIRST_TRIES_FOR_MS;
        this.#sentAtMs = performance.now();
        socket.send(encodeTicket({ ...this.#ticket, token }));
      }),
      received: ifCurrent((bytes) => this.#receive(bytes)),
      lost: ifCurrent((error) => this.#lost(error)),
    });
    this.#socket = socket;
    this.#expectWord();
  }

  #expectWord(): void {
    clearTimeout(this.#timer);
    const why = "The queue did not answer. Check the url and the network.";
    this.#timer = setTimeout(
      () => this.#lost(new RollroomError("unreachable", why)),
      QUEUE_SILENCE_MS,
    );
  }

  #receive(bytes: Uint8Array): void {
    let message: ReturnType<typeof decodeFromQueue>;
    try {
      message = decodeFromQueue(bytes);
    } catch (thrown) {
      this.close(thrown as RollroomError);
      return;
    }
    if (message?.type === ERROR) {
      this.#lost(message.error);
      return;
    }
    this.#expectWord();
    this.#patienceMs = RECONNECT_FOR_MS;
    if (message?.type !== WAITING || message.waiting.waitedMs >= BACK_AFTER_MS) {
      this.#retries = this.#backedOffMs = 0;
    }
    if (performance.now() - this.#sentAtMs >= HERE_EVERY_MS) {
      this.#sentAtMs = performance.now();
      this.#socket?.send(encodeSignal(HERE));
    }
    if (message?.type === PLACED) {
      this.#pending?.resolve(message.roomId);
      this.#pending = undefined;
    } else if (message?.type === WAITING && this.#pending) {
      this.#onWaiting(message.waiting);
    }
  }

  #lost(error: RollroomError): void {
    this.#drop();
    const isEarly = isAheadOfDeploy(error);
    const mayPass = isEarly
      ? this.#aheadForMs < DEPLOY_WAIT_MS
      : isPassing(error.code) &&
        error.code !== "server_full" &&
        this.#backedOffMs < this.#patienceMs;
    if (isEarly) this.#patienceMs = RECONNECT_FOR_MS;
    if (!mayPass) {
      this.close(error);
    } else if (this.#pending) {
      // A player who is on the way to a room needs the queue again only if that fails.
      const waitMs = backoffMs(BACKOFF, this.#retries++, Math.random);
      if (isEarly) this.#aheadForMs += waitMs;
      else this.#backedOffMs += waitMs;
      this.#timer = setTimeout(() => this.#open(), waitMs);
    }
  }

  #drop(): void {
    clearTimeout(this.#timer);
    const socket = this.#socket;
    this.#socket = undefined;
    socket?.close();
  }
}
