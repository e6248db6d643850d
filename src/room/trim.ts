// A frame's record holds a command, an event or a player's data as JSON, which every machine parses
// for itself. So what the parser discards would reach everyone, unless the room takes it out first.
import { fromJson } from "../base/json.ts";
import type { Game } from "../sim/game-types.ts";
import { type Parser, parseValue } from "../sim/parser.ts";
import { effectDataOf } from "../sim/state/plain/plain.ts";

/** For each object or array, the keys that were read. */
type Reads = Map<object, Set<string | symbol>>;

const isContainer = (value: unknown): value is Record<string | symbol, unknown> =>
  typeof value === "object" && value !== null;

function noteReads(value: unknown, reads: Reads): unknown {
  if (!isContainer(value)) return value;
  const keys = reads.get(value) ?? new Set();
  reads.set(value, keys);
  return new Proxy(value, {
    get(_, key) {
      keys.add(key);
      return Object.hasOwn(value, key) ? noteReads(value[key], reads) : value[key];
    },
  });
}

function onlyRead(value: unknown, reads: Reads, maxStringLength: number): unknown {
  if (typeof value === "string") return value.slice(0, maxStringLength);
  if (!isContainer(value)) return value;
  const kept = Object.entries(value)
    .filter(([key]) => reads.get(value)?.has(key))
    .map(([key, item]) => [key, onlyRead(item, reads, maxStringLength)]);
  return Object.assign(Array.isArray(value) ? [] : Object.create(null), Object.fromEntries(kept));
}

function orUndefined<T>(run: () => T): T | undefined {
  try {
    return run();
  } catch {
    return undefined;
  }
}

/**
 * Shorter JSON that `parser` makes the same value of, if there is any; else `json`. That may be the
 * parser's own result or, where it converts, as much of `json` as it reads.
 */
export function trimJson({ store }: Game, parser: Parser | undefined, json: string): string {
  if (!parser) return json;
  const run = (value: unknown): unknown => parseValue("bad_data", "data", parser, value);
  // It throws on a class that the store does not know, whose private fields could differ unseen.
  const hashOf = (value: unknown) => orUndefined(() => effectDataOf(store).hash(run(value)));
  const result = orUndefined(() => JSON.stringify(run(fromJson(json))) ?? "");
  if (result === json) return json;
  const wanted = hashOf(fromJson(json));
  if (wanted === undefined) return json;

  const [sent, reads] = [fromJson(json), new Map()];
  // Hashing reads whatever the parser passed through without a look.
  hashOf(noteReads(sent, reads));
  const read = [result?.length ?? 0, Infinity].map(
    (length) => JSON.stringify(onlyRead(sent, reads, length)) ?? "",
  );
  const shorter = [result ?? json, ...read].filter(({ length }) => length < json.length);
  shorter.sort((a, b) => a.length - b.length);
  return shorter.find((it) => hashOf(fromJson(it)) === wanted) ?? json;
}
