// The page's address says where it goes: with no query, to the front door.
import type { Room } from "./room.ts";

export type Destination =
  | { readonly queue: string }
  | { readonly code: string; readonly spectate?: boolean }
  | { readonly local: "practice" | "couch" }
  /** With `join` the room must exist, so a link that was cut short makes no new one. */
  | { readonly join?: boolean; readonly room: string; readonly spectate?: boolean };

export function linkTo(destination?: Destination): string {
  const query = Object.entries(destination ?? {})
    .filter(([, value]) => value)
    .map(([name, value]) => (value === true ? name : `${name}=${encodeURIComponent(value)}`));
  return location.origin + location.pathname + (query.length ? `?${query.join("&")}` : "");
}

export function readLink(search = location.search): Destination | undefined {
  const query = new URLSearchParams(search);
  const [room, code, queue] = ["room", "code", "queue"].map((name) => query.get(name)?.trim());
  const spectate = query.has("spectate");
  if (room) return { join: query.has("join"), room, spectate };
  if (code) {
    // A link to a match that has no code may be pasted in a code's place too.
    const pasted = readLink(/\?\S*\w/.exec(code)?.[0] ?? "");
    return pasted && "room" in pasted ? { ...pasted, join: true } : { code, spectate };
  }
  const local = query.get("local")?.trim().toLowerCase();
  if (local === "practice" || local === "couch") return { local };
  return queue ? { queue } : undefined;
}

/** The lobby's own ids are UUIDs, which say nothing to a player. */
export const hasMadeUpId = (room: Room): boolean => room.id.length === 36;

/** Where a reload must lead: to this very match, also when it is over and a queue would find another. */
export function addressOf(room: Room, asked: Destination): Destination {
  const spectate = room.playerId === null;
  if ("local" in asked) return asked;
  if ("queue" in asked || hasMadeUpId(room)) return { join: true, room: room.id, spectate };
  return "code" in asked ? { code: room.id.toUpperCase(), spectate } : asked;
}
