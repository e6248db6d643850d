import type { RoomSettings } from "../options.ts";

/** The longest that a seat is held for a player who is away. */
export const longestAbsenceMs = ({ graceMs, emptyGraceMs }: RoomSettings): number =>
  Math.max(graceMs, emptyGraceMs);

/**
 * How long a room holds the seat of a player who is away. `graceMs` is how long other players are
 * kept waiting, so it runs only while one is connected. `emptyGraceMs` bounds the whole absence.
 */
export class Grace {
  /** No seat expires while the match sleeps. */
  isHeld = false;
  /** From then on no seat expires, so that its player can come and see the end. */
  matchHasEnded = false;
  /** Since when a player has been connected; Infinity while none is. */
  #occupiedSinceMs = Infinity;
  readonly #settings: RoomSettings;

  constructor(settings: RoomSettings) {
    this.#settings = settings;
  }

  observe(hasPlayer: boolean, nowMs: number): void {
    this.#occupiedSinceMs = hasPlayer ? Math.min(this.#occupiedSinceMs, nowMs) : Infinity;
  }

  /** The last `ms` were no one's wait. */
  skip(ms: number, nowMs: number): void {
    if (this.#occupiedSinceMs < nowMs)
      this.#occupiedSinceMs = Math.min(this.#occupiedSinceMs + ms, nowMs);
  }

  expiryOf(awaySinceMs: number): number {
    if (this.isHeld) return Infinity;
    if (this.matchHasEnded) return Infinity;
    return Math.min(
      Math.max(awaySinceMs, this.#occupiedSinceMs) + this.#settings.graceMs,
      awaySinceMs + longestAbsenceMs(this.#settings),
    );
  }
}
