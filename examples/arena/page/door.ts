// The front door. Each way in is a link, so that a reload, and the Back button, do what they should.
import { createRoom, type ListedRoom, listRooms } from "rollroom/lobby";
import { MAX_NAME_LENGTH, tidyName } from "../rules/parsers.ts";
import type { Listing } from "../rules/types.ts";
import { type Destination, linkTo } from "./links.ts";
import { recall, remember } from "./settings.ts";
import { byId, make } from "./show/dom.ts";

const QUEUE = "casual";
const LIST_EVERY_MS = 2000;
const FRIENDS_MATCH = { rounds: 3, readyUp: true };

const offer = (text: string, to: Destination): HTMLElement =>
  Object.assign(make("a", "offer", text), { href: linkTo(to) });

function row({ id, players, maxPlayers, open, listing }: ListedRoom): HTMLElement {
  const { round = 1, rounds, pilots = [] } = listing as Partial<Listing>;
  const about = `${players}/${maxPlayers} · round ${round} of ${rounds}`;
  return make(
    "li",
    "",
    make("div", "", make("bdi", "", pilots.join(", ")), make("small", "", about)),
    ...(open ? [offer("Join", { join: true, room: id })] : []),
    offer("Watch", { room: id, spectate: true }),
  );
}

/** A tab that is hidden does not look, so the queue's directory can sleep. */
function keepListing(): void {
  let shown = "";
  const refresh = async (): Promise<void> => {
    const page = document.hidden
      ? undefined
      : await listRooms({ url: location.origin, queue: QUEUE }).catch(() => null);
    setTimeout(refresh, LIST_EVERY_MS);
    // A row that is made anew would lose the focus, and a press that is under way.
    if (page === undefined || JSON.stringify(page) === shown) return;
    shown = JSON.stringify(page);
    const nothing = page ? "None yet. Play now starts one." : "The server cannot be reached.";
    const rows = page?.rooms.length ? page.rooms.map(row) : [make("li", "empty", nothing)];
    byId("matches").replaceChildren(...rows);
  };
  void refresh();
}

export function complain(text: string): void {
  byId("complaint").textContent = text;
}

export function showDoor(typedCode = ""): void {
  const name = byId<HTMLInputElement>("pilot");
  Object.assign(name, { value: recall("name"), maxLength: MAX_NAME_LENGTH });
  const keepName = () => remember("name", tidyName(name.value));
  name.oninput = keepName;
  // The name on show is this tab's from here on, whatever is typed in another.
  keepName();
  byId<HTMLInputElement>("code").value = typedCode;
  byId<HTMLAnchorElement>("play").href = linkTo({ queue: QUEUE });
  for (const local of ["practice", "couch"] as const) {
    byId<HTMLAnchorElement>(local).href = linkTo({ local });
  }

  const friends = byId<HTMLButtonElement>("friends");
  friends.onclick = async () => {
    friends.disabled = true;
    try {
      const { id } = await createRoom({ url: location.origin, payload: FRIENDS_MATCH });
      location.assign(linkTo({ code: id.toUpperCase() }));
    } catch {
      complain("No room could be made just now. Try again.");
    }
    friends.disabled = false;
  };
  document.body.dataset.at = "door";
  keepListing();
}
