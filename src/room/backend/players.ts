import { fromJson } from "../../base/json.ts";
import type { Game } from "../../sim/game-types.ts";
import { parsePlayerData } from "../../sim/roster.ts";
import type { FormerPlayer, StoredSeat } from "../../storage/documents.ts";
import type { Journal } from "../../storage/journal.ts";
import type { RoomContext } from "../context.ts";
import { MAX_FORMER_PLAYERS } from "../limits.ts";
import type { MatchPlayer } from "./reports.ts";

/** A later deploy's parser may refuse data that it once took, and the result must still go out. */
function dataOf(game: Game, json: string): unknown {
  try {
    return parsePlayerData(game, json);
  } catch {
    return fromJson(json);
  }
}

/** Everyone who has played in a room: its stored seats, and a row for each player who has left. */
export class Players {
  readonly #room: RoomContext;
  readonly #journal: Journal;
  /** In the order that they left. */
  readonly #former: FormerPlayer[];
  #listed: { seats: unknown; players: readonly MatchPlayer[] } | undefined;

  constructor(room: RoomContext, journal: Journal, former: readonly FormerPlayer[]) {
    this.#room = room;
    this.#journal = journal;
    this.#former = [...former];
  }

  /** Parsed once for each change of seats, since every effect comes with the list. */
  get all(): readonly MatchPlayer[] {
    const { seats } = this.#journal.meta;
    if (this.#listed?.seats !== seats) {
      const players = [...this.#former, ...seats]
        .sort((a, b) => a.id - b.id)
        .map(({ id, userId, json }) => ({ id, userId, data: dataOf(this.#room.game, json) }));
      this.#listed = { seats, players };
    }
    return this.#listed.players.map((player) => ({ ...player }));
  }

  /** Someone who has left is found only if there is a way to know them again. */
  find(playerId: number | undefined): { secret?: string; userId?: string } | undefined {
    return (
      this.#journal.meta.seats.find(({ id }) => id === playerId) ??
      this.#former.find(({ id, userId }) => id === playerId && userId !== undefined)
    );
  }

  /** Call it before `seats` replace the stored ones, so that both changes go into one write. */
  noteLeavers(seats: readonly StoredSeat[]): StoredSeat[] {
    const { wantsPlayers } = this.#room.port.backend;
    const staying = new Set(seats.map(({ id }) => id));
    const leavers = this.#journal.meta.seats.filter(({ id }) => !staying.has(id));
    for (const { id, userId, json } of leavers) {
      if (!(wantsPlayers || userId !== undefined)) continue;
      const order = (this.#former.at(-1)?.order ?? 0) + 1;
      const player = { order, id, json, ...(userId !== undefined && { userId }) };
      if (this.#former.push(player) > MAX_FORMER_PLAYERS) this.#former.shift();
      this.#journal.put(`player:${order % MAX_FORMER_PLAYERS}`, player);
    }
    return leavers;
  }
}
