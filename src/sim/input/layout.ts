import type { InputField, InputSchema } from "./fields.ts";

/** One player's input on one frame: a quantised value for each field, in the order declared. */
export type Values = readonly number[];

/** The fields that differ from what was expected; the others are `undefined`. */
export type Patch = readonly (number | undefined)[];

export const isBoolean = ({ kind }: InputField): boolean => kind === "button" || kind === "press";
export const isMomentary = ({ kind }: InputField): boolean => kind === "press" || kind === "delta";

/** Returns `base` itself when the patch changes nothing. */
export const applyPatch = (base: Values, patch: Patch): Values =>
  patch.length ? base.map((value, i) => patch[i] ?? value) : base;

/** Ends at the last change, so that equal patches are equal arrays, and no change is empty. */
export function patchBetween(base: Values, values: Values): Patch {
  const patch = values.map((value, i) => (value === base[i] ? undefined : value));
  while (patch.length && patch.at(-1) === undefined) patch.pop();
  return patch;
}

/** A game's input fields in order, and the rules that follow from their kinds. */
export class InputLayout {
  readonly names: readonly string[];
  readonly fields: readonly InputField[];
  readonly neutral: Values;
  /** Ends each press and delta. */
  readonly #ends: Patch;

  constructor(schema: InputSchema) {
    this.names = Object.keys(schema);
    this.fields = Object.values(schema);
    this.neutral = this.fields.map((field) => field.neutral);
    this.#ends = this.fields.map((field) => (isMomentary(field) ? 0 : undefined));
  }

  /** Whether a press or a delta is set. */
  hasMomentary(values: Values): boolean {
    for (let i = 0; i < values.length; i++) if (this.#ends[i] === 0 && values[i] !== 0) return true;
    return false;
  }

  /** The missing-input rule: the frame after `values`, if nothing new is heard. */
  carry(values: Values): Values {
    return this.hasMomentary(values) ? applyPatch(values, this.#ends) : values;
  }

  /** Hands off the controls. An angle has no neutral value, so it stays. */
  release(values: Values): Values {
    return this.fields.map(({ kind, neutral }, i) => (kind === "angle" && values[i]) || neutral);
  }

  inRange(values: Values): boolean {
    return this.fields.every(
      ({ min, max }, i) => (values[i] as number) >= min && (values[i] as number) <= max,
    );
  }

  /** The object that game code reads. */
  toInput(values: Values): Readonly<Record<string, number | boolean>> {
    const input: Record<string, number | boolean> = {};
    for (let i = 0; i < this.fields.length; i++) {
      const field = this.fields[i] as InputField;
      const value = values[i] as number;
      input[this.names[i] as string] = isBoolean(field) ? value > 0 : value * field.resolution;
    }
    return Object.freeze(input);
  }
}
