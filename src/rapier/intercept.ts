// Games call Rapier's own objects. To learn when a world changes, the methods that can change one
// are wrapped, once, on Rapier's classes: wrapping a world's objects would double the cost of a
// restore. On the objects of any other world, the wrappers do nothing.

/** Rapier names the methods that change a world by these verbs. A test tries all the others. */
export const CHANGES =
  /^(set|apply|add|reset|lock|restrict|enable|configure|create|remove|recompute|propagate|combine|sleep|wake)([A-Z]|$)/;
const WRAPPED_CLASSES = /^(RigidBody|Collider|\w*Joint)(Set)?$|^IntegrationParameters$/;

/** Must call `change`, and return what that returns. */
export type Interceptor = (
  target: object,
  name: string,
  args: unknown[],
  change: () => unknown,
) => unknown;

/** A body or a joint knows its set's Wasm object, and a collider its set. */
interface Member {
  rawSet?: object;
  colliderSet?: { raw: object };
  raw?: object;
}
type Method = (this: Member, ...args: unknown[]) => unknown;

const INTERCEPTOR = Symbol("interceptor");
const holderOf = (it: Member): { [INTERCEPTOR]?: Interceptor } =>
  (it.rawSet ?? it.colliderSet?.raw ?? it.raw ?? it) as object;

const reporting = (name: string, method: Method): Method =>
  function (...args) {
    const interceptor = holderOf(this)[INTERCEPTOR];
    if (!interceptor) return method.apply(this, args);
    return interceptor(this, name, args, () => method.apply(this, args));
  };

/** A collider caches its shape as it was given, in doubles, and keeps it through `setRadius`. */
const uncached = (get: () => unknown): (() => unknown) =>
  function (this: Member & { clearShapeCache(): void }) {
    if (holderOf(this)[INTERCEPTOR]) this.clearShapeCache();
    return get.call(this);
  };

export function wrapClass({ prototype }: { prototype: object }): void {
  for (const [name, property] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    const { value, get, set } = property;
    if (set) property.set = reporting(name, set);
    else if (get && name === "shape") property.get = uncached(get);
    else if (value && CHANGES.test(name)) property.value = reporting(name, value);
    Object.defineProperty(prototype, name, property);
  }
}

export function wrapClasses(rapier: object): void {
  for (const [name, exported] of Object.entries(rapier)) {
    if (WRAPPED_CLASSES.test(name)) wrapClass(exported as { prototype: object });
  }
}

/** Reports the changes made through `object`, and if it is a set, through its members. */
export function intercept(object: object, interceptor: Interceptor): void {
  holderOf(object)[INTERCEPTOR] = interceptor;
}
