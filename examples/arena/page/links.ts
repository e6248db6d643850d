// The page's address says where it goes: with no query, to the front door.

export type Destination =
  | { readonly queue: string }
  | { readonly code: string; readonly spectate?: boolean }
  | { readonly local: "practice" | "couch" }
  | { readonly room: string; readonly spectate?: boolean };

export function linkTo(destination?: Destination): string {
  const url = new URL(location.pathname, location.origin);
  for (const [name, value] of Object.entries(destination ?? {})) {
    if (value) url.searchParams.set(name, value === true ? "" : value);
  }
  return url.href;
}

export function readLink(): Destination | undefined {
  const query = new URL(location.href).searchParams;
  const [room, code, queue] = ["room", "code", "queue"].map((name) => query.get(name)?.trim());
  const spectate = query.has("spectate");
  if (room) return { room, spectate };
  if (code) return { code, spectate };
  const local = query.get("local")?.trim().toLowerCase();
  if (local === "practice" || local === "couch") return { local };
  return queue ? { queue } : undefined;
}
