// All that a directory asks of its runner. No method may call back into it before it returns.
import type { TicketRequest } from "../protocol/lobby.ts";
import type { Inquiry } from "../room/reservations/inquiry.ts";
import type { QueueMatch } from "./queues.ts";
import type { Ticket } from "./ticket.ts";

/** Of a stored `RoomRow`. A row of a later format is left out, as a hint may be. */
export const ROW_VERSION = 2;

/** What a directory stores of a room, to go on matching after it has slept. */
export interface RoomRow {
  readonly region: string;
  readonly free: number;
  /** Of the room's game. A row of format 1 has none. */
  readonly version?: number | undefined;
}

export interface DirectoryPort {
  /**
   * Puts it to a room, and answers once through `Directory.answered`, with an error at worst.
   * `players` are those for whom it reserves.
   */
  inquire(roomId: string, inquiry: Inquiry, players: QueueMatch["players"]): void;
  /** Decides on a ticket, and answers through `Directory.admit`. */
  authorize(ticket: Ticket, request: TicketRequest): void;
  /** Writes or deletes a room's row. It is not called when the row stays as it is. */
  store(roomId: string, row: RoomRow | undefined): void;
  /** Counts a new room against the address of a stranger for whom it is made. */
  countRoom(address: string | undefined): void;
  /** @throws `rate_limited` while too many have been made for this address. */
  checkRoomRate(address: string | undefined): void;
  /** An id that no one can guess, for a new room. */
  randomId(): string;
}
