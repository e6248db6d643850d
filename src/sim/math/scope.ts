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

type Swapped = Record<string, unknown>;

const names = /* @__PURE__ */ Object.keys(math);
const ours = /* @__PURE__ */ Object.values(math);
const theirs: unknown[] = [];

let swaps = 0;

/**
 * Runs `run` with our approximations in `Math`, and puts back what was there, also after a throw.
 * Only the outermost call pays for the swap, so one around many frames makes each cheaper.
 */
export function withExactMath<T>(run: () => T): T {
  const global = Math as unknown as Swapped;
  if (!swaps++) {
    names.forEach((name, i) => {
      theirs[i] = global[name];
      global[name] = ours[i];
    });
  }
  try {
    return run();
  } finally {
    if (!--swaps) {
      names.forEach((name, i) => {
        global[name] = theirs[i];
      });
    }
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
