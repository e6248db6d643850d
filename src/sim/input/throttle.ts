import { aNumber, check, checkFields, optional } from "../../base/validate.ts";
import { MAX_TICK_RATE } from "../limits.ts";
import { ANGLE_STEPS, type InputField } from "./fields.ts";

export interface ThrottleOptions {
  /** How often a field that keeps changing is sent for its own sake, a second. Default: 10. */
  readonly sendHz?: number;
  /** Sends multiples of this, which a replay packs better. Default: the field's resolution. */
  readonly roundTo?: number;
}

/** A move across this share of a field's range is a decision, such as a stick thrown over. */
const JUMP = 3 / 16;

/**
 * Sends fewer of the changes of a field that a mouse or a stick moves on every frame. The newest
 * value goes at once with a press, a button's edge or a command, and the last one always arrives.
 * Only the sender is affected, so the options can change without a new `version`.
 *
 * @throws `bad_game`, naming the option.
 * @example
 * input: { aim: throttle(input.angle(), { sendHz: 5 }), fire: input.press() }
 */
export function throttle<Kind extends "angle" | "axis" | "int">(
  field: InputField<Kind>,
  options: ThrottleOptions = {},
): InputField<Kind> {
  check("bad_game", "throttle's field", field, [
    "a call of input.angle(), input.axis() or input.int()",
    (value) => ["angle", "axis", "int"].includes(Object(value).kind),
  ]);
  const { kind, min, max, neutral, resolution } = field;
  checkFields("bad_game", "throttle's options", options, {
    sendHz: optional(aNumber(1, MAX_TICK_RATE)),
    roundTo: optional(aNumber(resolution, Math.max(1, (max - min) / 2) * resolution)),
  });
  const { sendHz = 10, roundTo = resolution } = options;
  const step = roundTo / resolution;
  const isAngle = kind === "angle";

  return {
    ...field,
    // As a function it stays out of the game's fingerprint, which is made from JSON.
    throttle(value, sent, ageSeconds) {
      // A key takes an axis from end to end, and must not wait.
      if (!isAngle && [min, max, neutral].includes(value)) return value;
      const jumps = !isAngle && Math.abs(value - sent) >= Math.max(JUMP * (max - min), step);
      if (!jumps && ageSeconds < 1 / sendHz) return sent;
      const rounded = Math.round(Math.round(value / step) * step) || 0;
      if (isAngle) return ((rounded - min) & (ANGLE_STEPS - 1)) + min;
      return Math.max(min, Math.min(max, rounded));
    },
  };
}
