import { optional, type Rule } from "../../base/validate.ts";
import { type Control, control, type Stamped, type Stick } from "./control.ts";
import type { Devices } from "./devices.ts";

export type Tilt = readonly [x: number, y: number];

export const DEFAULT_DEAD_ZONE = 0.2;
export const aDeadZone: Rule = optional([
  "a number from 0 up to, but not including, 1",
  (value) => typeof value === "number" && value >= 0 && value < 1,
]);

/** Rescales from the dead zone's edge, so that slow movement is still possible. */
function outside(deadZone: number, [x, y]: Tilt): Tilt {
  const length = Math.hypot(x, y);
  if (!(length > deadZone)) return [0, 0];
  const scale = (Math.min(length, 1) - deadZone) / (1 - deadZone) / length;
  return [x * scale, y * scale];
}

/** The controls of any stick, given the way to read its raw tilt. */
export function stick(deadZone: number, attach: (devices: Devices) => () => Tilt): Stick {
  const part = <Kind extends "axis" | "switch">(kind: Kind, of: (tilt: Tilt) => number) =>
    control<"axis" | "switch">(kind, (devices) => {
      const read = devices.device(attach);
      return () => of(outside(deadZone, read()));
    }) as Control<Kind>;
  return {
    x: part("axis", ([x]) => x),
    y: part("axis", ([, y]) => y),
    pushed: part("switch", ([x, y]) => (x || y ? 1 : 0)),
    angle: control("angle", (devices) => {
      const read = devices.device(attach);
      let last: Stamped | undefined;
      return () => {
        const [x, y] = outside(deadZone, read());
        if (x || y) last = { value: Math.atan2(y, x), stamp: devices.stamp() };
        return last;
      };
    }),
  };
}
