import { MAX_CHAT_LENGTH, tidyLine } from "../rules/parsers.ts";
import type { Room } from "./room.ts";
import { byId, make } from "./show/dom.ts";
import { colorOf } from "./show/palette.ts";

const KEPT_LINES = 30;
const SHOWN_MS = 10_000;

const EXCUSES = {
  refused: "Not sent",
  rate_limited: "Too fast, not sent",
  lost: "May not have been sent",
};

function show(speaker: string, color: string, text: string): void {
  const log = byId("chat-log");
  // A `bdi` keeps a name in Arabic from turning the line around.
  const name = make("bdi", "speaker", speaker);
  name.style.color = color;
  const line = make("li", "", name, " ", make("bdi", "", text));
  log.append(line);
  if (log.children.length > KEPT_LINES) log.firstElementChild?.remove();
  log.scrollTop = log.scrollHeight;
  setTimeout(() => line.classList.add("old"), SHOWN_MS);
}

/** Enter opens the box and sends the line; Escape closes it. While it is open the ship gets no keys. */
function offerBox(room: Room): void {
  const form = byId<HTMLFormElement>("chat-form");
  const field = byId<HTMLInputElement>("chat-line");
  const log = byId("chat-log");
  field.maxLength = MAX_CHAT_LENGTH;
  form.hidden = false;

  const open = (event: KeyboardEvent): void => {
    // On a button or in another box, Enter has its own meaning.
    if (event.key !== "Enter" || event.repeat || event.target !== document.body) return;
    event.preventDefault();
    field.focus();
  };
  addEventListener("keydown", open);
  room.on("status", (status) => {
    if (status !== "closed") return;
    removeEventListener("keydown", open);
    form.hidden = true;
  });

  field.onfocus = () => log.scrollTo(0, log.scrollHeight);
  // A thumb that goes back to a stick puts the keyboard away.
  byId("touch").onpointerdown = () => field.blur();
  field.onkeydown = ({ key, isComposing }) => {
    if (key === "Escape" && !isComposing) field.blur();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    const text = tidyLine(field.value, MAX_CHAT_LENGTH);
    field.value = "";
    field.blur();
    const outcome = text ? await room.sendMessage("chat", text) : "sent";
    if (outcome !== "sent") show(`${EXCUSES[outcome]}:`, "", text);
  };
}

/** Shows what players say, and lets one who has a ship join in. */
export function offerChat(room: Room): void {
  byId("chat").hidden = false;
  byId("chat-log").replaceChildren();
  room.on("message", ({ data, playerId }) => {
    const ship = room.confirmed.state.ships.get(playerId ?? NaN);
    const stranger = playerId === null ? "Server" : `Pilot ${playerId}`;
    show(ship?.name ?? stranger, colorOf(ship), data);
  });
  if (room.playerId !== null) offerBox(room);
}
