import {
  acosh,
  asinh,
  atanh,
  cbrt,
  cosh,
  exp,
  expm1,
  hypot,
  log,
  log1p,
  log2,
  log10,
  pow,
  sinh,
  tanh,
} from "./exponential.ts";
import { acos, asin, atan, atan2, cos, sin, tan } from "./trigonometry.ts";

/**
 * Every `Math` function that engines approximate, in versions that agree on all of them. Game code
 * gets these as `Math.sin` and so on; import them for work that runs while a module loads.
 *
 * @example
 * const SINES = Array.from({ length: 360 }, (_, degree) => math.sin((degree * Math.PI) / 180));
 */
export const math = /* @__PURE__ */ Object.freeze({
  acosh,
  asinh,
  atanh,
  cbrt,
  cosh,
  exp,
  expm1,
  hypot,
  log,
  log10,
  log1p,
  log2,
  pow,
  sinh,
  tanh,
  acos,
  asin,
  atan,
  atan2,
  cos,
  sin,
  tan,
});

type Swapped = Record<keyof typeof math, unknown>;

/** By name, since a loop over the names takes several times as long, on every frame. */
function assign(to: Swapped, from: Swapped): void {
  to.acosh = from.acosh;
  to.asinh = from.asinh;
  to.atanh = from.atanh;
  to.cbrt = from.cbrt;
  to.cosh = from.cosh;
  to.exp = from.exp;
  to.expm1 = from.expm1;
  to.hypot = from.hypot;
  to.log = from.log;
  to.log10 = from.log10;
  to.log1p = from.log1p;
  to.log2 = from.log2;
  to.pow = from.pow;
  to.sinh = from.sinh;
  to.tanh = from.tanh;
  to.acos = from.acos;
  to.asin = from.asin;
  to.atan = from.atan;
  to.atan2 = from.atan2;
  to.cos = from.cos;
  to.sin = from.sin;
  to.tan = from.tan;
}

const theirs = {} as Swapped;
let swaps = 0;

/**
 * Runs `run` with our approximations in `Math`, and puts back what was there, also after a throw.
 * Only the outermost call pays for the swap, so one around many frames makes each cheaper.
 */
export function withExactMath<T>(run: () => T): T {
  if (!swaps++) {
    assign(theirs, Math);
    assign(Math, math);
  }
  try {
    return run();
  } finally {
    if (!--swaps) assign(Math, theirs);
  }
}

/** `rollroom` is `Math` itself while game code runs. Forwarders ask it, also those that a build wrote. */
export type MarkedMath = Math & { rollroom?: Math | undefined };

/** Runs game code, which gets its own `Math.random` too. */
export function withGameMath<T>(random: () => number, run: () => T): T {
  const global: MarkedMath = Math;
  const { random: outerRandom, rollroom } = global;
  global.rollroom = Math;
  global.random = random;
  try {
    return withExactMath(run);
  } finally {
    global.random = outerRandom;
    global.rollroom = rollroom;
  }
}
