// Connects the controls to a room, and draws it.
import type { InputOf, TypesOf } from "rollroom";
import type { ClientRoom } from "rollroom/client";
import { axis, bindControls, gamepad, key, touchButton, touchStick } from "rollroom/controls";
import { createOverlay } from "rollroom/overlay";
import game from "../game.ts";
import { createFighter } from "../rules/fighter.ts";
import { byId } from "./dom.ts";
import { showHud } from "./hud.ts";
import { showRollbacks } from "./rollback-meter.ts";
import { paintScene, type Spark } from "./scene.ts";

export type Room = ClientRoom<TypesOf<typeof game>>;

export const overlay = createOverlay({ parent: byId("panel") });

/** Who stands on the stage behind the menu. */
const EXTRAS = [0, 1].map((slot) => createFighter({ id: 0, slot, name: "", rating: null }));

const sparks = new Set<Spark>();
let shown: Room | undefined;
let unbind: (() => void) | undefined;

/** A stick has eight directions. Every finer change would be an input that the rival has guessed wrong. */
function setInput(room: Room, input: Partial<InputOf<typeof game>>): void {
  const snapped = { ...input };
  for (const name of ["x", "y"] as const) {
    const value = input[name];
    if (value !== undefined) snapped[name] = Math.abs(value) > 0.4 ? Math.sign(value) : 0;
  }
  room.setInput(snapped);
}

function bind(room: Room): () => void {
  const [pad, thumb] = [gamepad(), touchStick(byId("stick"), { radiusPx: 36 })];
  return bindControls(
    game,
    { setInput: (input) => setInput(room, input) },
    {
      x: [
        axis(key("a", "left"), key("d", "right")),
        axis(pad.button("left"), pad.button("right")),
        pad.leftStick.x,
        thumb.x,
      ],
      y: [
        axis(key("w", "up"), key("s", "down")),
        axis(pad.button("up"), pad.button("down")),
        pad.leftStick.y,
        thumb.y,
      ],
      punch: [key("j", "z"), pad.button("x"), touchButton(byId("punch"))],
      kick: [key("k", "x"), pad.button("a"), touchButton(byId("kick"))],
    },
  );
}

function hideOverlay(): void {
  // Lag that no one can see must not stay on.
  overlay.setConditions({ latencyMs: 0, jitterMs: 0, stallMs: 0 });
  overlay.hide();
}

export function show(room: Room | undefined): void {
  shown = room;
  // For trying things in the console.
  Object.assign(window, { room });
  unbind?.();
  unbind = room && bind(room);
  if (!room) hideOverlay();
  else if (overlay.visible) overlay.show(room);
  // A predicted hit sparks at once. If the rival turns out to have got away, the spark goes.
  room?.onEffect("hit", {
    play(hit) {
      const spark = { ...hit, atMs: performance.now() };
      sparks.add(spark);
      return spark;
    },
    cancel: (spark) => sparks.delete(spark),
  });
}

byId("network").onclick = () => (overlay.visible ? hideOverlay() : shown && overlay.show(shown));

requestAnimationFrame(function draw() {
  requestAnimationFrame(draw);
  const state = shown?.view();
  paintScene(state?.fighters ?? EXTRAS, sparks, !!state?.hitStopFrames && !state.awaitedId);
  if (!(shown && state)) return;
  showHud(state, shown);
  showRollbacks(shown.stats);
});
