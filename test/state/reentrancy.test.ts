import { expect, test } from "vitest";
import { custom, plain } from "../../src/sim/index.ts";
import { failure, viaBytes } from "./support.ts";

class Box {
  data = null;
}
const inner = plain({});
const holding = (hash) =>
  plain({ parts: { box: custom({ type: Box, create: () => new Box(), serialize() {}, hash }) } });

test("a part may hash its contents with a plain store", () => {
  const shared = { cells: new Uint8Array(4), row: Array.from({ length: 3000 }, (_, i) => i) };
  const box = Object.assign(new Box(), { data: { shared } });
  const state = { before: 1, shared, deep: [{ box }], again: shared, after: 2 };
  state.deep.push(state);
  const known = inner.hash(box.data);
  const nested = holding((it) => inner.hash(it.data));
  expect(nested.hash(state)).toBe(holding(() => known).hash(state));
  expect(nested.hash({ ...state, before: 0 })).not.toBe(nested.hash({ ...state }));
});

test("a part that catches a failed hash of its own leaves the outer hash whole", () => {
  const state = { before: [1, 2], box: new Box() };
  const catching = holding(() => failure(() => inner.hash({ at: [3, new Date()] })) && 7);
  expect(catching.hash(state)).toBe(holding(() => 7).hash(state));
});

test("serialize may call its own store", () => {
  const store = custom({
    create: () => ({ a: 0, b: 0 }),
    serialize(stream, it) {
      it.a = stream.u8(it.a);
      if (it.a) store.copy({ a: 0, b: 99 });
      it.b = stream.u8(it.b);
    },
  });
  const state = { a: 1, b: 2 };
  expect([store.copy(state), viaBytes(store, state)]).toEqual([state, state]);
  expect(store.hash(state)).not.toBe(store.hash({ a: 2, b: 2 }));
});
