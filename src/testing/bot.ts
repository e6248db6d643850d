import type { InputField, InputSchema } from "../sim/input/fields.ts";
import type { Random } from "../sim/math/random.ts";

function randomValue({ kind, min, max, resolution }: InputField, random: Random): number | boolean {
  if (kind === "button" || kind === "press") return random.next() < 0.5;
  return kind === "axis" ? random.int(-1, 1) : random.int(min, max) * resolution;
}

/** Something that a restless player might do with every field. */
export function randomInput(schema: InputSchema, random: Random): Record<string, number | boolean> {
  return Object.fromEntries(
    Object.entries(schema).map(([name, field]) => [name, randomValue(field, random)]),
  );
}
