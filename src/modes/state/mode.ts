import type { CreateClientMode } from "../../client-sdk/mode.ts";
import type { Emission } from "../../sim/effect.ts";
import type { Player } from "../../sim/game-types.ts";
import type { Place } from "../../sim/interest/near.ts";
import type { Mode } from "../../sim/mode.ts";
import type { Precision } from "./wire/precision.ts";

/** What `stateMode` adds to a game. A `player` of null stands for every spectator. */
export interface StateMode extends Mode {
  readonly name: "state";
  /** How numbers are rounded on the wire. */
  readonly precision: Precision | undefined;
  visibleTo(state: unknown, player: Player | null, copy: () => unknown, level: unknown): unknown;
  effectVisibleTo(
    state: unknown,
    player: Player | null,
    effect: Emission,
    level: unknown,
    isNear: (place: Place) => boolean,
  ): boolean;
  payloadVisibleTo(payload: unknown, player: Player | null): unknown;
  readonly createClient: CreateClientMode;
  sleptMsIn(update: Uint8Array): number;
}
