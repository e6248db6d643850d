// What the server's own code is told of a match.
import type { CommandOf, GameTypes, MessagesIn, ResultIn } from "../../sim/game-types.ts";

/** A person who has, or had, a seat. Bots are not listed. */
export interface MatchPlayer<T extends GameTypes = GameTypes> {
  readonly id: number;
  /** From `authorize`, if it gave one. */
  readonly userId: string | undefined;
  readonly data: T["data"];
}

/** What `onEnd` is given. */
export interface MatchEnd<T extends GameTypes = GameTypes> {
  readonly roomId: string;
  readonly frame: number;
  /** What the game passed to `ctx.end`. */
  readonly result: ResultIn<T>;
  /** The same in every delivery of this end, and that of no other match, even in a room of this id. */
  readonly key: string;
  /** The queue that made the match, if one did. No player can forge it, as they can a payload. */
  readonly queue?: string;
  /** In id order, with those who have left. */
  readonly players: readonly MatchPlayer<T>[];
}

/** What a handler in `onEffect` is given. */
export interface MatchEffect<Data = unknown, T extends GameTypes = GameTypes> {
  readonly roomId: string;
  readonly frame: number;
  /** What the game passed to `ctx.emit`. */
  readonly data: Data;
  /** The same in every delivery of this effect, and that of no other effect in any room. */
  readonly key: string;
  /** Everyone who has joined by the time of this call: in id order, with those who have left. */
  readonly players: readonly MatchPlayer<T>[];
}

/** What `onMessage` is given. Its `data` has been through the game's parser. */
export type PlayerMessage<T extends GameTypes = GameTypes> = CommandOf<MessagesIn<T>> & {
  readonly roomId: string;
  readonly player: MatchPlayer<T>;
};
