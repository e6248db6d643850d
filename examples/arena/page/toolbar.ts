import type { Overlay } from "rollroom/overlay";
import type { Room } from "./room.ts";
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

export function offerNetwork(overlay: Overlay, room: Room): void {
  toggle("network", false, (on) => {
    if (on) return overlay.show(room);
    // Lag that no one can see must not stay on.
    overlay.setConditions({ latencyMs: 0, jitterMs: 0, stallMs: 0 });
    overlay.hide();
  });
}
