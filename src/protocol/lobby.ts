// A queue's socket: one message to a WebSocket message. A header (header.ts), then:
//
//   page to queue   TICKET   protocol version, JSON; the first message
//                   HERE     the page is still there
//                   AGAIN    the room that the queue named did not seat the player
//                   SEATED   it did; the socket closes next
//   queue to page   ERROR    as in downstream.ts; the socket closes next
//                   WAITING  JSON
//                   PLACED   the id of the room that holds a seat for the ticket's key
import { type Bytes, malformed, Reader, Writer } from "../base/bytes.ts";
import type { RollroomError } from "../base/error.ts";
import { fromJson } from "../base/json.ts";
import {
  anInteger,
  anObject,
  aString,
  aText,
  check,
  checkFields,
  optional,
  type Rule,
} from "../base/validate.ts";
import { MAX_PLAYER_DATA_BYTES } from "../sim/limits.ts";
import { ERROR, readError } from "./downstream.ts";
import { PROTOCOL_VERSION, readVersion, typeOf } from "./header.ts";
import type { Identity } from "./identity.ts";
import { MAX_MESSAGE_BYTES, MAX_TOKEN_LENGTH } from "./limits.ts";

export const TICKET = 0;
export const HERE = 1;
export const AGAIN = 2;
export const SEATED = 3;
export const WAITING = 1;
export const PLACED = 2;

/** A page answers WAITING with HERE this often. It uses no timer, which a hidden tab would slow. */
export const HERE_EVERY_MS = 4000;
/** After this silence either end gives up a queue's socket. */
export const QUEUE_SILENCE_MS = 12_000;

export const DEFAULT_PAGE_ROOMS = 20;
export const MAX_PAGE_ROOMS = 100;

/** Players who want to be in one match. Each of them gives the same `id` and `size`. */
export interface Party {
  /** Any text that only they know. Letter case and surrounding spaces do not matter. */
  readonly id: string;
  readonly size: number;
}

export interface TicketRequest extends Identity {
  /** The secret with which the player will join, and for which a seat is reserved. */
  readonly key: string;
  /** The player's data, as JSON. */
  readonly json: string;
  readonly token?: string | undefined;
  readonly party?: Party | undefined;
}

/** How the search for a match is going. */
export interface Waiting {
  readonly waitedMs: number;
  /** Those who wait in this queue, this player included. */
  readonly players: number;
  /** How many make a match, if the queue has a `size`. */
  readonly size?: number | undefined;
  /** How far apart the ratings of this player's match may be by now, if the queue is rated. */
  readonly ratingWindow?: number | undefined;
  /** How many of the player's party have yet to queue. */
  readonly missing: number;
}

/** What the game passed to `ctx.setListing`. */
export type Listing = Readonly<Record<string, unknown>>;

export interface ListedRoom {
  readonly id: string;
  /** People with a seat. Bots are not counted. */
  readonly players: number;
  readonly maxPlayers: number;
  /** Whether a newcomer would get a seat. Any room can be watched. */
  readonly open: boolean;
  /** What the game last passed to `ctx.setListing`; `{}` until it does. */
  readonly listing: Listing;
}

export interface RoomPage {
  readonly rooms: readonly ListedRoom[];
  /** Pass it to `listRooms` for the next page. Undefined on the last. */
  readonly cursor?: string | undefined;
}

export type ToQueue =
  | { readonly type: typeof TICKET; readonly ticket: TicketRequest }
  | { readonly type: typeof HERE | typeof AGAIN | typeof SEATED };

export type FromQueue =
  | { readonly type: typeof ERROR; readonly error: RollroomError }
  | { readonly type: typeof WAITING; readonly waiting: Waiting }
  | { readonly type: typeof PLACED; readonly roomId: string };

export const aSeatKey = aText(16, 128);

export const PARTY_RULES: Record<keyof Party, Rule> = {
  id: [
    "a string of 1 to 128 characters",
    (value) => typeof value === "string" && aText(1, 128)[1](value.trim()),
  ],
  size: anInteger(1),
};

/** The one spelling of a queue's name, of a region, and of a party's id. */
export const tidyName = (typed: string): string => typed.normalize("NFKC").trim().toLowerCase();

/**
 * Has `POST /rooms` make a private room with a code. Every route that makes a room is under /rooms,
 * so that middleware which guards that path guards them all.
 */
export const WITH_CODE = { with: "code" };
export const queuePath = (queue: string): string => `/lobby/queues/${encodeURIComponent(queue)}`;
export const rematchPath = (roomId: string): string =>
  `/rooms/${encodeURIComponent(roomId)}/rematch`;

const start = (type: number): Writer => new Writer().u8(type);

export const encodeTicket = (ticket: TicketRequest): Bytes =>
  start(TICKET).uint(PROTOCOL_VERSION).text(JSON.stringify(ticket)).finish();

export const encodeSignal = (type: typeof HERE | typeof AGAIN | typeof SEATED): Bytes =>
  start(type).finish();

export const encodeWaiting = (waiting: Waiting): Bytes =>
  start(WAITING).text(JSON.stringify(waiting)).finish();

export const encodePlaced = (roomId: string): Bytes => start(PLACED).text(roomId).finish();

function readTicket(reader: Reader): TicketRequest {
  readVersion(reader);
  const ticket = fromJson(reader.text()) as TicketRequest;
  checkFields("bad_message", "ticket", ticket, {
    simulation: anInteger(0),
    name: aText(1, 256),
    version: anInteger(0),
    fingerprint: aString,
    key: aSeatKey,
    json: aText(0, MAX_PLAYER_DATA_BYTES),
    token: optional(aText(0, MAX_TOKEN_LENGTH)),
    party: optional(["an object", (party) => !!party]),
  });
  if (ticket.party) checkFields("bad_message", "ticket.party", ticket.party, PARTY_RULES);
  fromJson(ticket.json);
  return ticket;
}

/** @throws `bad_message` or `protocol_mismatch`, and nothing else, whatever `data` holds. */
export function decodeToQueue(data: Uint8Array | string): ToQueue {
  if (typeof data === "string") return malformed("Rollroom's messages are binary, not text");
  if (data.length > MAX_MESSAGE_BYTES) malformed(`a message is over ${MAX_MESSAGE_BYTES} bytes`);
  const reader = new Reader(data);
  const type = reader.u8();
  if (type > SEATED) malformed("an unknown message");
  const message = type === TICKET ? { type, ticket: readTicket(reader) } : { type };
  reader.end();
  return message as ToQueue;
}

/** Gives nothing for a message of a later release, which a page may skip. */
export function decodeFromQueue(bytes: Uint8Array): FromQueue | undefined {
  const reader = new Reader(bytes);
  const header = reader.u8();
  const type = typeOf(header);
  if (type === ERROR) return { type, error: readError(reader, header) };
  if (type === WAITING) {
    const waiting = fromJson(reader.text());
    check("bad_message", "The queue's news", waiting, anObject);
    return { type, waiting: waiting as Waiting };
  }
  return type === PLACED ? { type, roomId: reader.text() } : undefined;
}
