import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Reader, Writer } from "../../src/base/bytes.ts";
import { capture } from "../../src/modes/state/wire/capture.ts";
import { readDelta } from "../../src/modes/state/wire/delta.ts";
import { Rounding } from "../../src/modes/state/wire/precision.ts";
import { adapterFor } from "../../src/modes/state/wire/store-adapter.ts";
import { build } from "../../src/modes/state/wire/tree.ts";
import * as updates from "../../src/modes/state/wire/update.ts";
import { writeDelta } from "../../src/modes/state/wire/write-delta.ts";
import { decodeSnapshot, encodeSnapshot } from "../../src/protocol/snapshot.ts";
import { ARRAY, MAP, OBJECT, TYPED_ARRAY } from "../../src/sim/state/plain/kinds.ts";
import { plainStore, wholeStore } from "../../src/sim/state/plain/plain.ts";
import { damaged, edited, edits, fuzz } from "../support/mutation.ts";
import { GAMES, played, snapshotAfter } from "./games.ts";

/** A slab has its whole capacity, whatever its bytes hold. */
const allowance = 5000;

describe.each(Object.entries(GAMES))("with %s", (_, game) => {
  test("a damaged snapshot is refused, or gives a match that can be saved again", () => {
    const sound = fc.constantFrom(snapshotAfter(game, 1), snapshotAfter(game, 5));
    const parse = (bytes) => {
      const moment = decodeSnapshot(game, bytes);
      return [moment.state, encodeSnapshot(game, moment)];
    };
    return fuzz(damaged(sound), parse, { allowance, codes: ["bad_message", "bad_data"] });
  });

  test("a damaged delta is refused, or gives a state", () => {
    const [store, rounding] = [wholeStore(game.store), Rounding.of(0.1)];
    let [sent, received] = [];
    const deltas = [1, 2, 7].map((frames) => {
      const [{ state }, writer, base] = [played(game, frames), new Writer(), received];
      const tree = capture(state, sent, adapterFor(store, state), rounding);
      writeDelta(writer, sent, tree, rounding);
      [sent, received] = [tree, readDelta(new Reader(writer.finish()), base, rounding)];
      return { base, bytes: writer.finish() };
    });
    const parse = ([which, changes]) => {
      const { base, bytes } = deltas[which];
      const tree = readDelta(new Reader(edited(bytes, changes)), base, rounding);
      return [build(tree, adapterFor(store))];
    };
    return fuzz(fc.tuple(fc.nat(2), edits), parse, { allowance });
  });
});

test("a damaged value with cycles, holes and shared parts is refused, or read", () => {
  const shared = { a: 1.5 };
  const value = [shared, shared, Array(2), new Map([[shared, -(2n ** 70n)]]), "\ud800"];
  value.push(value);
  const writer = new Writer();
  plainStore.write(writer, value);
  return fuzz(damaged(fc.constant(writer.finish())), (it) => [plainStore.read(new Reader(it))]);
});

describe("state mode's", () => {
  const data = new Writer();
  plainStore.write(data, { at: [1, 2], by: "é" });
  const effects = [{ frame: 4, index: 0, data: data.finish() }];
  const update = {
    horizon: 3,
    result: '"won"',
    own: { connected: true, seq: 1, values: [1, -200] },
    deltas: [4, 5].map((frame) => ({ frame, effects, delta: new Uint8Array(3) })),
  };

  test("damaged update is refused, or read", () =>
    fuzz(damaged(fc.constant(updates.writeUpdate(new Writer(), 5, update).finish())), (bytes) =>
      updates.decodeUpdate(5, bytes, plainStore),
    ));

  test("damaged snapshot is refused, or read", () => {
    const player = { id: 1, slot: 0, json: "{}" };
    const sound = updates.encodeStateSnapshot({ frame: 5, player, update });
    return fuzz(damaged(fc.constant(sound)), (it) => updates.decodeStateSnapshot(it, plainStore));
  });
});

const branch = (kind, items, keys) => ({ kind, keys, items });
const whole = (data) => branch("", [data]);

test.each([
  ["a bad slab", "slab", whole(1)],
  ["a table that is not one", "slab", whole(branch(ARRAY, [1]))],
  ["a bad handle", "slab", whole(branch(ARRAY, [branch(MAP, [null], [1n])]))],
  ["a bad row", "slab", whole(branch(ARRAY, [branch(MAP, [null], [1])]))],
  ["a bad part", "custom", whole(null)],
  ["an instance without fields", "classes and parts", branch("Flag", [null])],
  ["a bad typed array", "plain", branch(TYPED_ARRAY, [1n])],
  ["a bad key", "plain", branch(OBJECT, [1], [branch(ARRAY, [])])],
])("a delta that leads to %s is named as malformed", (why, name, tree) => {
  const adapter = adapterFor(wholeStore(GAMES[name].store));
  expect(() => build(tree, adapter)).toThrow(`Malformed data: ${why}.`);
});
