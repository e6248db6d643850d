import type { Hint } from "../protocol/hint.ts";
import type { Emitter } from "./emitter.ts";

/** Passes on each hint that is still live at `frame`, once: a new socket is sent the live ones again. */
export function hintFilter(emitter: Emitter): (hint: Hint, frame: number) => void {
  let live: Hint[] = [];
  return (hint, frame) => {
    live = live.filter(({ expiresAtFrame }) => expiresAtFrame >= frame);
    const known = live.some(({ payloadHash }) => payloadHash === hint.payloadHash);
    if (known || hint.expiresAtFrame < frame) return;
    live.push(hint);
    emitter.emit("hint", hint);
  };
}
