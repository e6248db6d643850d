import type { RoomSettings } from "../options.ts";

/**
 * How long a room holds the seat of a player who is away. `graceMs` is how long others are kept
 * waiting, so it runs only while someone is connected. `emptyGraceMs` bounds the whole absence.
 */
export class Grace {
  /** Since when someone has been connected; Infinity while no one is. */
  occupiedSinceMs = Infinity;
  readonly #settings: RoomSettings;

  constructor(settings: RoomSettings) {
    this.#settings = settings;
  }

  expiryOf(awaySinceMs: number): number {
    const { graceMs, emptyGraceMs } = this.#settings;
    return Math.min(
      Math.max(awaySinceMs, this.occupiedSinceMs) + graceMs,
      awaySinceMs + Math.max(graceMs, emptyGraceMs),
    );
  }
}
