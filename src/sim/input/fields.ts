import { fail } from "../../base/error.ts";
import { anInteger, check } from "../../base/validate.ts";

export type InputKind = "button" | "axis" | "int" | "angle" | "press" | "delta";

/** One field of a game's input. It travels as a whole number of `resolution`s, `min` to `max`. */
export interface InputField<Kind extends InputKind = InputKind> {
  readonly kind: Kind;
  readonly min: number;
  readonly max: number;
  /** The quantised value before a player's first input, and while the player is away. */
  readonly neutral: number;
  readonly resolution: number;
  /** @internal What to send in place of `value`, this long after `sent` was sent. */
  readonly throttle?: (value: number, sent: number, ageSeconds: number) => number;
}

export type InputSchema = Readonly<Record<string, InputField>>;

/** What `step` sees for a schema. */
export type InputValues<Schema extends InputSchema> = {
  readonly [Name in keyof Schema]: Schema[Name]["kind"] extends "button" | "press"
    ? boolean
    : number;
};

export const ANGLE_STEPS = 16384;
const MAX_STEPS = 0x7fff_ffff;

const field = <Kind extends InputKind>(
  kind: Kind,
  min: number,
  max: number,
  resolution = 1,
  neutral = 0,
): InputField<Kind> => ({ kind, min, max, neutral, resolution });

/**
 * The kinds of input. A field's kind decides what happens on a frame for which the room has heard
 * nothing: held fields repeat, while presses and deltas go back to zero.
 *
 * @example
 * input: { move: input.axis(), aim: input.angle(), fire: input.button(), dash: input.press() }
 */
export const input = {
  /** Held: true or false. A tap shorter than a frame still lasts one. */
  button: (): InputField<"button"> => field("button", 0, 1),
  /** Held: from -1 to 1, in steps of 1/128. */
  axis: (): InputField<"axis"> => field("axis", -128, 128, 1 / 128),
  /** Held: a whole number. It starts at `initial`, by default the value nearest 0. */
  int: (min: number, max: number, initial = Math.min(Math.max(0, min), max)): InputField<"int"> =>
    field("int", min, max, 1, initial),
  /** Absolute: radians above -pi and up to pi, in 16,384 steps. Kept while the player is away. */
  angle: (): InputField<"angle"> =>
    field("angle", 1 - ANGLE_STEPS / 2, ANGLE_STEPS / 2, (2 * Math.PI) / ANGLE_STEPS),
  /** True for exactly one frame each time it is set. */
  press: (): InputField<"press"> => field("press", 0, 1),
  /** Summed until the next frame, then 0. What exceeds `min` or `max` moves to later frames. */
  delta: (min: number, max: number, resolution = 1 / 256): InputField<"delta"> =>
    field("delta", Math.ceil(min / resolution), Math.floor(max / resolution), resolution),
};

/** The builders check nothing, so that the error can name the field. */
export function checkInputField(name: string, value: unknown): void {
  const {
    kind = "",
    min = 0,
    max = 0,
    neutral,
    resolution = 0,
  } = Object(value) as Partial<InputField>;
  const what = `game.input.${name}`;
  // Assigning to it sets an object's prototype, in our code and in the game's.
  if (name === "__proto__") fail("bad_game", `${what} needs another name.`);
  if (!Object.hasOwn(input, kind)) fail("bad_game", `${what} must be a call such as input.axis().`);
  if (!(resolution > 0 && min < max)) {
    fail("bad_game", `${what} needs min below max, and a resolution above 0 that fits between.`);
  }
  check("bad_game", `${what}'s min`, min, anInteger(-MAX_STEPS, kind === "delta" ? 0 : MAX_STEPS));
  check("bad_game", `${what}'s max`, max, anInteger(kind === "delta" ? 0 : min, MAX_STEPS));
  check("bad_game", `${what}'s initial value`, neutral, anInteger(min, max));
}
