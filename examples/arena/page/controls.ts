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

const COUCH_KEYS = [
  { up: "w", left: "a", down: "s", right: "d", fire: "f", dash: "g" },
  { up: "up", left: "left", down: "down", right: "right", fire: "k", dash: "l" },
] as const;

/**
 * Half of the keyboard, half of a touch screen and one gamepad each. With no mouse, a ship aims
 * where it is steered.
 */
export function bindCouchControls(...rooms: [Room, Room]): () => void {
  const unbinds = COUCH_KEYS.map((keys, index) => {
    const room = rooms[index] as Room;
    const pad = gamepad({ index });
    const thumb = touchStick(byId(index ? "aim-stick" : "move-stick"));
    const button = touchButton(byId(index ? "dash" : "left-dash"));
    const held = { x: 0, y: 0, fire: false };
    let aimsByStick = false;
    const setInput: Room["setInput"] = (input) => {
      const { x, y, fire } = Object.assign(held, input);
      aimsByStick = input.aim !== undefined || (aimsByStick && fire);
      room.setInput((x || y) && !aimsByStick ? { ...input, aim: Math.atan2(y, x) } : input);
    };
    return bindControls(
      game,
      { setInput },
      {
        x: [axis(key(keys.left), key(keys.right)), thumb.x, pad.leftStick.x],
        y: [axis(key(keys.up), key(keys.down)), thumb.y, pad.leftStick.y],
        aim: pad.rightStick.angle,
        fire: [key(keys.fire), thumb.pushed, pad.rightStick.pushed, pad.button("rt")],
        dash: [key(keys.dash), button, pad.button("a", "lb", "lt")],
      },
    );
  });
  return () => {
    for (const unbind of unbinds) unbind();
  };
}
