import type { Hint } from "../../protocol/hint.ts";
import type { Emitter } from "../emitter.ts";

/** More than any room holds, so no hint that is forgotten can come again. */
const MAX_KNOWN = 2500;

/** Passes on each hint that is still live at `frame`, once: a new socket is sent the live ones again. */
export function hintFilter(emitter: Emitter): (hint: Hint, frame: number) => void {
  let live: Hint[] = [];
  return (hint, frame) => {
    live = live.filter(({ expiresAtFrame }) => expiresAtFrame >= frame);
    const known = live.some(({ payloadHash }) => payloadHash === hint.payloadHash);
    if (known || hint.expiresAtFrame < frame) return;
    if (live.push(hint) > MAX_KNOWN) live.shift();
    emitter.emit("hint", hint);
  };
}
