/** `JSON.stringify` recurses, and a linked list can be deeper than the engine's stack. */
const MAX_DEPTH = 200;

type Container = Record<string, unknown>;

function shallowJson(value: object): unknown[] | Container {
  const isList = Symbol.iterator in value;
  return isList ? [...(value as Iterable<unknown>)] : { ...value };
}

/**
 * What `inspectState` gives, as JSON for a person to read. A Map is a list of pairs, and a Set or a
 * typed array a list. A bigint, NaN and an infinity are text. An object is shown once, where it is
 * nearest the root, so that neither a cycle nor sharing can multiply the size.
 */
export function stateAsJson(inspected: unknown): unknown {
  const paths = new Map<object, string>();
  const unfinished: [copy: Container, path: string, depth: number][] = [];

  function show(value: unknown, parent: string, key: string | number, depth: number): unknown {
    if (typeof value === "bigint") return `${value}n`;
    if (typeof value === "number") return Number.isFinite(value) ? value : `${value}`;
    if (typeof value !== "object" || !value) return value ?? null;
    if (paths.has(value)) return `(the same as ${paths.get(value)})`;
    if (depth > MAX_DEPTH) return "(too deep)";
    const path =
      typeof key === "number" ? `${parent}[${key}]` : `${parent}${depth ? "." : ""}${key}`;
    const copy = shallowJson(value);
    paths.set(value, path);
    unfinished.push([copy as Container, path, depth]);
    return copy;
  }

  const root = show(inspected, "", "state", 0);
  for (const [copy, path, depth] of unfinished) {
    for (const key of Array.isArray(copy) ? copy.keys() : Object.keys(copy)) {
      copy[key] = show(copy[key], path, key, depth + 1);
    }
  }
  return root;
}
