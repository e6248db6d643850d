// What a host supplies: the way to each room and each queue, wherever that lives.
import type { Awaitable } from "../base/awaitable.ts";
import type { DirectoryId } from "../matchmaking/queues.ts";
import type { QueueAnswer, QueueCall } from "../matchmaking/runner.ts";
import type { RoomCall } from "../room/calls.ts";
import type { RoomSummary } from "../room/summary.ts";
import type { Rows } from "../storage/rows.ts";
import type { Accept } from "../stream/transport.ts";
import type { Caller } from "./admission/access.ts";
import type { Spend } from "./admission/limiter.ts";
import type { Answer } from "./runner/runner.ts";

/** A request for a socket, whose origin has been allowed. */
export interface Upgrade<Env> {
  readonly caller: Caller<Env>;
  /** Opens the socket in this process. The result is the request's answer. */
  accept(handler: Accept): Response;
}

export interface RoomCalls {
  call<Call extends RoomCall>(id: string, call: Call): Awaitable<Answer<Call>>;
}

export interface Rooms<Env> extends RoomCalls {
  connect(id: string, socket: Upgrade<Env>): Awaitable<Response>;
}

export interface Directories<Env> {
  call<Call extends QueueCall>(id: DirectoryId, call: Call): Awaitable<QueueAnswer<Call>>;
  connect(id: DirectoryId, socket: Upgrade<Env>): Awaitable<Response>;
}

/** The first `limit` rooms whose ids come after `after`, in the order of their UTF-8 bytes. */
export interface RoomRange {
  readonly after: string;
  readonly limit: number;
  /** Only the rooms in which this user holds a seat. */
  readonly userId: string | undefined;
}

export interface ListedRoom {
  readonly id: string;
  /** Its rows between the `META_KEYS`. */
  readonly metaRows: Rows;
}

/** Both answers may be in any order, and go on past `limit`: find-rooms.ts merges them. No room is loaded. */
export interface RoomIndex {
  /** From storage, whose every write keeps an index of `seatedUserKeys`. */
  stored(range: RoomRange): Awaitable<readonly ListedRoom[]>;
  /** From memory. A host of several processes asks each for the range, and joins their answers. */
  running(range: RoomRange): Awaitable<readonly RoomSummary[]>;
}

export interface Host<Env> {
  readonly rooms: Rooms<Env>;
  readonly directories: Directories<Env>;
  /** Counts against an address, with one count for the whole host. */
  readonly spend: Spend;
  /** For a host that can list its rooms. */
  readonly index?: RoomIndex;
}
