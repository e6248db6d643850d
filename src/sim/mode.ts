import type { Emission } from "./effect.ts";
import type { Player } from "./game-types.ts";

/**
 * What `stateMode` adds to a game. A `player` of null stands for every spectator. The game brings
 * this code, so that pages and rooms of other games do not carry it.
 */
export interface StateMode {
  /** How numbers are rounded on the wire, which both ends must agree on. */
  readonly precision: number | "f32" | Readonly<Record<string, number | "f32">> | undefined;
  visibleTo(state: unknown, player: Player | null, copy: () => unknown): unknown;
  effectVisibleTo(state: unknown, player: Player | null, effect: Emission): boolean;
  payloadVisibleTo(payload: unknown, player: Player | null): unknown;
  /** The client's class in place of its `Replica`. */
  readonly Replica: unknown;
}
