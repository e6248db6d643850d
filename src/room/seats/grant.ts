import { aText } from "../../base/validate.ts";
import { MAX_USER_ID_LENGTH } from "../limits.ts";

/** @internal */
export const aUserId = aText(1, MAX_USER_ID_LENGTH);

/** What the server's `authorize` vouches for, about someone whom it lets in. */
export interface Grant<Data = unknown> {
  /** Replaces the data that the player claims. Everyone in the room may see it. */
  readonly data?: Data;
  /**
   * Who this is, in your own system. A user has one seat in a room, and gets it back from any
   * device. The id is compared exactly, and no page is told it.
   */
  readonly userId?: string | undefined;
  /** How well this user plays, for a rated queue. A room ignores it. */
  readonly rating?: number | undefined;
}

/** A grant, with what the player's reservation says. */
export interface SeatGrant extends Grant {
  readonly party?: number | undefined;
  /** Others are let in on the same frame, and count on this player. */
  readonly withOthers?: boolean;
}
