import { malformed } from "../base/bytes.ts";
import { fail, RollroomError } from "../base/error.ts";
import { TokenBucket } from "../base/token-bucket.ts";
import { CLOSE_NORMAL } from "../protocol/closing.ts";
import {
  decodeToQueue,
  QUEUE_SILENCE_MS,
  TICKET,
  type TicketRequest,
  type ToQueue,
} from "../protocol/lobby.ts";
import { AUTHORIZE_TIMEOUT_MS, BURST_MS, HELLO_TIMEOUT_MS } from "../stream/limits.ts";
import { refuse } from "../stream/peer.ts";
import type { Socket } from "../stream/transport.ts";
import { MAX_WAIT_MS, PLACED_TIMEOUT_MS, TICKET_MESSAGES_PER_SECOND } from "./limits.ts";

/** Where a socket comes from. */
export interface CallerPlace {
  readonly region: string;
  readonly address: string | undefined;
}

/**
 * One player's place in a queue, which lasts as long as their socket.
 *
 *     new ──▶ authorizing ──▶ waiting ──▶ reserving ──▶ placed ──▶ closed
 *                                ▲────────────┴────────────┘ the room had no seat after all
 */
export class Ticket {
  stage: "new" | "authorizing" | "waiting" | "reserving" | "placed" | "closed" = "new";
  /** Set from "authorizing" on. */
  request!: TicketRequest;
  rating = 0;
  userId: string | undefined;
  /** When the player began to wait. It stays when a match falls through, which puts them in front. */
  sinceMs: number;
  /** The room that holds a seat, while the stage is "placed". */
  roomId: string | undefined;
  placedAtMs = 0;
  /** Rooms that turned the player down, and new rooms that did not answer, since the last placing. */
  refusals = 0;
  failures = 0;
  /** The rooms that held a seat and then refused the player, as one that has banned them does. */
  readonly avoided = new Set<string>();
  readonly region: string;
  /** What limits count against. A player who turns out to be a user has none. */
  address: string | undefined;
  readonly socket: Socket;
  readonly #messages = new TokenBucket(TICKET_MESSAGES_PER_SECOND / 1000, BURST_MS);
  #heardAtMs: number;

  constructor(socket: Socket, { region, address }: CallerPlace, nowMs: number) {
    this.socket = socket;
    this.region = region;
    this.address = address;
    this.sinceMs = this.#heardAtMs = nowMs;
  }

  /** @throws if the message is junk, out of turn, or one too many. */
  read(data: Uint8Array | string, nowMs: number): ToQueue {
    if (!this.#messages.spend(1, nowMs)) {
      fail("rate_limited", "The client sent more than a waiting player does.");
    }
    const message = decodeToQueue(data);
    if ((message.type === TICKET) !== (this.stage === "new")) {
      malformed("a ticket comes first, and only once");
    }
    this.#heardAtMs = nowMs;
    return message;
  }

  /** Why the ticket must be given up by now, if it must. */
  overdue(nowMs: number): RollroomError | undefined {
    const waitedMs = nowMs - this.sinceMs;
    const late = (why: string): RollroomError => new RollroomError("timeout", why);
    if (this.stage === "new" && waitedMs >= HELLO_TIMEOUT_MS) {
      return late(`The socket sent no ticket within ${HELLO_TIMEOUT_MS} ms.`);
    }
    if (this.stage === "authorizing" && waitedMs >= AUTHORIZE_TIMEOUT_MS) {
      return late(`The server's authorize did not answer within ${AUTHORIZE_TIMEOUT_MS} ms.`);
    }
    if (this.stage === "placed" && nowMs - this.placedAtMs >= PLACED_TIMEOUT_MS) {
      return late(`The player did not take the seat within ${PLACED_TIMEOUT_MS} ms.`);
    }
    if (nowMs - this.#heardAtMs >= QUEUE_SILENCE_MS) {
      return late(`Nothing was heard from the client for ${QUEUE_SILENCE_MS} ms.`);
    }
    return this.stage === "waiting" ? this.outOfTime(nowMs) : undefined;
  }

  /** The error for a player who has looked for a match for too long to go on waiting. */
  outOfTime(nowMs: number): RollroomError | undefined {
    if (nowMs - this.sinceMs < MAX_WAIT_MS) return undefined;
    return new RollroomError("no_match", `No match was found in ${MAX_WAIT_MS / 60_000} minutes.`);
  }

  close(error?: RollroomError): void {
    this.stage = "closed";
    if (error) refuse(this.socket, error);
    else this.socket.close(CLOSE_NORMAL, "");
  }
}

/** A whole party, or a player who came alone. */
export type Group = readonly [Ticket, ...Ticket[]];
