import type { Emission } from "./effect.ts";
import type { Player } from "./game-types.ts";

/**
 * What `stateMode` adds to a game. A `player` of null stands for every spectator. The game brings
 * this code, so that pages and rooms of other games do not carry it.
 */
export interface StateMode {
  /** What both ends must agree on to read each other's deltas. */
  readonly fingerprint: string;
  visibleTo(state: unknown, player: Player | null, copy: () => unknown): unknown;
  effectVisibleTo(state: unknown, player: Player | null, effect: Emission): boolean;
  payloadVisibleTo(payload: unknown, player: Player | null): unknown;
  /** The client's class in place of its `Replica`. */
  readonly Replica: unknown;
}
