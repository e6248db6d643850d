// The fields of documents.ts that a room computes with. A checksum shows only that a document is as
// it was sealed, and anyone can seal a saved match. Other fields pass, so a later release can add some.
import { aString, isObject } from "../base/validate.ts";
import { kindOf, type RecordingIndex } from "./documents.ts";

type Test = (value: unknown) => boolean;

const [, text] = aString;
const number: Test = Number.isFinite;
const count: Test = (value) => Number.isSafeInteger(value) && (value as number) >= 0;
const bytes: Test = (value) => value instanceof Uint8Array;

function maybe(test: Test): Test {
  return (value) => value == null || test(value);
}

function listOf(test: Test): Test {
  return (value) => Array.isArray(value) && value.every(test);
}

function having(fields: Record<string, Test>): Test {
  return (value) =>
    isObject(value) && Object.entries(fields).every(([key, test]) => test(value[key]));
}

const identity = having({ name: text, version: count });
const generation = { generation: count, atMs: number, bytes, stillFrames: maybe(count) };
const progress = listOf(
  having({ settledSeq: count, dropped: listOf(count), rejected: listOf(isObject) }),
);
const kick = having({ order: count, secret: text, reason: text });

const indexFields = having({
  id: number,
  swept: count,
  end: count,
  groups: listOf(having({ row: count, frame: count, bytes: count })),
});

/** A replay's export asks for every row up to `end`, and no row is empty. */
function recording(value: unknown): boolean {
  if (!indexFields(value)) return false;
  const { end, groups } = value as RecordingIndex;
  return end - (groups[0]?.row ?? end) <= groups.reduce((sum, group) => sum + group.bytes, 0);
}

const segment = having({ bytes, label: having({ identity, epoch: count, frame: count }) });
const frames = having({ bytes, epoch: count, after: count });

const SHAPES = new Map<string, Test>(
  Object.entries({
    origin: having({ name: text, seed: text, payload: text }),
    meta: having({
      revision: count,
      epoch: count,
      nextId: count,
      seats: listOf(
        having({
          id: count,
          slot: count,
          json: text,
          party: maybe(count),
          secret: text,
          requests: maybe(
            having({ page: text, receipts: listOf(having({ id: count, frame: count })) }),
          ),
          awaySinceMs: maybe(number),
        }),
      ),
      end: maybe(having({ frame: count, result: text, atMs: number })),
      kickedBots: maybe(listOf(count)),
      sleptMs: maybe(count),
      sleep: maybe(
        having({
          frame: count,
          sinceMs: number,
          unattendedFrames: count,
          seats: progress,
        }),
      ),
      handover: maybe(having({ epoch: count, frame: count, seats: progress })),
      holds: maybe(listOf(having({ seats: listOf(isObject), untilMs: number }))),
      users: maybe(listOf(text)),
      noShows: maybe(listOf(text)),
      rematchAskers: maybe(listOf(having({ key: text }))),
      inheritedBans: maybe(count),
    }),
    snapshot: having({
      ...generation,
      identity,
      recording: maybe(recording),
      listing: maybe(text),
    }),
    log: having({
      ...generation,
      after: count,
      state: maybe(having({ bytes, listing: maybe(text) })),
    }),
    event: having({ order: count, slot: count, frame: count, name: text, json: text }),
    player: having({ order: count, id: count, json: text }),
    ban: kick,
    kick,
    effects: having({ order: count, atMs: number, effects: listOf(having({ name: text, bytes })) }),
    tape: (value: unknown) => (isObject(value) && "label" in value ? segment : frames)(value),
  }),
);

/** Whether a document is what its name, such as `meta:0`, says. */
export const hasShape = (name: string, document: unknown): boolean =>
  (SHAPES.get(kindOf(name)) ?? isObject)(document);
