// The seats that this browser got from queues, kept so that a search after a reload, or after a
// closed tab, returns to the player's seat and makes no second one.
import { hasCode } from "../../base/error.ts";
import type { ClientRoom } from "../../client-sdk/types.ts";
import { isAheadOfDeploy } from "../../protocol/identity.ts";
import type { Game } from "../../sim/game-types.ts";
import { type JoinOptions, joinWithKey, storageName } from "../join.ts";
import { lockKey, storedKeys } from "../seat-key.ts";
import { useList } from "../stored-list.ts";
import { UNANSWERED } from "./reserved-seat.ts";

const LIST = "rollroom queue seats";

/** `roomId` is null between the end of a match and its rematch, which has the same key. */
type Entry = [key: string, roomId: string | null, queue: string, partyId: string];

export interface Search {
  /** Tells the server, the queue, and the player among those of one page. */
  readonly queue: string;
  /** Empty for a player who is alone. */
  readonly partyId: string;
}

function change(edit: (list: Entry[]) => Entry[]): void {
  useList("sessionStorage", LIST, edit);
  useList("localStorage", LIST, edit);
}

function move(key: string, roomId: string | null): void {
  change((list) => list.map((it) => (it[0] === key ? [key, roomId, it[2], it[3]] : it)));
}

/** If the player came by a queue, this room is where a search of it returns to, until it ends. */
export function moveQueueSeat(room: ClientRoom): void {
  move(room.resumeKey, room.id);
  room.on("end", () => move(room.resumeKey, null));
}

/** Each key with its room: this tab's first, and the newest first. */
function seatsOf({ queue, partyId }: Search): Map<string, string | null> {
  const ofTab = useList<Entry>("sessionStorage", LIST);
  // A party waits for this player, so another tab's match will do only if it is that party's.
  const ofBrowser = useList<Entry>("localStorage", LIST).filter(
    (it) => !partyId || it[3] === partyId,
  );
  const entries = [...ofBrowser, ...ofTab].filter((it) => it[2] === queue).reverse();
  return new Map(entries.map(([key, roomId]) => [key, roomId]));
}

/** The player may have the seat all the same. */
const isUndecided = (thrown: unknown): boolean =>
  hasCode(thrown, [...UNANSWERED, "aborted"]) || isAheadOfDeploy(thrown);

/** Returns to a seat that the player still has in a running match, or else has `find` find one. */
export async function resumeOrFind(
  game: Game,
  options: Omit<JoinOptions, "roomId">,
  search: Search,
  find: () => Promise<ClientRoom>,
): Promise<ClientRoom> {
  const tried: string[] = [];
  let room: ClientRoom | undefined;
  for (const [key, roomId] of seatsOf(search)) {
    if (!roomId) continue;
    const there = { ...options, roomId, create: false };
    const name = storageName(there);
    // Or else the player has left the room, or is in it on a page that is open.
    const unlock = storedKeys(name, true).includes(key) && (await lockKey(name, key));
    if (!unlock) continue;
    tried.push(key);
    room = await joinWithKey(game, there, { key, unlock, noNewSeat: true }).catch((thrown) => {
      unlock();
      return isUndecided(thrown) ? Promise.reject(thrown) : undefined;
    });
    if (room && room.status !== "closed") break;
    // The match ended while the player was away, and they have asked for one to play.
    room?.leave();
    room = undefined;
  }
  // A page that is out of date fails here too, and so forgets no seat that a reload would get back.
  room ??= await find();
  const entry: Entry = [room.resumeKey, room.id, search.queue, search.partyId];
  change((list) => [...list.filter(([key]) => !tried.includes(key)), entry]);
  moveQueueSeat(room);
  return room;
}
