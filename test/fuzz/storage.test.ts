import { readFileSync } from "node:fs";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { concat, Reader, Writer } from "../../src/base/bytes.ts";
import { digest } from "../../src/base/digest.ts";
import { localRoom } from "../../src/local/index.ts";
import { decodeSavedMatch, encodeSavedMatch } from "../../src/local/saved-match.ts";
import { openDocument, sealDocument } from "../../src/storage/rows.ts";
import { FEATURE_GAMES } from "../kept/features.ts";
import { damaged, fuzz, misshapen } from "../support/mutation.ts";
import { GAMES } from "./games.ts";

const game = GAMES["lag compensation"];
const codes = ["bad_option", "room_corrupt", "room_incompatible", "replay_unavailable"];

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance", "Date"], now: 1e12 });
  // Seat keys are in the rows, and the same seed must give the same bytes.
  let draws = 0;
  vi.spyOn(crypto, "getRandomValues").mockImplementation((array) => array.fill(++draws));
  vi.spyOn(Math, "random").mockReturnValue(0.5);
  vi.spyOn(console, "error").mockImplementation(() => {});
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

/** A match with two snapshots, frames after them, an event, a seat and a former player. */
async function savedMatch() {
  const room = await localRoom(game, { seed: 1, payload: { map: "é" }, data: { name: "Ada" } });
  (await room.addPlayer()).leave();
  room.setInput({ x: 1, tap: true });
  room.sendEvent({ name: "gift", data: 5, key: "first" });
  vi.advanceTimersByTime(100);
  await room.save();
  room.send("say", 7);
  vi.advanceTimersByTime(100);
  const saved = await room.save();
  room.leave();
  return saved;
}

/** Opens the match in a real room, plays on, and reads its recording. */
async function resume(saved, rules = game) {
  const room = await localRoom(rules, { saved });
  try {
    vi.advanceTimersByTime(40);
    return [room.confirmed.state, await room.replay()];
  } finally {
    room.leave();
  }
}

/** A document that is damaged in its MessagePack, its shape or its bytes, with a checksum that holds. */
function resealed(sealed) {
  const reader = new Reader(sealed);
  const [, format, body] = [reader.u32(), reader.uint(), reader.blob()];
  const withBody = (bytes) => {
    const rest = new Writer().uint(format).blob(bytes).finish();
    return concat([new Writer().u32(digest(rest) >>> 0).finish(), rest]);
  };
  const document = openDocument([sealed]);
  const inner = Object.keys(document)
    .filter((key) => document[key] instanceof Uint8Array)
    .map((key) => damaged(fc.constant(document[key])).map((it) => ({ ...document, [key]: it })));
  return fc.oneof(
    damaged(fc.constant(body)).map(withBody),
    fc
      .oneof(misshapen(fc.constant(document)), ...inner)
      .map((it) => concat(sealDocument(it, format))),
  );
}

test("a damaged row is never taken for a sound one", () => {
  const document = { seats: [{ id: 1 }], bytes: new Uint8Array(9) };
  const property = fc.property(damaged(fc.constant(sealDocument(document)[0])), (row) => {
    expect([undefined, document]).toContainEqual(openDocument([row]));
  });
  fc.assert(property, { numRuns: 500 });
});

test.each([{ keys: null }, { keys: [7] }, { wallMs: "now" }, { rows: Uint8Array.of(9) }])(
  "a saved match with %o is named as damaged",
  async (change) => {
    const saved = concat(sealDocument({ ...openDocument([await savedMatch()]), ...change }));
    await expect(localRoom(game, { saved })).rejects.toMatchObject({
      code: "bad_option",
      message: expect.stringContaining("is damaged"),
    });
  },
);

test("a room with a row that is damaged behind its checksum opens, or is refused", async () => {
  const match = decodeSavedMatch(await savedMatch());
  const kinds = new Set([...match.rows.keys()].map((key) => key.split(":")[0]));
  expect([...kinds]).toEqual(expect.arrayContaining(["meta", "snapshot", "log", "event", "tape"]));
  const variants = [...match.rows].map(([key, row]) =>
    resealed(row).map((bytes) =>
      encodeSavedMatch({ ...match, rows: new Map(match.rows).set(key, bytes) }),
    ),
  );
  await fuzz(fc.oneof(...variants), resume, { codes, runs: 200 });
});

test("a saved match that is damaged, also behind its checksum, opens or is refused", async () => {
  const saved = await savedMatch();
  await fuzz(fc.oneof(damaged(fc.constant(saved)), resealed(saved)), resume, { codes, runs: 150 });
});

test("so does a room of format 1, whose rows are migrated", async () => {
  const saved = readFileSync("test/kept/releases/0.2.0/features/inputs/local.match");
  const match = decodeSavedMatch(new Uint8Array(saved));
  const variants = [...match.rows].map(([key, row]) =>
    resealed(row).map((bytes) =>
      encodeSavedMatch({ ...match, rows: new Map(match.rows).set(key, bytes) }),
    ),
  );
  const open = (bytes) => resume(bytes, FEATURE_GAMES.inputs);
  await fuzz(fc.oneof(...variants), open, { codes, runs: 80 });
});
