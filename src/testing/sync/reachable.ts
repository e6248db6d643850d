/** Enough for the largest state. It ends the walk of a module that holds far more. */
const MAX_OBJECTS = 2_000_000;

/** An object's own contents, by key. No getter is run. */
export function entriesOf(object: object): (readonly [key: unknown, value: unknown])[] {
  if (ArrayBuffer.isView(object)) return [];
  if (object instanceof Map) return [...object];
  if (object instanceof Set) return [...[...object].entries()];
  if (Array.isArray(object)) return [...object.entries()];
  return Object.keys(object).map((key) => [
    key,
    Object.getOwnPropertyDescriptor(object, key)?.value,
  ]);
}

/** All the objects that some named values lead to, each with a shortest path. */
export class Reachable {
  readonly #places = new Map<object, { readonly parent?: object; readonly key: unknown }>();

  constructor(roots: Iterable<readonly [name: string, value: unknown]>) {
    const add = (key: unknown, value: unknown, parent?: object): void => {
      const isNew = Object(value) === value && !this.#places.has(value as object);
      if (isNew) this.#places.set(value as object, { parent, key });
    };
    for (const [name, value] of roots) add(name, value);
    for (const object of this.#places.keys()) {
      if (this.#places.size > MAX_OBJECTS) break;
      for (const [key, value] of entriesOf(object)) add(key, value, object);
    }
  }

  get objects(): object[] {
    return [...this.#places.keys()];
  }

  has(object: object): boolean {
    return this.#places.has(object);
  }

  /** As code would write it, such as `state.players.get(2).bag[0]`. */
  pathOf(object: object): string {
    let path = "";
    for (let place = this.#places.get(object); place; ) {
      const { parent, key } = place;
      if (!parent) return key + path;
      const name = Object(key) === key ? "(an object)" : String(key);
      const isIndex = typeof key === "number";
      path = (parent instanceof Map ? `.get(${name})` : isIndex ? `[${name}]` : `.${name}`) + path;
      place = this.#places.get(parent);
    }
    return path;
  }
}
