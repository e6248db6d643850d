// What the lobby asks of a room, and what the room answers. Between objects both travel as JSON.
import type { Listing } from "../../protocol/lobby.ts";
import type { Placement, Reservation, WantedSeat } from "../../storage/documents.ts";

export type { Placement, Reservation, WantedSeat };

/** Done in this order. With nothing to do, it only asks for the report. */
export interface Inquiry {
  /** Of the game that the players have. A room of another version reserves nothing. */
  readonly version: number;
  /** Makes the room, unless it exists. Without a payload, it reads that of the queue's options. */
  readonly create?:
    | { readonly placement: Placement; readonly vouchedFor?: boolean; readonly payload?: string }
    | undefined;
  /** The keys whose reservations are given up. */
  readonly release: readonly string[];
  readonly reserve: readonly Reservation[];
}

/** A room of a queue, while anyone plays in it or is on the way to it. */
export interface Occupancy {
  readonly region: string;
  /** Seats that a newcomer could have. */
  readonly free: number;
  readonly players: number;
  /** Seats that are reserved. */
  readonly held: number;
  readonly listing: Listing;
}

/** What a room tells its queue of itself. */
export interface Notice {
  /** Of the game that the room runs. */
  readonly version: number;
  /** Null if the room is not to be matched or listed. */
  readonly occupancy: Occupancy | null;
}

export interface Report extends Notice {
  /** For each of the inquiry's reservations. */
  readonly granted: readonly boolean[];
}
