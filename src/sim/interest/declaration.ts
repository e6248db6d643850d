import type { Located } from "./entities.ts";
import type { Area } from "./near.ts";

/** What `interest` returns. */
export interface Interest<State = unknown> {
  /** Never set: it carries the type. */
  readonly state?: State;
  /** @internal */
  readonly collections: readonly Located[];
  /**
   * @internal What a player, or with null a spectator, is near. Null is nothing. The area is a copy,
   * and holds while the state changes.
   */
  areaOf(state: unknown, player: object | null): Area | null;
}
