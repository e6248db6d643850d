import { MAX_NAME_LENGTH, tidyName } from "../rules/parsers.ts";
import { recall, remember } from "./settings.ts";
import { showCaption } from "./show/caption.ts";
import { byId } from "./show/dom.ts";
import type { Synth } from "./show/synth.ts";

/** Makes a button switch something on and off. Returns a function that says which it is. */
export function toggle(id: string, on: boolean, changed?: (on: boolean) => void): () => boolean {
  const button = byId(id);
  const set = (next: boolean): void => {
    on = next;
    button.setAttribute("aria-pressed", `${on}`);
    changed?.(on);
  };
  button.onclick = () => set(!on);
  set(on);
  return () => on;
}

export const offerSound = (synth: Synth): (() => boolean) =>
  toggle("sound", !recall("muted"), (on) => {
    synth.muted = !on;
    remember("muted", on ? "" : "yes");
  });

export function offerLink(link: string): void {
  byId("copy").onclick = async () => {
    try {
      await navigator.clipboard.writeText(link);
      showCaption("Link copied. Whoever opens it joins this match.");
    } catch {
      // A page on plain http has no clipboard.
      showCaption(`Share this link: ${link}`);
    }
  };
}

export function offerRename(name: string, rename: (name: string) => void): void {
  const field = byId<HTMLInputElement>("name");
  Object.assign(field, { value: name, maxLength: MAX_NAME_LENGTH, hidden: false });
  field.onchange = () => {
    const typed = tidyName(field.value);
    if (typed) {
      name = typed;
      remember("name", name);
      rename(name);
    }
    field.value = name;
  };
  // Gives the keys back to the game.
  field.onkeydown = ({ key }) => {
    if (key === "Enter" || key === "Escape") field.blur();
  };
}
