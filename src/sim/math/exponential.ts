// Logarithms and powers. The logarithm is carried as high + low, to about 64 bits, so that a
// result which a double can hold exactly, like pow(10, 15) or cbrt(27), comes out exact.
import {
  exponentOf,
  factorial,
  polynomial,
  productError,
  scale,
  series,
  signed,
  sumError,
} from "./exact.ts";

const { abs, round, sqrt, LN2, LOG2E, LOG10E, SQRT2 } = Math;
// The part of each constant that its double leaves out.
const LN2_LOW = 2.3190468138462996e-17;
const LOG2E_LOW = 2.0355273740931033e-17;
const LOG10E_LOW = 1.098319650216765e-17;
const TWO_THIRDS_LOW = 3.700743415417188e-17;

const EXP_TAIL = /* @__PURE__ */ series(13, (i) => 1 / factorial(i + 2));
const LOG_TAIL = /* @__PURE__ */ series(11, (i) => 2 / (2 * i + 5));

/** The second return value of the two functions below; a pair would allocate on every call. */
let low = 0;

/** ln x, leaving the remainder in `low`. Uses ln m = 2 atanh((m - 1) / (m + 1)). */
function wideLog(x: number): number {
  low = 0;
  if (!(x > 0 && x < Infinity)) return x === 0 ? -Infinity : x > 0 ? x : NaN;
  let k = x < 1e-300 ? exponentOf(scale(x, 100)) - 100 : exponentOf(x);
  if (scale(x, -k) > SQRT2) k++;
  const m = scale(x, -k);

  const s = (m - 1) / (m + 1);
  const sLow = (m - 1 - s * (m + 1) - productError(s, m + 1) - s * sumError(m, 1)) / (m + 1);
  const square = s * s;
  const cube = square * s;
  const cubeLow = productError(square, s) + productError(s, s) * s;
  const cubic = cube * (2 / 3);
  const cubicLow = productError(cube, 2 / 3) + cube * TWO_THIRDS_LOW + cubeLow * (2 / 3);

  const head = 2 * s + cubic;
  const high = k * LN2 + head;
  const rest =
    sumError(k * LN2, head) +
    sumError(2 * s, cubic) +
    (productError(k, LN2) + k * LN2_LOW) +
    (cubicLow + (2 * sLow) / (1 - square)) +
    cube * square * polynomial(LOG_TAIL, square);
  low = sumError(high, rest);
  return high + rest;
}

/** e^(x + xLow - k ln 2) - 1, with its smaller terms left in `low`. */
function reducedExp(x: number, xLow: number, k: number): number {
  const head = x - k * LN2;
  const tail = xLow - productError(k, LN2) - k * LN2_LOW;
  const r = head + tail;
  low = sumError(head, tail) * (1 + r) + r * r * polynomial(EXP_TAIL, r);
  return r;
}

/** e^(x + xLow) * 2^shift. */
function wideExp(x: number, xLow: number, shift = 0): number {
  if (abs(x) > 750) return x > 0 ? Infinity : 0;
  const k = round(x * LOG2E);
  const r = reducedExp(x, xLow, k);
  return scale(1 + r + (sumError(1, r) + low), k + shift);
}

function scaledLog(x: number, factor: number, factorLow: number): number {
  const high = wideLog(+x);
  if (!Number.isFinite(high)) return high;
  return high * factor + (productError(high, factor) + low * factor + high * factorLow);
}

export const exp = (x: number): number => wideExp(+x, 0);
export const log = (x: number): number => wideLog(+x);
export const log2 = (x: number): number => scaledLog(x, LOG2E, LOG2E_LOW);
export const log10 = (x: number): number => scaledLog(x, LOG10E, LOG10E_LOW);

export function log1p(value: number): number {
  const x = +value;
  if (abs(x) < 1e-17) return x;
  const high = wideLog(1 + x);
  return Number.isFinite(high) ? high + (low + sumError(1, x) / (1 + x)) : high;
}

export function expm1(value: number): number {
  const x = +value;
  if (x === 0) return x;
  if (!(abs(x) < 36)) return exp(x) - 1;
  const k = round(x * LOG2E);
  const r = reducedExp(x, 0, k);
  return scale(1 - scale(1, -k) + r + low, k);
}

export function pow(base: number, exponent: number): number {
  const x = +base;
  const y = +exponent;
  if (y === 0) return 1;
  if (y === 2) return x * x;
  if (x < 0 && x > -Infinity && abs(y % 1) > 0) return NaN;
  if (y === 0.5 && x > 0) return sqrt(x);
  // Up to 1e22 a power of ten is exact, so its reciprocal is the number as people write it.
  if (x === 10 && y < 0 && y > -23 && y % 1 === 0) return 1 / pow(x, -y);
  const high = wideLog(abs(x));
  // Splitting a huge y would overflow, and times ln 1 it must still give 1.
  const size = wideExp(y * high, high && productError(y, high) + y * low);
  return abs(y % 2) === 1 ? signed(size, x) : size;
}

export function cbrt(value: number): number {
  const x = +value;
  const high = wideLog(abs(x));
  if (!Number.isFinite(high)) return x;
  const third = high / 3;
  return signed(wideExp(third, (high - 3 * third - productError(3, third) + low) / 3), x);
}

export function hypot(...values: number[]): number {
  let largest = 0;
  for (const value of values) {
    if (abs(value) === Infinity) return Infinity;
    largest = Math.max(largest, abs(value));
  }
  // Scaling by a power of two is exact, and keeps the squares in range.
  const k = largest > 1e150 ? 600 : largest < 1e-150 ? -600 : 0;
  let sum = 0;
  for (const value of values) {
    const part = k ? scale(value, -k) : value;
    sum += part * part;
  }
  return k ? scale(sqrt(sum), k) : sqrt(sum);
}

/** Past this, e^-x is lost in the rounding of e^x. */
const ONE_SIDED = 20;

export function sinh(x: number): number {
  if (abs(x) > ONE_SIDED) return signed(wideExp(abs(x), 0, -1), x);
  const grown = expm1(abs(x));
  return signed((grown + grown / (grown + 1)) / 2, x);
}

export function cosh(x: number): number {
  const half = wideExp(abs(x), 0, -1);
  return half + 0.25 / half;
}

export function tanh(x: number): number {
  const grown = expm1(2 * Math.min(abs(x), ONE_SIDED));
  return signed(grown / (grown + 2), x);
}

export function asinh(x: number): number {
  const a = abs(x);
  return signed(a > 1e9 ? log(a) + LN2 : log1p(a + (a * a) / (1 + sqrt(1 + a * a))), x);
}

export function acosh(x: number): number {
  const over = x - 1;
  if (over < 0) return NaN;
  return x > 1e9 ? log(x) + LN2 : log1p(over + sqrt(2 * over + over * over));
}

export function atanh(x: number): number {
  const a = abs(x);
  return a > 1 ? NaN : signed(log1p((2 * a) / (1 - a)) / 2, x);
}
