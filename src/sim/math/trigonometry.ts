import { factorial, polynomial, productError, series, signed, sumError } from "./exact.ts";

const { abs, round, sqrt, PI } = Math;
// pi/2 as the sum of three doubles: enough to subtract many turns and keep every digit.
const QUARTER = PI / 2;
const QUARTER_LOW = 6.123233995736766e-17;
const QUARTER_LOWEST = -1.4973849048591698e-33;
/** Larger angles are first folded by the double nearest 2 pi: the same everywhere, but inexact. */
const MAX_EXACT_ANGLE = 1e14;

const SIN_TAIL = /* @__PURE__ */ series(8, (i) => 1 / factorial(2 * i + 3));
const COS_TAIL = /* @__PURE__ */ series(8, (i) => 1 / factorial(2 * i + 4));
const ATAN_TAIL = /* @__PURE__ */ series(24, (i) => 1 / (2 * i + 3));

/** sin(angle + quarters * pi/2). */
function wave(angle: number, quarters: number): number {
  const x = abs(angle) > MAX_EXACT_ANGLE ? angle % (2 * PI) : angle;
  const n = round(x / QUARTER);
  const head = x - n * QUARTER - productError(n, QUARTER);
  const tail = -n * QUARTER_LOW;
  const r = head + tail;
  const rLow = sumError(head, tail) - productError(n, QUARTER_LOW) - n * QUARTER_LOWEST;

  const quadrant = (n + quarters) & 3;
  const z = r * r;
  const value =
    quadrant & 1
      ? 1 - z / 2 + (sumError(1, -z / 2) + z * z * polynomial(COS_TAIL, -z) - r * rLow)
      : r + (rLow * (1 - z / 2) - r * z * polynomial(SIN_TAIL, -z));
  return quadrant & 2 ? -value : value;
}

export const sin = (x: number): number => (+x === 0 ? +x : wave(+x, 0));
export const cos = (x: number): number => wave(+x, 1);
export const tan = (x: number): number => sin(x) / cos(x);

export function atan2(y: number, x: number): number {
  const rise = abs(y);
  const run = abs(x);
  const steep = rise > run;
  // Equal sides are 0/0 or Infinity/Infinity at worst, and the standard gives both an angle.
  let t = rise === run ? Math.sign(rise) : steep ? run / rise : rise / run;

  // The result is eighths * pi/4 + direction * atan(t), with |t| small enough for the series.
  let eighths = 0;
  let direction = 1;
  if (t > 0.5) {
    t = (t - 1) / (t + 1);
    eighths = 1;
  }
  if (steep) {
    eighths = 2 - eighths;
    direction = -1;
  }
  if (signed(1, x) < 0) {
    eighths = 4 - eighths;
    direction = -direction;
  }
  t *= direction;
  const base = (eighths * PI) / 4;
  const tail = (eighths * QUARTER_LOW) / 2 - t * t * t * polynomial(ATAN_TAIL, -t * t);
  return signed(base + t + (sumError(base, t) + tail), y);
}

const otherSide = (x: number): number => sqrt((1 - x) * (1 - -x));

export const atan = (x: number): number => atan2(x, 1);
export const asin = (x: number): number => atan2(x, otherSide(x));
export const acos = (x: number): number => atan2(otherSide(x), x);
