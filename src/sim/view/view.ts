/** In place of a player's id: all that is not the local player's, in a smoother that trails. */
export const WORLD = 0;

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
   * supplies all that does not blend.
   */
  draw(
    newest: { frame: number; state: State },
    position: number,
    nowMs: number,
    localId: number | null,
  ): State;
  /** How many frames in the past a player is being drawn. */
  delayOf(playerId: number): number;
}

/** What `blend` returns. */
export interface View<State = unknown> {
  /** Never set: it carries the type. */
  readonly state?: State;
  /** @internal One that `trails` draws the whole {@link WORLD} in the past, as state mode needs. */
  smoother(tickRate: number, trails?: boolean): Smoother<State>;
}
