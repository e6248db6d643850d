import { RollroomError } from "../base/error.ts";
import type { Rule } from "../base/validate.ts";
import { withGeneratorOf } from "../protocol/identity.ts";
import { checkEvent, type ServerEvent } from "../room/match/events.ts";
import type { Game } from "../sim/game-types.ts";
import type { StoredSnapshot } from "../storage/documents.ts";
import type { Rows } from "../storage/rows.ts";
import { readStoredRoom } from "../storage/stored-room.ts";

/** What `defineGame` returned, whatever its types. */
export type OlderGame = Pick<Game, "name" | "version" | "tickRate">;

export interface OlderGamesOptions {
  /**
   * Earlier versions of the game. A match that began under one of them finishes under it, with the
   * pages that it has. Queues and rematches serve those pages too. Other new rooms get the current game.
   */
  olderGames?: readonly OlderGame[];
}

export const anOlderGameList = (game: Game): Rule => [
  `a list of games from defineGame, named "${game.name}", each with its own version below ${game.version}`,
  (list) =>
    Array.isArray(list) &&
    list.every((it) => it?.layout && it.name === game.name && it.version < game.version) &&
    new Set(list.map(({ version }) => version)).size === list.length,
];

/** The current game first. */
export const gamesOf = (game: Game, { olderGames = [] }: OlderGamesOptions): Game[] => [
  game,
  ...(olderGames as readonly Game[]),
];

/** The room checks the event again, by its own game. @throws `bad_event` as the current game does. */
export function checkEventOfAny([game, ...older]: readonly Game[], event: ServerEvent): void {
  const isTakenBy = (other: Game): boolean => {
    try {
      checkEvent(other, event);
      return true;
    } catch {
      return false;
    }
  };
  if (!older.some(isTakenBy)) checkEvent(game as Game, event);
}

/** The game that runs a stored room. One in which no seat is taken or held moves on, if `migrate` can take it. */
export function gameFor(games: readonly Game[], rows: Rows, wallMs: number): Game {
  const game = games[0] as Game;
  if (!rows.size || !(games.length > 1 || game.mode.withOtherGenerator)) return game;
  try {
    const { meta, snapshots } = readStoredRoom(rows, () => {});
    const isHeld = meta.holds?.some(({ untilMs }) => untilMs > wallMs);
    const { identity } = snapshots[0] as StoredSnapshot;
    const movesOn = game.migrate && !meta.seats.length && !isHeld && !meta.end;
    const own = games.find(({ version }) => !movesOn && version === identity.version);
    return withGeneratorOf(own ?? game, identity);
  } catch (thrown) {
    // The room finds the same, and logs it.
    if (thrown instanceof RollroomError) return game;
    throw thrown;
  }
}
