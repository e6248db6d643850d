// What the simulation, the room and the client ask of lag compensation. A game brings the code with
// it, so that the pages of other games do not bundle it.

import type { Reader, Writer } from "../../base/bytes.ts";
import type { Values } from "../input/layout.ts";
import type { ViewStamp } from "../input/stamp.ts";
import type { ViewTimes } from "../view/view.ts";

/** What a player does on one frame. */
export interface Action {
  readonly values: Values;
  readonly commands: readonly { readonly index: number }[];
}

/** The recent poses of a match, and each player's newest stamp. It is immutable, so copies share it. */
export interface History {
  /** With the pose of `frame`, in place of any after `afterFrame`. Frames between are interpolated. */
  withFrame(frame: number, state: unknown, afterFrame?: number): History;
  /** Without a stamp, the player is forgotten. */
  withStamp(playerId: number, stamp?: ViewStamp): History;
  stampOf(playerId: number): ViewStamp | undefined;
  /** `state` as the player drew it when the match was on `frame`, which may be fractional. */
  drawnBy(playerId: number, frame: number, state: unknown): unknown;
  /** The same while `frame` is being made, less the entities that have since jumped or been replaced. */
  seenBy(playerId: number, frame: number, state: unknown): unknown;
  hash(): number;
  write(writer: Writer): void;
}

export type StampAt = (frame: number) => ViewStamp;

/** Decides which of a client's inputs carry a stamp, and of which draw. */
export interface Stamper {
  /** Whether a listed input is waiting to be sampled, and was given on an earlier draw than `drawn`. */
  awaitsSampleSince(drawn: ViewTimes | undefined): boolean;
  noteInput(input: object, drawn: ViewTimes | undefined): void;
  noteCommand(index: number, drawn: ViewTimes | undefined): void;
  /** Whether `frame` needs an input even if nothing has changed, to renew a held button's stamp. */
  isDue(frame: number): boolean;
  /** Call it for each sample, or the lack of one. Gives the stamp for the frame that it is sent for. */
  sampled(action: Action | undefined, drawn: ViewTimes | undefined): StampAt | undefined;
}

/** Lag compensation, set up for one game. */
export interface Rewind {
  /** What both ends must share, as JSON data. */
  readonly fingerprint: unknown;
  /** The most owners that a stamp may list. */
  readonly maxOwners: number;
  /** How many frames a history holds. */
  readonly historyFrames: number;
  readonly emptyHistory: History;
  readHistory(reader: Reader): History;
  /** Whether `action`, coming after a frame with `previous`, is one that carries a stamp. */
  isListed(action: Action, previous: Values): boolean;
  createStamper(): Stamper;
}
