// How `interest` limits a view. Only types are here, so that a view without it carries none of its code.
import type { Place } from "../interest/near.ts";

export type PlacedEntry = readonly [key: unknown, item: unknown, place: Place];

/** Which entities of one collection a draw shows. */
export interface Edge {
  /** Whether one that a frame has at this place is worth blending. */
  mayShow(place: Place): boolean;
  /** Whether it is shown, now that it is blended. */
  shows(drawn: unknown, key: unknown, wasShown: boolean): boolean;
}

/** `path` is that of a collection's node. Both give nothing for one that is kept whole. */
export interface Focus {
  /** The entities that the frame being captured must keep. `isDelayed`: they may be drawn in the past. */
  select(path: string, collection: object, isDelayed: boolean): PlacedEntry[] | undefined;
  edgeOf(path: string): Edge | undefined;
}
