import { fail } from "../../base/error.ts";
import { anObject, check } from "../../base/validate.ts";
import { aControl, type Control, control, type Stamped } from "./control.ts";

/** Turns a switch's reading into whether something went down since the last call. */
export function risingEdge(read: () => number): () => boolean {
  let before = 0;
  return () => {
    const held = read();
    const rose = held > before;
    before = held;
    return rose;
  };
}

/**
 * An axis made of two switches. Both at once cancel out.
 *
 * @throws `bad_option`
 * @example
 * x: axis(key("a", "left"), key("d", "right"))
 */
export function axis(negative: Control<"switch">, positive: Control<"switch">): Control<"axis"> {
  check("bad_option", "axis's first argument", negative, aControl("switch"));
  check("bad_option", "axis's second argument", positive, aControl("switch"));
  return control("axis", (devices) => {
    const [less, more] = [negative.attach(devices), positive.attach(devices)];
    return () => Math.sign(more()) - Math.sign(less());
  });
}

/**
 * For an `int` field: the number whose switch was pressed last.
 *
 * @throws `bad_option`
 * @example
 * weapon: choice({ 0: key("1"), 1: key("2"), 2: key("3") })
 */
export function choice(switches: Readonly<Record<number, Control<"switch">>>): Control<"choice"> {
  check("bad_option", "choice's argument", switches, anObject);
  const entries = Object.entries(switches);
  for (const [value, option] of entries) {
    if (!/^-?\d+$/.test(value)) fail("bad_option", `choice needs whole numbers, not "${value}".`);
    check("bad_option", `choice's ${value}`, option, aControl("switch"));
  }
  const chooser = control("choice", (devices) => {
    const options = entries.map(([value, option]) => ({
      value: Number(value),
      pressed: risingEdge(option.attach(devices)),
    }));
    let chosen: Stamped | undefined;
    return () => {
      for (const { value, pressed } of options) {
        if (pressed()) chosen = { value, stamp: devices.stamp() };
      }
      return chosen;
    };
  });
  return { ...chooser, values: entries.map(([value]) => Number(value)) };
}
