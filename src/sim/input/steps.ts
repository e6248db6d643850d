// From the values that game and page code write to the whole steps that records hold.
import { fail } from "../../base/error.ts";
import { anObject, check } from "../../base/validate.ts";
import { ANGLE_STEPS, type InputField } from "./fields.ts";
import { type InputLayout, isBoolean } from "./layout.ts";

export const clamp = (value: number, min: number, max: number): number =>
  Math.max(min, Math.min(max, value));

/**
 * Each field that `input` sets, as its place and its steps, which are not rounded yet.
 *
 * @throws `bad_input`
 */
export function stepsOf({ names, fields }: InputLayout, input: object): [number, number][] {
  check("bad_input", "An input", input, anObject);
  const changes = Object.entries(input).filter(([, value]) => value !== undefined);
  return changes.map(([name, value]) => {
    const i = names.indexOf(name);
    const field =
      fields[i] ??
      fail("bad_input", `The game has no input "${name}". Use one of: ${names.join(", ")}.`);
    // Infinity can be clamped, but it is no angle and no distance.
    const clamps = field.kind === "axis" || field.kind === "int";
    const isNumber = clamps
      ? typeof value === "number" && !Number.isNaN(value)
      : Number.isFinite(value);
    const fits = isNumber || (isBoolean(field) && typeof value === "boolean");
    const wanted = isBoolean(field) ? "true or false" : "a finite number";
    if (!fits) check("bad_input", `input.${name}`, value, [wanted, () => false]);
    return [i, isBoolean(field) ? +!!value : value / field.resolution];
  });
}

/** The nearest value that one frame of the field can hold. */
export const roundSteps = ({ kind, min, max }: InputField, steps: number): number =>
  kind === "angle"
    ? ((Math.round(steps) - min) & (ANGLE_STEPS - 1)) + min
    : clamp(Math.round(steps), min, max) || 0;
