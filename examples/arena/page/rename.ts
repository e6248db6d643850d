import { MAX_NAME_LENGTH, tidyName } from "../rules/parsers.ts";
import type { Room } from "./room.ts";
import { recallInTab, remember } from "./settings.ts";
import { showCaption } from "./show/caption.ts";
import { byId } from "./show/dom.ts";
import { showRefusal } from "./show/refusal.ts";

/** Makes the name box rename the player's ship. Enter, or leaving the box, saves; Escape cancels. */
export function offerRename(room: Room, name: string): void {
  const field = byId<HTMLInputElement>("name");
  const rename = (wanted: string): void => {
    if (wanted === name) return;
    name = wanted;
    room.request("rename", name).catch(showRefusal);
    if (room.status === "reconnecting") showCaption("Your name changes once you are back.");
  };
  // A seat keeps the name that it had, and the player may have typed another at the door since.
  rename(recallInTab("name") || name);
  Object.assign(field, { value: name, maxLength: MAX_NAME_LENGTH, hidden: false });

  field.onchange = () => {
    const typed = tidyName(field.value);
    if (typed) {
      remember("name", typed);
      rename(typed);
    } else showCaption("A name needs something to see in it.");
    field.value = name;
  };
  field.onkeydown = ({ key }) => {
    if (key === "Escape") field.value = name;
    // Gives the keys back to the game.
    if (key === "Enter" || key === "Escape") field.blur();
  };
}
