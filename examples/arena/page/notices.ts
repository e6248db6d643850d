import { type ErrorCode, RollroomError } from "rollroom/client";
import type { Result } from "../rules/types.ts";
import { type Destination, linkTo } from "./links.ts";
import type { Room } from "./room.ts";
import { recall, remember } from "./settings.ts";
import { byId, make } from "./show/dom.ts";
import { linkToViewer } from "./viewer-link.ts";

/** A cache may hand out the old page again, and then reloading must not loop. */
const RELOAD_EVERY_MS = 30_000;
const OUT_OF_DATE: ErrorCode[] = ["version_mismatch", "protocol_mismatch", "input_mismatch"];

type Offer = "Watch" | "Rejoin" | "Reload" | "Menu";
type Notice = readonly [title: string, text: string, ...offers: Offer[]];

const UPDATED: Notice = ["The game was updated", "Reload to get the new version.", "Reload"];
const OFFLINE: Notice = ["No connection", "The server cannot be reached.", "Rejoin", "Menu"];
const GONE: Notice = ["This room is gone", "Its match cannot be continued.", "Menu"];

const NO_PLACE: Notice = ["Too many are watching", "Try again in a moment.", "Rejoin", "Menu"];

const NOTICES: { [Code in ErrorCode]?: Notice } = {
  room_full: ["This room is full", "All eight seats are taken.", "Watch", "Menu"],
  room_closed: ["This match is closed", "It is in its last round.", "Watch", "Menu"],
  room_not_found: ["There is no such match", "Check the link.", "Menu"],
  room_ended: ["This match is over", "Only its players can open its result.", "Menu"],
  queue_not_found: ["That link is broken", "It leads to no kind of match.", "Menu"],
  bad_room_id: ["That link is broken", "A room cannot have that name.", "Menu"],
  seat_replaced: ["Playing elsewhere", "Another tab has taken your seat.", "Rejoin"],
  seat_expired: ["You were away too long", "Your seat was given up.", "Rejoin"],
  idle: ["Still there?", "No one was playing, so the match has stopped.", "Rejoin", "Menu"],
  unreachable: OFFLINE,
  connection_lost: OFFLINE,
  room_deleted: GONE,
  room_incompatible: GONE,
  room_corrupt: GONE,
};

function noticeOf(error: unknown, to: Destination): Notice {
  if (!error) return ["You left the room", "The match goes on without you.", "Rejoin", "Menu"];
  const code = error instanceof RollroomError ? error.code : undefined;
  if (code && OUT_OF_DATE.includes(code)) return UPDATED;
  if (code === "room_full" && "spectate" in to && to.spectate) return NO_PLACE;
  const message = error instanceof Error ? error.message : `${error}`;
  return (code && NOTICES[code]) ?? ["Something went wrong", message, "Rejoin", "Menu"];
}

function show(title: string, text: string, offers: HTMLElement[]): void {
  byId("banner").hidden = true;
  byId("notice").replaceChildren(make("h2", "", title), make("p", "", text), ...offers);
  byId("notice").hidden = false;
}

const link = (text: string, href: string): HTMLElement =>
  Object.assign(make("a", "offer", text), { href });

/** Says who won, and offers a player the rematch. */
export function showResult(
  { winner }: Result,
  room: Room,
  to: Destination,
  playAgain: () => Promise<void>,
): void {
  const isOwn = winner?.ship === room.playerId && !("local" in to && to.local === "couch");
  const who = isOwn ? "You win" : `${winner?.name} wins`;
  const title = winner ? `${who} the match` : "A draw";
  const again = make("button", "offer", "Play again") as HTMLButtonElement;
  const offers = [linkToViewer(make("a", "offer", "Replay"), room), link("Menu", linkTo())];
  const offerAgain = (text: string): void => {
    Object.assign(again, { disabled: false, textContent: "Play again" });
    show(title, text, [again, ...offers]);
  };
  again.onclick = () => {
    Object.assign(again, { disabled: true, textContent: "Joining…" });
    playAgain().catch((error) => {
      const notice = noticeOf(error, to);
      // The result stays, since the others may be waiting and another try may reach them.
      if (notice === UPDATED) showClosed(error, to);
      else offerAgain(`${notice[0]}. ${notice[1]}`);
    });
  };
  if (room.playerId === null) show(title, "The match is over.", offers);
  else if ("local" in to) offerAgain("The match is over.");
  else offerAgain("Everyone who plays again meets in a new match.");
}

/** Says why there is no match, and offers the ways on. */
export function showClosed(error: unknown, to: Destination): void {
  const notice = noticeOf(error, to);
  const mayReload = Date.now() - Number(recall("reloadedAt")) > RELOAD_EVERY_MS;
  if (notice === UPDATED && mayReload && remember("reloadedAt", `${Date.now()}`)) location.reload();

  const [title, text, ...offers] = notice;
  const links: Record<Offer, string> = {
    Watch: linkTo({ ...to, spectate: true }),
    Menu: linkTo(),
    Rejoin: location.href.split("#")[0] as string,
    Reload: location.href.split("#")[0] as string,
  };
  // A queue has no one room to watch.
  const possible = offers.filter((offer) => offer !== "Watch" || !("queue" in to));
  show(
    title,
    text,
    possible.map((offer) => link(offer, links[offer])),
  );
}

/** A line across the top while the page waits for the room; `undefined` takes it away. */
export function showWaiting(text: string | undefined): void {
  Object.assign(byId("banner"), { textContent: text ?? "", hidden: !text });
}
