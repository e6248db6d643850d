export const MAX_PLAYERS = 8;
export const TICK_RATE = 60;
/** Colyseus's default. */
export const SEND_RATE = 20;

/** A library's quick match. Its rooms have eight seats, and each player moves on every frame. */
export interface Matchmaker {
  /** Gives the server's address. */
  serve(): Promise<string>;
  /** Resolves to the room's id once the player has its state. The player stays, and does nothing. */
  join(url: string): Promise<string>;
  /**
   * Makes this many rooms with one player in each, with no network. Returns a function that gets one
   * more player a seat, and gives it back.
   */
  withOpenRooms(count: number): Promise<() => Promise<void>>;
}
