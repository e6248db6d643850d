import {
  axis,
  bindControls,
  gamepad,
  key,
  pointer,
  touchButton,
  touchStick,
} from "rollroom/controls";
import game from "../game.ts";
import type { Room } from "./room.ts";
import { byId } from "./show/dom.ts";
import type { Scene } from "./show/scene.ts";

/** Returns a function that unbinds them. */
export function bindArenaControls(room: Room, scene: Scene): () => void {
  const mouse = pointer(byId("field"));
  const pad = gamepad();
  const move = touchStick(byId("move-stick"));
  const look = touchStick(byId("aim-stick"));
  return bindControls(game, room, {
    x: [axis(key("a", "left"), key("d", "right")), move.x, pad.leftStick.x],
    y: [axis(key("w", "up"), key("s", "down")), move.y, pad.leftStick.y],
    aim: [mouse.angle(() => scene.shipOnScreen), look.angle, pad.rightStick.angle],
    fire: [mouse.left, look.pushed, pad.rightStick.pushed, pad.button("rt")],
    dash: [key("space"), mouse.right, touchButton(byId("dash")), pad.button("a", "lb", "lt")],
  });
}
