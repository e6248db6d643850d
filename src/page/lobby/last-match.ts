// The room that a tab's quick match led to, kept so that a reload can return to it.
import type { ErrorCode } from "../../base/error.ts";
import type { ClientRoom } from "../../client-sdk/types.ts";

/** After these the player still has the seat, and a reload is the way back to it. */
const RESUMABLE: readonly (ErrorCode | undefined)[] = [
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

export const recallMatch = (name: string): string | null | undefined =>
  inTab((storage) => storage.getItem(name));

export const forgetMatch = (name: string): void => inTab((storage) => storage.removeItem(name));

/** By the seat's key, which a rematch keeps: the name under which the seat's room is remembered. */
const names = new Map<string, string>();

/** A rematch takes the place of the match that it follows. */
export function rememberRematch(room: ClientRoom): void {
  const name = names.get(room.resumeKey);
  if (name) rememberMatch(name, room);
}

/** Keeps the room's id under `name` until the player is done with that room. */
export function rememberMatch(name: string, room: ClientRoom): void {
  inTab((storage) => {
    storage.setItem(name, room.id);
    names.set(room.resumeKey, name);
  });
  room.on("status", (status) => {
    const isOver = status === "closed" && !RESUMABLE.includes(room.error?.code);
    if (isOver && recallMatch(name) === room.id) forgetMatch(name);
  });
}
