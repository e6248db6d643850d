import { RollroomError } from "../base/error.ts";
import type { ListedRoom, RoomPage } from "../protocol/lobby.ts";
import type { Occupancy } from "../room/reservations/inquiry.ts";
import type { Game } from "../sim/game-types.ts";
import { LIST_CACHE_MS, LIST_WAIT_MS, MAX_WAITING_PAGES } from "./limits.ts";
import type { RoomTable } from "./room-table.ts";

export interface PageRequest {
  /** The page starts after this id. "" is before all. */
  readonly cursor: string;
  readonly limit: number;
  /** Of the game whose rooms are listed. Default: the newest. */
  readonly version?: number | undefined;
}

interface PendingPage extends PageRequest {
  readonly game: Game;
  readonly askedAtMs: number;
  readonly answer: (page: RoomPage | RollroomError) => void;
  /** The ids that were looked at so far, in order. */
  readonly ids: string[];
  unanswered: number;
}

/** A page looks at this many times its size, to make up for rooms that turn out to be gone. */
const MAX_LOOKS = 4;

/**
 * The room list. A page asks its own rooms for their reports, so rooms need not keep the directory
 * up to date while no one is looking, and a room that has died is found out before it is shown.
 */
export class Pages {
  readonly #table: RoomTable;
  /** Oldest first. */
  readonly #pending = new Set<PendingPage>();

  constructor(table: RoomTable) {
    this.#table = table;
  }

  get deadlineMs(): number {
    const [oldest] = this.#pending;
    return (oldest?.askedAtMs ?? Infinity) + LIST_WAIT_MS;
  }

  ask(request: PageRequest, game: Game, answer: PendingPage["answer"], nowMs: number): void {
    if (this.#pending.size >= MAX_WAITING_PAGES) {
      answer(new RollroomError("server_full", "Too many are listing this queue. Try again."));
      return;
    }
    const page = { ...request, game, askedAtMs: nowMs, answer, ids: [], unanswered: 0 };
    this.#pending.add(page);
    this.#extend(page);
  }

  /** A page that has waited long enough leaves out the rooms that have not answered. */
  tick(nowMs: number): void {
    for (const page of this.#pending) {
      if (nowMs < page.askedAtMs + LIST_WAIT_MS) break;
      this.#finish(page);
    }
  }

  #extend(page: PendingPage): void {
    const wanted = Math.min(
      page.limit - this.#rooms(page).length,
      MAX_LOOKS * page.limit - page.ids.length,
    );
    const ids = this.#nextIds(page, wanted);
    page.ids.push(...ids);
    const stale = ids.filter((id) => !this.#report(page, id));
    page.unanswered = stale.length;
    for (const id of stale) {
      this.#table.refresh(id, () => {
        if (--page.unanswered === 0 && this.#pending.has(page)) this.#extend(page);
      });
    }
    if (!ids.length) this.#finish(page);
    else if (!stale.length) this.#extend(page);
  }

  #finish(page: PendingPage): void {
    this.#pending.delete(page);
    const last = page.ids.at(-1);
    const hasMore = last !== undefined && this.#nextIds(page, 1).length > 0;
    page.answer({ rooms: this.#rooms(page), cursor: hasMore ? last : undefined });
  }

  #nextIds({ ids, cursor, game }: PendingPage, count: number): string[] {
    const isWanted = (id: string): boolean => this.#table.versionOf(id) === game.version;
    return this.#table.ids.after(ids.at(-1) ?? cursor, count, isWanted);
  }

  #report({ askedAtMs, game }: PendingPage, id: string): Occupancy | undefined {
    if (this.#table.versionOf(id) !== game.version) return undefined;
    const known = this.#table.known(id);
    // Players who were on their way have most likely arrived since.
    const maxAgeMs = known?.occupancy.held ? 0 : LIST_CACHE_MS;
    return known && known.atMs >= askedAtMs - maxAgeMs ? known.occupancy : undefined;
  }

  #rooms(page: PendingPage): ListedRoom[] {
    return page.ids.flatMap((id) => {
      const report = this.#report(page, id);
      if (!report?.players) return [];
      const { players, free, listing } = report;
      return { id, players, maxPlayers: page.game.maxPlayers, open: free > 0, listing };
    });
  }
}
