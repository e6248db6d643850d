import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { Reader, Writer } from "../../src/base/bytes.ts";
import { loadDigest } from "../../src/base/digest.ts";
import { readChanges, writeChanges } from "../../src/sim/rewind/changes.ts";
import { historySettings, PoseHistory } from "../../src/sim/rewind/history.ts";
import { writePlain } from "../../src/sim/state/plain/codec.ts";
import { compile } from "../../src/sim/view/spec.ts";

beforeAll(loadDigest);

function bytesOf(write) {
  const writer = new Writer();
  write(writer);
  return writer.finish();
}

const settings = historySettings(
  compile({ dots: { each: { x: "linear" }, owner: (dot) => dot.owner } }, "view", 100),
  15,
);
const stored = (history) => bytesOf((writer) => history.write(writer));

/** Of 20 frames, in which the first `moving` of 1,000 dots move. */
function historyOf(moving) {
  const dots = new Map(Array.from({ length: 1000 }, (_, id) => [id, { x: id * 7, owner: id % 9 }]));
  let history = new PoseHistory(settings);
  for (let frame = 1; frame <= 20; frame++) {
    for (let id = 0; id < moving; id++) dots.get(id).x += Math.sin(frame + id);
    history = history.withFrame(frame, { dots });
  }
  return { history, state: { dots } };
}

test("a joiner is sent what stood still once, and what moved by its moves", () => {
  const [still, few, all] = [0, 10, 1000].map((moving) => stored(historyOf(moving).history).length);
  expect(still).toBeLessThan(1000 * 20);
  expect(few - still).toBeLessThan(10 * settings.length * 16);
  expect(all - still).toBeLessThan(1000 * settings.length * 16);
});

test.each([
  [[70, 1, 60, 2, 90, 300, 16]],
  [[16]],
  // A changed page may name any owner, and the room's snapshots must still open.
  [[70, 2 ** 52 - 1, 60, 1 - 2 ** 52, 50]],
])("a joiner's history has the room's hash, bytes and pictures, with the stamp %j", (stamp) => {
  const { history, state } = historyOf(10);
  const sent = history.withStamp(7, [20]).withStamp(3, stamp);
  const got = PoseHistory.read(settings, new Reader(stored(sent)));
  expect(got.stampOf(3)).toEqual(stamp);
  expect(got.hash()).toBe(sent.hash());
  expect(got.seenBy(3, 21, state)).toEqual(sent.seenBy(3, 21, state));
  expect(stored(got.withFrame(21, state))).toEqual(stored(sent.withFrame(21, state)));
});

const primitive = fc.oneof(
  fc.integer({ min: -2, max: 2 }),
  fc.integer(),
  fc.double(),
  fc.constantFrom(undefined, null, true, "a", "\ud800", 5n, -0, 0.5, Infinity, NaN),
);
const name = fc.constantFrom(..."abcdefghijk", "0", "constructor");
const fieldsOf = (value) => fc.array(fc.tuple(name, value)).map(Object.fromEntries);
const mapOf = (value) =>
  fc
    .array(fc.tuple(fc.constantFrom(1, 2, 3, 4, 0.5, "a", NaN), value), { maxLength: 6 })
    .map((entries) => new Map(entries));
const leaf = fc.oneof(primitive, fc.array(name, { maxLength: 2 }));
const entity = fc.oneof(fc.constant({ a: 1 }), primitive, fieldsOf(leaf));
const pose = fc.oneof(mapOf(entity), mapOf(mapOf(entity)), fieldsOf(mapOf(entity)), entity);

test("any poses come back the same, in the same order", () => {
  // The plain codec tells all values and orders apart. It also tells what is shared, so nothing may be.
  const unshared = (value) => {
    if (Array.isArray(value)) return value.map(unshared);
    if (value instanceof Map) return new Map([...value].map(unshared));
    return Object(value) === value ? Object.fromEntries(unshared(Object.entries(value))) : value;
  };
  const whole = (poses) => bytesOf((writer) => writePlain(writer, unshared(poses)));
  fc.assert(
    fc.property(fc.array(pose, { maxLength: 6 }), (poses) => {
      const reader = new Reader(bytesOf((writer) => writeChanges(writer, poses)));
      expect(whole(readChanges(reader))).toEqual(whole(poses));
      expect(reader.left).toBe(0);
    }),
    { numRuns: 250, seed: 1 },
  );
});

test("a history with any one byte changed opens, or is named as malformed", () => {
  const dots = new Map([[1, { x: 0.5 }]]);
  const history = new PoseHistory(settings)
    .withFrame(1, { dots })
    .withFrame(2, { dots: new Map([[2, { x: 1, name: "b" }], ...dots]) })
    .withStamp(1, [70, 2, 60]);
  const bytes = stored(history);
  const codes = new Set();
  for (let at = 0; at < bytes.length; at++) {
    for (const value of [0, 1, 3, 5, 127, 255]) {
      try {
        PoseHistory.read(settings, new Reader(bytes.with(at, value)));
      } catch (thrown) {
        codes.add(thrown.code ?? thrown);
      }
    }
  }
  expect([...codes]).toEqual(["bad_message"]);
});
