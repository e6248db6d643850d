// What the lobby asks of a room, and what the room answers. Between objects both travel as JSON.
import type { Listing } from "../../protocol/lobby.ts";
import type { Placement, Reservation, WantedSeat } from "../../storage/documents.ts";

export type { Placement, Reservation, WantedSeat };

/** Done in this order. With nothing to do, it only asks for the report. */
export interface Inquiry {
  /** Of the game that the players have. A room of another version reserves nothing. */
  readonly version: number;
  /** Makes the room, unless it exists. It reads its payload from the queue's options. */
  readonly create?: { readonly placement: Placement } | undefined;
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

export interface Report {
  readonly version: number;
  /** For each of the inquiry's reservations. */
  readonly granted: readonly boolean[];
  /** Null if the room is not to be matched or listed. */
  readonly occupancy: Occupancy | null;
}

export interface RematchAsk {
  /** The secret of the asker's seat in the old room. */
  readonly key: string;
  /** The id of the new room, if no one has asked before. */
  readonly proposedId: string;
}

/** What an old room says of its rematch, and all that the new room needs. */
export interface Rematch {
  readonly roomId: string;
  /** The payload is JSON. */
  readonly create: {
    readonly payload: string;
    readonly placement: Placement;
    readonly vouchedFor?: boolean;
  };
  /** Everyone with a seat in the old room. */
  readonly seats: readonly WantedSeat[];
  /** Which of them asks. */
  readonly key: string;
}
