// The tools under every function in this folder. They use only + - * / and bit patterns, which
// IEEE 754 fixes exactly, so every engine computes the same result.

const view = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** 2^k, for k from -1022 to 1023. */
function powerOfTwo(k: number): number {
  view.setUint32(0, (k + 1023) << 20);
  view.setUint32(4, 0);
  return view.getFloat64(0);
}

/** The k with 2^k <= x < 2^(k+1), for positive x; -1023 for subnormals. */
export function exponentOf(x: number): number {
  view.setFloat64(0, x);
  return (view.getUint32(0) >>> 20) - 1023;
}

/** x * 2^k in two halves, since 2^k alone may overflow where the product does not. */
export const scale = (x: number, k: number): number =>
  x * powerOfTwo(k >> 1) * powerOfTwo(k - (k >> 1));

/** What rounding took from `a + b` (Knuth). */
export function sumError(a: number, b: number): number {
  const sum = a + b;
  const bPart = sum - a;
  return a - (sum - bPart) + (b - bPart);
}

function upperHalf(x: number): number {
  const spread = x * 134217729;
  return spread - (spread - x);
}

/** What rounding took from `a * b` (Dekker). */
export function productError(a: number, b: number): number {
  const aHigh = upperHalf(a);
  const bHigh = upperHalf(b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/** `count` coefficients of a series. Deriving them takes fewer bytes than listing them. */
export const series = (count: number, term: (index: number) => number): Float64Array =>
  Float64Array.from({ length: count }, (_, index) => term(index));

export const factorial = (n: number): number => (n ? n * factorial(n - 1) : 1);

export function polynomial(coefficients: Float64Array, x: number): number {
  let sum = 0;
  for (let i = coefficients.length - 1; i >= 0; i--) sum = sum * x + (coefficients[i] as number);
  return sum;
}

/** `magnitude` with the sign of `x`, also when `x` is a zero. */
export const signed = (magnitude: number, x: number): number =>
  x < 0 || 1 / x < 0 ? -magnitude : magnitude;
