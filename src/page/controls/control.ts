import type { Rule } from "../../base/validate.ts";
import type { Devices } from "./devices.ts";

/** A value, and the devices' stamp from when the player last chose it. The newest one wins. */
export interface Stamped {
  readonly value: number;
  readonly stamp: number;
}

/** What reading each kind of control gives. */
export interface Readings {
  /** How many of its keys, buttons or fingers are down. */
  switch: number;
  axis: number;
  angle: Stamped | undefined;
  choice: Stamped | undefined;
  /** The distance since the last reading. */
  motion: number;
}

export type ControlKind = "switch" | "axis" | "angle" | "choice" | "motion";

/** Something a player can work. It does nothing until it is given to `bindControls`. */
export interface Control<Kind extends ControlKind = ControlKind> {
  readonly kind: Kind;
  /** @internal The numbers that a choice can give. */
  readonly values?: readonly number[];
  /** @internal Starts listening, and returns the function that reads it. */
  attach(devices: Devices): () => Readings[Kind];
}

/** A thumbstick, on a gamepad or on a screen. Right and down are positive. */
export interface Stick {
  readonly x: Control<"axis">;
  readonly y: Control<"axis">;
  /** Where it points, or last pointed. */
  readonly angle: Control<"angle">;
  /** On while it is outside its dead zone. */
  readonly pushed: Control<"switch">;
}

export const control = <Kind extends ControlKind>(
  kind: Kind,
  attach: (devices: Devices) => () => Readings[Kind],
): Control<Kind> => ({ kind, attach });

const EXAMPLES: Record<ControlKind, string> = {
  switch: 'a switch, such as key("space")',
  axis: 'an axis, such as axis(key("a"), key("d")) or a stick\'s x',
  angle: "an angle, such as pointer(canvas).angle() or a stick's angle",
  choice: 'a choice, such as choice({ 0: key("1"), 1: key("2") })',
  motion: 'a motion, such as pointer(canvas).motion("x")',
};

export const aControl = (kind: ControlKind): Rule => [
  EXAMPLES[kind],
  (value) => Object(value).kind === kind && typeof Object(value).attach === "function",
];

export const anElement: Rule = [
  "an element of the page",
  (value) => typeof Object(value).getBoundingClientRect === "function",
];
