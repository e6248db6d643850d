// The room that a tab's rematch led to, kept so that a reload of the first room's link returns to it.
import { type ErrorCode, hasCode } from "../base/error.ts";
import { clientOf } from "../client-sdk/facade.ts";
import type { ClientRoom } from "../client-sdk/types.ts";
import { isAheadOfDeploy } from "../protocol/identity.ts";

/** The room has no seat for this player, and another may. */
export const NO_SEAT: readonly ErrorCode[] = [
  "match_cancelled",
  "banned",
  "room_not_found",
  "room_full",
  "room_closed",
  "room_ended",
  "room_deleted",
  "room_incompatible",
  "room_corrupt",
];

/** After these the player still has the seat, and a reload is the way back to it. */
const RESUMABLE: readonly ErrorCode[] = [
  "connection_lost",
  "idle",
  "version_mismatch",
  "input_mismatch",
  "level_mismatch",
  "protocol_mismatch",
];

/** Storage may be missing, full or forbidden, and the match does not depend on it. */
function inTab<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(window.sessionStorage);
  } catch {
    return undefined;
  }
}

const recallMatch = (name: string): string | null | undefined =>
  inTab((storage) => storage.getItem(name));

const forgetMatch = (name: string): void => inTab((storage) => storage.removeItem(name));

/** By the seat's key, which a rematch keeps: the name under which the seat's room is remembered. */
const names = new Map<string, string>();

/** A rematch takes the place of the match that it follows, or of the room that was joined by `name`. */
export const rememberRematch = (name: string, room: ClientRoom): void =>
  rememberMatch(names.get(room.resumeKey) ?? name, room);

/** Keeps the room's id under `name` until the player leaves it or loses the seat. Its end is theirs to see. */
function rememberMatch(name: string, room: ClientRoom): void {
  inTab((storage) => {
    storage.setItem(name, room.id);
    names.set(room.resumeKey, name);
  });
  room.on("status", (status) => {
    const { error, closedBy } = clientOf(room);
    const keepsSeat = error ? RESUMABLE.includes(error.code) : closedBy !== "leave";
    const isOver = status === "closed" && !keepsSeat;
    if (isOver && recallMatch(name) === room.id) forgetMatch(name);
  });
}

/** The room that this tab was in before a reload, if it still has a seat for the player. */
export async function returnToRematch(
  name: string,
  join: (roomId: string) => Promise<ClientRoom>,
): Promise<ClientRoom | undefined> {
  const roomId = recallMatch(name);
  if (!roomId) return undefined;
  try {
    const room = await join(roomId);
    rememberMatch(name, room);
    return room;
  } catch (thrown) {
    // The match may be finishing under an older game. If the page is the old one, it hears so next.
    if (hasCode(thrown, ["version_mismatch"]) && !isAheadOfDeploy(thrown)) return undefined;
    if (!hasCode(thrown, NO_SEAT)) throw thrown;
    forgetMatch(name);
    return undefined;
  }
}
