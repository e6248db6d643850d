import { type ErrorCode, RollroomError } from "rollroom/client";
import { linkTo, linkToNewRoom } from "./links.ts";
import { recall, remember } from "./settings.ts";
import { byId, make } from "./show/dom.ts";

/** A cache may hand out the old page again, and then reloading must not loop. */
const RELOAD_EVERY_MS = 30_000;
const OUT_OF_DATE: ErrorCode[] = ["version_mismatch", "protocol_mismatch", "input_mismatch"];

type Offer = "Watch" | "Rejoin" | "Reload" | "New room";
type Notice = readonly [title: string, text: string, ...offers: Offer[]];

const UPDATED: Notice = ["The game was updated", "Reload to get the new version.", "Reload"];
const OFFLINE: Notice = ["No connection", "The server cannot be reached.", "Rejoin"];
const GONE: Notice = ["This room is gone", "Its match cannot be continued.", "New room"];

const NOTICES: { [Code in ErrorCode]?: Notice } = {
  room_full: ["This room is full", "All eight seats are taken.", "Watch", "New room"],
  bad_room_id: ["That link is broken", "A room cannot have that name.", "New room"],
  seat_replaced: ["Playing elsewhere", "Another tab has taken your seat.", "Rejoin"],
  seat_expired: ["You were away too long", "Your seat was given up.", "Rejoin"],
  unreachable: OFFLINE,
  connection_lost: OFFLINE,
  room_not_found: GONE,
  room_ended: GONE,
  room_deleted: GONE,
  room_incompatible: GONE,
  room_corrupt: GONE,
};

function noticeOf(error: unknown): Notice {
  if (!error) return ["You left the room", "The match goes on without you.", "Rejoin", "New room"];
  const code = error instanceof RollroomError ? error.code : undefined;
  if (code && OUT_OF_DATE.includes(code)) return UPDATED;
  const message = error instanceof Error ? error.message : `${error}`;
  return (code && NOTICES[code]) ?? ["Something went wrong", message, "Rejoin", "New room"];
}

/** Says why there is no match, and offers the ways on. */
export function showClosed(error: unknown, roomId: string): void {
  const notice = noticeOf(error);
  const mayReload = Date.now() - Number(recall("reloadedAt")) > RELOAD_EVERY_MS;
  if (notice === UPDATED && mayReload && remember("reloadedAt", `${Date.now()}`)) location.reload();

  const [title, text, ...offers] = notice;
  const links: Record<Offer, string> = {
    Watch: linkTo(roomId, true),
    "New room": linkToNewRoom(),
    Rejoin: location.href.split("#")[0] as string,
    Reload: location.href.split("#")[0] as string,
  };
  const buttons = offers.map((offer) =>
    Object.assign(make("a", "offer", offer), { href: links[offer] }),
  );
  byId("banner").hidden = true;
  byId("notice").replaceChildren(make("h2", "", title), make("p", "", text), ...buttons);
  byId("notice").hidden = false;
}

/** A line across the top while the page waits for the room; `undefined` takes it away. */
export function showWaiting(text: string | undefined): void {
  Object.assign(byId("banner"), { textContent: text ?? "", hidden: !text });
}
