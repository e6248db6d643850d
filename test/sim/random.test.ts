import { expect, test } from "vitest";
import { checkpointOf, Generator } from "../../src/sim/math/random.ts";

test("the generator gives the published outputs of xoshiro128**", () => {
  // From the tests of rust-random/rngs (MIT or Apache-2.0), for the state 1, 2, 3, 4.
  const published = [
    11520, 0, 5927040, 70819200, 2031721883, 1637235492, 1287239034, 3734860849, 3729100597,
    4258142804,
  ];
  const generator = new Generator().restore([1, 2, 3, 4]);
  expect(published.map(() => generator.word())).toEqual(published);
});

test("a checkpoint follows every draw, and going back to it draws the same again", () => {
  const generator = new Generator().restore(checkpointOf(1));
  const start = generator.checkpoint;
  const first = generator.next();
  const later = generator.checkpoint;
  const second = generator.next();
  expect(later).not.toEqual(start);
  expect(generator.restore(later).next()).toBe(second);
  expect(generator.restore(start).restore(start).next()).toBe(first);
});

test("neighbouring seeds start far apart, and a number is the same seed as its digits", () => {
  const firsts = Array.from({ length: 2000 }, (_, seed) =>
    new Generator().restore(checkpointOf(seed)).next(),
  );
  expect(new Set(firsts).size).toBe(2000);
  expect(firsts.filter((value) => value < 0.5).length / 2000).toBeCloseTo(0.5, 1);
  expect(checkpointOf(7)).toEqual(checkpointOf("7"));
});

test("int includes both ends, and shuffle gives every order about equally often", () => {
  const { int, shuffle, pick } = new Generator().restore(checkpointOf(1));
  expect(new Set(Array.from({ length: 200 }, () => int(-1, 2)))).toEqual(new Set([-1, 0, 1, 2]));
  const orders = new Map();
  for (let i = 0; i < 6000; i++) {
    const order = shuffle([1, 2, 3]).join();
    orders.set(order, (orders.get(order) ?? 0) + 1);
  }
  expect([...orders.values()].map((count) => Math.round(count / 250))).toEqual([4, 4, 4, 4, 4, 4]);
  expect(() => int(2, 1)).toThrow(/integers in order/);
  expect(() => int(0, 0.5)).toThrow(/integers in order/);
  expect(() => pick([])).toThrow(/at least one/);
});
