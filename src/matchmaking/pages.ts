import { RollroomError } from "../base/error.ts";
import type { ListedRoom, RoomPage } from "../protocol/lobby.ts";
import type { Occupancy } from "../room/reservations/inquiry.ts";
import { LIST_CACHE_MS, LIST_WAIT_MS, MAX_WAITING_PAGES } from "./limits.ts";
import type { RoomTable } from "./room-table.ts";

export interface PageRequest {
  /** The page starts after this id. "" is before all. */
  readonly cursor: string;
  readonly limit: number;
}

interface PendingPage extends PageRequest {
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
  readonly #maxPlayers: number;
  /** Oldest first. */
  readonly #pending = new Set<PendingPage>();

  constructor(table: RoomTable, maxPlayers: number) {
    this.#table = table;
    this.#maxPlayers = maxPlayers;
  }

  get deadlineMs(): number {
    const [oldest] = this.#pending;
    return (oldest?.askedAtMs ?? Infinity) + LIST_WAIT_MS;
  }

  ask(request: PageRequest, answer: PendingPage["answer"], nowMs: number): void {
    if (this.#pending.size >= MAX_WAITING_PAGES) {
      answer(new RollroomError("server_full", "Too many are listing this queue. Try again."));
      return;
    }
    const page = { ...request, askedAtMs: nowMs, answer, ids: [], unanswered: 0 };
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
    const ids = this.#table.ids.after(page.ids.at(-1) ?? page.cursor, wanted);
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
    const hasMore = last !== undefined && this.#table.ids.after(last, 1).length > 0;
    page.answer({ rooms: this.#rooms(page), cursor: hasMore ? last : undefined });
  }

  #report({ askedAtMs }: PendingPage, id: string): Occupancy | undefined {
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
      return { id, players, maxPlayers: this.#maxPlayers, open: free > 0, listing };
    });
  }
}
