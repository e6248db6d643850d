import { fail } from "../../base/error.ts";
import { anInteger, checkFields, optional } from "../../base/validate.ts";
import { type Control, control, type Stick } from "./control.ts";
import type { Devices } from "./devices.ts";
import { type PadReading, padReader } from "./pad-reader.ts";
import { aDeadZone, DEFAULT_DEAD_ZONE, stick, type Tilt } from "./stick.ts";

/** In the order of the standard mapping, named as on an Xbox pad. */
const BUTTONS = "a b x y lb rb lt rt back start ls rs up down left right home";

type Button = string | number;

export interface GamepadControls {
  readonly leftStick: Stick;
  readonly rightStick: Stick;
  /**
   * A switch that is on while any of these is down: a, b, x, y, lb, rb, lt, rt, back, start, ls,
   * rs, up, down, left, right, home, or a button's number.
   */
  button(...buttons: [Button, ...Button[]]): Control<"switch">;
}

const length = ([x, y]: Tilt): number => Math.hypot(x, y);

function indexOf(button: Button): number {
  const names = BUTTONS.split(" ");
  const index =
    typeof button === "number" ? button : names.indexOf(`${button}`.trim().toLowerCase());
  if (Number.isInteger(index) && index >= 0) return index;
  return fail(
    "bad_option",
    `A gamepad has no button "${button}". Use a number or one of: ${names.join(", ")}.`,
  );
}

function connected(): (Gamepad | null)[] {
  try {
    return navigator.getGamepads();
  } catch {
    // Plain http and frames without permission have no gamepads, and the other devices still work.
    return [];
  }
}

/**
 * Every connected gamepad as one, or only the one at `index`.
 *
 * @throws `bad_option`
 * @example
 * const pad = gamepad({ deadZone: 0.25 });
 * bindControls(game, room, { x: pad.leftStick.x, jump: pad.button("a") });
 */
export function gamepad(options: { index?: number; deadZone?: number } = {}): GamepadControls {
  const rules = { index: optional(anInteger(0)), deadZone: aDeadZone };
  checkFields("bad_option", "gamepad's options", options, rules);
  const { index, deadZone = DEFAULT_DEAD_ZONE } = options;
  const pads = (devices: Devices): PadReading[] =>
    (devices.focused ? connected() : [])
      .filter((pad): pad is Gamepad => !!pad && pad.index === (index ?? pad.index))
      .map(devices.device(padReader));
  const stickAt = (first: number): Stick =>
    stick(deadZone, (devices) => {
      devices.poll();
      return () =>
        pads(devices)
          .map(({ axes }): Tilt => [axes[first] ?? 0, axes[first + 1] ?? 0])
          .reduce((a, b) => (length(b) > length(a) ? b : a), [0, 0]);
    });

  return {
    leftStick: stickAt(0),
    rightStick: stickAt(2),
    button(...buttons) {
      if (!buttons.length) fail("bad_option", 'button needs a name, as in button("a").');
      const indices = buttons.map(indexOf);
      return control("switch", (devices) => {
        devices.poll();
        return () =>
          pads(devices).flatMap((pad) => indices.filter((i) => pad.buttons[i]?.pressed)).length;
      });
    },
  };
}
