const MOODS = "amber brisk cosmic dizzy electric feral gilded hasty lunar neon rowdy turbo";
const THINGS = "badger comet falcon gecko lantern meteor nebula otter pulsar rocket walrus yak";

function pick(words: string): string | undefined {
  const list = words.split(" ");
  return list[Math.floor(Math.random() * list.length)];
}

/** The ending keeps strangers from landing in the same room. */
const makeUpRoomId = (): string =>
  `${pick(MOODS)}-${pick(THINGS)}-${Math.random().toString(36).slice(2, 7)}`;

export function linkTo(roomId: string, spectate = false): string {
  const url = new URL(location.pathname, location.origin);
  url.search = `room=${encodeURIComponent(roomId)}${spectate ? "&spectate" : ""}`;
  return url.href;
}

export const linkToNewRoom = (): string => linkTo(makeUpRoomId());

/** Reads the address, and puts a room in it if there is none, so that it can be shared as it is. */
export function readLink(): { roomId: string; spectate: boolean } {
  const url = new URL(location.href);
  const roomId = url.searchParams.get("room")?.trim() || makeUpRoomId();
  if (roomId !== url.searchParams.get("room")) {
    url.searchParams.set("room", roomId);
    history.replaceState(null, "", url);
  }
  return { roomId, spectate: url.searchParams.has("spectate") };
}
