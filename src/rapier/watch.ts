// Games call Rapier's own objects. To learn when a world changes, each of its objects is given a
// prototype whose changing methods report to a watcher. Other worlds and Rapier's classes stay as
// they are.

/** Rapier names the methods that change a world by these verbs. A test tries all the others. */
export const CHANGES =
  /^(set|apply|add|reset|lock|restrict|enable|configure|create|remove|recompute|propagate|combine|sleep|wake)([A-Z]|$)/;

/** Must call `change`, and return what that returns. */
export type Watcher = (
  target: object,
  name: string,
  args: unknown[],
  change: () => unknown,
) => unknown;

const WATCHER = Symbol("watcher");
type Watched = { [WATCHER]: Watcher };
type Method = (...args: unknown[]) => unknown;

const prototypes = new WeakMap<object, object>();

const reporting = (name: string, method: Method): Method =>
  function (this: Watched, ...args) {
    return this[WATCHER](this, name, args, () => method.apply(this, args));
  };

/** A collider caches its shape as it was given, in doubles, and keeps it through `setRadius`. */
const uncached = (get: () => unknown): (() => unknown) =>
  function (this: { clearShapeCache(): void }) {
    this.clearShapeCache();
    return get.call(this);
  };

function watchedPrototype(original: object): object {
  const watched = Object.create(original);
  for (let from = original; from !== Object.prototype; from = Object.getPrototypeOf(from)) {
    for (const [name, property] of Object.entries(Object.getOwnPropertyDescriptors(from))) {
      const { value, get, set } = property as PropertyDescriptor;
      if (Object.hasOwn(watched, name)) continue;
      if (set) Object.defineProperty(watched, name, { get, set: reporting(name, set) });
      else if (get && name === "shape")
        Object.defineProperty(watched, name, { get: uncached(get) });
      else if (value && CHANGES.test(name)) watched[name] = reporting(name, value);
    }
  }
  prototypes.set(original, watched);
  return watched;
}

export function watch(object: object, watcher: Watcher): void {
  const original = Object.getPrototypeOf(object);
  Object.setPrototypeOf(object, prototypes.get(original) ?? watchedPrototype(original));
  (object as Watched)[WATCHER] = watcher;
}
