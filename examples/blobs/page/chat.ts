import type { TypesOf } from "rollroom";
import type { ClientRoom } from "rollroom/client";
import type game from "../game.ts";
import { MAX_CHAT_LENGTH, tidy } from "../rules/parsers.ts";
import { byId, rowOf } from "./dom.ts";

const SHOWN_LINES = 6;
const SHOWN_MS = 20_000;

function show(row: HTMLElement): void {
  const log = byId("log");
  log.append(row);
  if (log.children.length > SHOWN_LINES) log.firstElementChild?.remove();
  setTimeout(() => row.remove(), SHOWN_MS);
}

/** Enter opens the box and sends the line. Escape, or a touch on the field, closes it. */
export function offerChat(room: ClientRoom<TypesOf<typeof game>>): void {
  const box = byId<HTMLInputElement>("line");
  box.maxLength = MAX_CHAT_LENGTH;
  room.on("message", ({ data, playerId }) => {
    const name = playerId === null ? "Server" : room.confirmed.state.names.get(playerId);
    show(rowOf(playerId ?? 0, name ?? `Blob ${playerId}`, data));
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") box.blur();
    if (event.key !== "Enter" || event.target !== document.body) return;
    event.preventDefault();
    box.focus();
  });
  byId("chat").onsubmit = async (event) => {
    event.preventDefault();
    const text = tidy(box.value, MAX_CHAT_LENGTH);
    box.value = "";
    box.blur();
    if (!text || room.status === "closed") return;
    if ((await room.sendMessage("chat", text)) !== "sent") show(rowOf(0, "Not sent:", text));
  };
}
