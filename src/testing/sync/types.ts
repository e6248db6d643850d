import type { GameTypes } from "../../sim/game-types.ts";
import type { Random } from "../../sim/math/random.ts";
import type { Unparsed } from "../../sim/parser.ts";
import type { Difference } from "../../sim/state/diff.ts";

/** A value, or a function that makes a new one each time that one is needed. */
type Made<Value> = Value | ((random: Random) => Value);

export interface SyncTestOptions<T extends GameTypes = GameTypes> {
  /** Decides the match's randomness and all that the players do. Default: 1. */
  seed?: string | number;
  /** How many frames to play. When a match ends before that, another begins. Default: 1200. */
  frames?: number;
  /** The most players at a time. Default: the game's `maxPlayers`, up to 16. */
  players?: number;
  /** The match-start payload. Default: none, or a guess if the game's parser needs one. */
  payload?: Made<object | string | number | boolean | null | undefined>;
  /** What players join with. Default: `{}`, or a guess if the game's parser needs more. */
  playerData?: Made<object | string | number | boolean | null | undefined>;
  /** The data of each command, or `false` to leave it out. Default: guesses. */
  commands?: { [Name in keyof T["commands"]]?: Made<Unparsed<T["commands"][Name]>> | false };
  /** The same for each server event. */
  events?: { [Name in keyof T["events"]]?: Made<Unparsed<T["events"][Name]>> | false };
}

export interface SyncTestFailure {
  /** The first frame that went wrong. Frame 0 is the state after `setup`. */
  readonly frame: number;
  /** Up to ten. `a` is from the run that never stopped. Empty if the game threw. */
  readonly differences: readonly Difference[];
  /** All of the above in words, with the likely causes. */
  readonly message: string;
  /** What the game threw, if it did. */
  readonly cause?: unknown;
}

export interface SyncTestResult {
  readonly ok: boolean;
  readonly failure: SyncTestFailure | null;
  /** How many frames passed. */
  readonly frames: number;
  /** What was guessed or left out for want of an option. */
  readonly notes: readonly string[];
}
