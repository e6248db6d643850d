import type { RollroomError } from "../../base/error.ts";
import type { InputLayout, Values } from "../input/layout.ts";
import type { Focus } from "./focus.ts";
import type { Node } from "./spec.ts";

/** In place of a player's id: all that is not the local player's. */
export const WORLD = 0;

/** The fractional frames that one draw showed. */
export interface ViewTimes {
  /** Of all that has no owner. */
  readonly world: number;
  /** Of what each owner in the picture has. */
  readonly owners: ReadonlyMap<number, number>;
}

/** What a draw reads of the newest simulation. */
export interface Newest<State = unknown> {
  readonly frame: number;
  readonly state: State;
  readonly game: { readonly layout: InputLayout };
  readonly roster: readonly { readonly player: { readonly id: number; readonly input: object } }[];
}

/**
 * Turns simulated frames into something to draw. A game brings its own, so that a page whose game
 * has no `view` does not carry the code.
 */
export interface Smoother<State = unknown> {
  /** `frame` was simulated, perhaps for the second time. Frames since `afterFrame` never will be. */
  capture(frame: number, state: State, afterFrame?: number): void;
  /** A player's input became known when the screen was `lateFrames` past it. */
  heard(playerId: number, lateFrames: number): void;
  /** What was captured belongs to a timeline that has nothing to do with the next one. */
  forget(): void;
  /**
   * The state to draw at `position`, a fractional frame no later than `newest`'s. That state
   * supplies all that does not blend. `wanted` is the local player's input, throttled or not.
   */
  draw(
    newest: Newest<State>,
    position: number,
    nowMs: number,
    localId: number | null,
    wanted?: Values,
  ): State;
  /** What the last draw showed. Each draw makes a new one. */
  readonly drawn: ViewTimes | undefined;
  /** How many frames in the past a player is being drawn. */
  delayOf(playerId: number): number;
}

/** What `blend` returns. */
export interface View<State = unknown> {
  /** Never set: it carries the type. */
  readonly state?: State;
  /** @internal */
  readonly root: Node;
  /** @internal */
  checkInputs(layout: InputLayout): void;
  /** @internal One that `trails` draws the whole {@link WORLD} in the past, as state mode needs. */
  smoother(
    tickRate: number,
    trails?: boolean,
    warn?: (error: RollroomError) => void,
    focus?: Focus,
  ): Smoother<State>;
}
