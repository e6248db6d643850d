// A pose is a plain object, whatever it was taken from. What is drawn of it gets its type back: an
// instance its methods and getters, and a list of numbers its being a list.
import {
  ARRAY,
  define,
  type Fields,
  kindOfPrototype,
  MAP,
  SET,
  TYPED_ARRAY,
  TYPED_ARRAYS,
} from "../state/plain/kinds.ts";
import type { ObjectNode } from "./spec.ts";

/** The field of a pose that stands for its prototype. The pose of a plain object has none. */
export const TYPE = "(type)";

/** What a pose keeps of a prototype. */
export type TypeOf = (prototype: object | null) => unknown;

/** Adds to the fields of a value that is no plain object what spreading it has left behind. */
export function addType(
  pose: Fields,
  value: object,
  { numbers }: Pick<ObjectNode, "numbers">,
  typeOf: TypeOf,
): void {
  const prototype = Object.getPrototypeOf(value);
  const kind = kindOfPrototype(prototype);
  if (kind === MAP || kind === SET) return;
  // An instance with no fields, such as a physics world, has private ones that its methods need.
  if (kind !== undefined || Object.keys(pose).length) pose[TYPE] = typeOf(prototype);
  if (kind !== undefined && kind >= ARRAY) pose.length = (value as unknown[]).length;
  for (const { name } of numbers) {
    if (!(name in pose) && name in value) pose[name] = (value as Fields)[name];
  }
}

const backingFields = /* @__PURE__ */ new WeakMap<object, Map<string, string>>();

/**
 * The field that a getter returns, as `_x` for the `x` of a three.js quaternion, or else `name`. The
 * class's methods read that field. A setter cannot be asked, since it may write into the live state.
 */
function backingFieldOf(prototype: object, name: string, fields: Fields): string {
  const known = backingFields.get(prototype) ?? new Map<string, string>();
  if (!known.has(name)) {
    const keys = Object.keys(fields).filter((key) => !(key in prototype));
    const probe = Object.create(prototype);
    const markOf = (i: number): number => 1 / (i + 3);
    keys.forEach((key, i) => {
      probe[key] = markOf(i);
    });
    let read: unknown;
    try {
      read = probe[name];
    } catch {
      // It needs more than numbers, so it is no plain alias.
    }
    known.set(name, keys.find((_, i) => markOf(i) === read) ?? name);
    backingFields.set(prototype, known);
  }
  return known.get(name) as string;
}

/** Makes an object of the type that `fields` has a prototype for. */
export function withType(fields: Fields): object {
  const prototype = fields[TYPE] as object | null | undefined;
  if (prototype === undefined) return fields;
  const kind = kindOfPrototype(prototype) ?? 0;
  const List = kind === ARRAY ? Array : TYPED_ARRAYS[kind - TYPED_ARRAY];
  const made = List ? new (List as ArrayConstructor)(fields.length) : Object.create(prototype);
  for (const key in fields) {
    if (key === TYPE || (List && key === "length")) continue;
    if (List || !(key in made)) made[key] = fields[key];
    else define(made, backingFieldOf(prototype as object, key, fields), fields[key]);
  }
  return made;
}

/** For poses that are not stored. */
export const samePrototype: TypeOf = (prototype) => prototype;
