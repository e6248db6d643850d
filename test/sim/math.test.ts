import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { math } from "../../src/sim/index.ts";
import { Generator } from "../../src/sim/math/random.ts";
import { withGameMath } from "../../src/sim/math/scope.ts";

const bits = new BigInt64Array(1);
const float = new Float64Array(bits.buffer);
function rank(x) {
  float[0] = Math.abs(x);
  return x < 0 ? -bits[0] : bits[0];
}
const ulps = (a, b) => (Object.is(a, b) ? 0 : Math.abs(Number(rank(a) - rank(b))));

const random = new Generator();
const within = (min, max) => () => min + (max - min) * (random.next() + random.next() / 2 ** 32);
const anySize = (min, max) => () => 10 ** within(min, max)();
const signed = (draw) => () => draw() * random.pick([-1, 1]);
const angles = [
  within(-7, 7),
  within(-1e4, 1e4),
  signed(anySize(-20, 13)),
  () => (random.int(-999, 999) * Math.PI) / 2,
];
const unit = [within(-1, 1), signed(anySize(-20, 0)), signed(() => 1 - anySize(-15, 0)())];
const positive = [within(0, 3), anySize(-320, 308), () => 1 + signed(anySize(-15, -1))()];
const exponents = [within(-2, 2), within(-45, 45), within(-700, 700), signed(anySize(-20, 0))];
const reals = [within(-5, 5), signed(anySize(-300, 300)), signed(anySize(-3, 12))];

const RANGES = {
  ...{ sin: angles, cos: angles, tan: angles, asin: unit, acos: unit, atanh: unit },
  ...{ log: positive, log2: positive, log10: positive, log1p: [...unit, ...positive] },
  ...{ exp: exponents, expm1: exponents, sinh: exponents, cosh: exponents, tanh: exponents },
  ...{ atan: reals, asinh: reals, cbrt: reals, acosh: positive.map((draw) => () => 1 + draw()) },
  atan2: reals.map((draw) => [draw, draw]),
  hypot: [...reals.map((draw) => [draw, draw]), [reals[0], reals[0], reals[0]]],
  pow: [
    [within(0, 10), within(-30, 30)],
    [within(0.5, 2), within(-1000, 1000)],
    [anySize(-100, 100), within(-3, 3)],
    [within(-20, 20), () => random.int(-20, 20)],
  ],
};

test("every function that engines approximate has a version here", () => {
  const exact =
    "abs ceil clz32 f16round floor fround imul max min random round sign sqrt sumPrecise trunc";
  const native = Object.getOwnPropertyNames(Math).filter(
    (name) => typeof Math[name] === "function",
  );
  const approximated = native.filter((name) => !exact.split(" ").includes(name)).sort();
  expect(Object.keys(math).sort()).toEqual(approximated);
  expect(Object.keys(RANGES).sort()).toEqual(approximated);
});

describe.each(Object.keys(RANGES))("%s", (name) => {
  test("is within 4 ULP of the native one", () => {
    let worst = { error: 0 };
    for (const range of RANGES[name]) {
      for (let i = 0; i < 10_000; i++) {
        const args = [range].flat().map((draw) => draw());
        const error = ulps(math[name](...args), Math[name](...args));
        if (error > worst.error) worst = { error, args };
      }
    }
    expect(worst.error, `${worst.args}`).toBeLessThanOrEqual(4);
  });

  test("has the standard's special cases", () => {
    const sizes = [0, 5e-324, 0.5, 1, 2, 3, 710, 2 ** 53, 1e308, Infinity];
    const values = [NaN, undefined, ...sizes, ...sizes.map((size) => -size)];
    for (const a of values) {
      for (const b of Math[name].length === 2 ? values : [undefined]) {
        const [ours, native] = [math[name](a, b), Math[name](a, b)];
        const special = !Number.isFinite(native) || native === 0;
        const hugeAngle = RANGES[name] === angles && Math.abs(a) > 1e14;
        if (special) expect(ours, `${a}, ${b}`).toBe(native);
        else if (hugeAngle) expect(Number.isFinite(ours)).toBe(true);
        else expect(ulps(ours, native), `${a}, ${b}`).toBeLessThanOrEqual(4);
      }
    }
  });
});

test("results that people expect to be exact are", () => {
  const { PI, E } = Math;
  expect([math.pow(2, 10), math.hypot(3, 4), math.hypot(), math.hypot(2, 3, 6)]).toEqual([
    1024, 5, 0, 7,
  ]);
  expect([math.exp(0), math.log(E), math.exp(1), math.pow(16, 0.25), math.pow(2, -1074)]).toEqual([
    1,
    1,
    E,
    2,
    5e-324,
  ]);
  expect([math.sin(PI / 2), math.cos(PI), math.cos(0), math.cosh(0)]).toEqual([1, -1, 1, 1]);
  expect([math.atan2(1, 1), math.atan2(1, 0), math.acos(-1), math.asin(1)]).toEqual([
    PI / 4,
    PI / 2,
    PI,
    PI / 2,
  ]);
  for (let n = -22; n <= 22; n++) {
    expect(math.log10(Number(`1e${n}`))).toBe(n);
    expect(math.pow(10, n)).toBe(Number(`1e${n}`));
  }
  for (let n = 0; n <= 1023; n++) expect(math.log2(Number(1n << BigInt(n)))).toBe(n);
  for (let base = -200; base <= 200; base++) {
    expect(math.cbrt(base * base * base)).toBe(base);
    for (let n = 0, power = 1; Math.abs(power) < 2 ** 53 && n < 60; n++, power *= base) {
      expect(math.pow(base, n)).toBe(power);
    }
  }
});

test("a sine stays within 1 for any angle", () => {
  const finite = fc.double({ noNaN: true, noDefaultInfinity: true });
  fc.assert(
    fc.property(finite, (x) => Math.abs(math.sin(x)) <= 1 && Math.abs(math.cos(x)) <= 1),
    { seed: 1, numRuns: 5000 },
  );
});

test("Math is ours only while game code runs, also when that throws", () => {
  const { sin, random: nativeRandom } = Math;
  const inside = withGameMath(
    () => 0.25,
    () => [
      withGameMath(
        () => 0.5,
        () => Math.random(),
      ),
      Math.random(),
      Math.sin,
    ],
  );
  expect(inside).toEqual([0.5, 0.25, math.sin]);
  expect(() => withGameMath(Math.random, () => JSON.parse("{"))).toThrow();
  expect([Math.sin, Math.random]).toEqual([sin, nativeRandom]);
});

test("each of our functions is swapped in, and the engine's own is put back", () => {
  const functions = () => Object.fromEntries(Object.keys(math).map((name) => [name, Math[name]]));
  const before = functions();
  expect(withGameMath(Math.random, functions)).toEqual(math);
  expect(functions()).toEqual(before);
});
