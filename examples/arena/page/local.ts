// Practice and the couch game, whose room runs in this page.
import { localRoom } from "rollroom/local";
import game from "../game.ts";
import type { Room } from "./room.ts";
import { showCaption } from "./show/caption.ts";
import { byId, make } from "./show/dom.ts";
import { toggle } from "./toolbar.ts";
import { linkToViewer, replayFileOf } from "./viewer-link.ts";

export interface Seats {
  readonly room: Room;
  /** The second player at this screen. */
  readonly guest?: Room;
}

export async function startLocal(kind: "practice" | "couch", name: string): Promise<Seats> {
  const room = await localRoom(game, { payload: { rounds: 3 }, data: { name } });
  const guest = kind === "couch" ? await room.addPlayer({ data: { name: "Guest" } }) : undefined;
  document.body.dataset.local = kind;

  toggle("pause", false, (on) => (on ? room.pause() : room.resume()));
  byId("save").onclick = async () => {
    const href = await replayFileOf(room);
    Object.assign(document.createElement("a"), { href, download: `${kind}.replay` }).click();
    URL.revokeObjectURL(href);
    showCaption("Saved. ", linkToViewer(make("a", "offer", "Watch the replay"), room));
  };
  return { room, guest };
}
