/** A step of at most 1, such as 0.01, or "f32" for a 32-bit float. Integers are never rounded. */
export type Step = number | "f32";

/** One step for all numbers, or a step for each field name, which holds for all below that field. */
export type Precision = Step | Readonly<Record<string, Step>>;

/**
 * Rapier's handles are an index and a generation in the bits of a double, which makes them positive
 * numbers below this for the first 70 million removals. No step could keep one apart from 0.
 */
const MAX_HANDLE = 1e-288;

/** How numbers are rounded at one place in a state. */
export class Rounding {
  /** How many steps make 1. Without a numeric step it is 1, so integers are still sent as steps. */
  readonly scale: number;
  readonly #step: Step | undefined;
  readonly #fields: Map<unknown, Rounding>;

  private constructor(step: Step | undefined, fields: Map<unknown, Rounding>) {
    this.scale = typeof step === "number" ? Math.ceil(1 / step - 1e-9) : 1;
    this.#step = step;
    this.#fields = fields;
  }

  static of(precision: Precision | undefined): Rounding {
    const fields = new Map<unknown, Rounding>();
    if (typeof precision !== "object") return new Rounding(precision, fields);
    for (const [name, step] of Object.entries(precision))
      fields.set(name, new Rounding(step, fields));
    return new Rounding(undefined, fields);
  }

  under(key: unknown): Rounding {
    return this.#fields.size ? (this.#fields.get(key) ?? this) : this;
  }

  round(value: number): number {
    if (!this.#step || Number.isInteger(value)) return value;
    if (value < MAX_HANDLE && value > 0) return value;
    // Adding 0 turns -0 into 0, which is cheaper to send.
    return this.#step === "f32"
      ? Math.fround(value)
      : Math.round(value * this.scale) / this.scale + 0;
  }
}
