/**
 * What a page is handed in place of an object with private fields. Its methods and getters run on
 * the object, whatever proxy a framework wraps around it, and `valueOf()` gives that object. It has
 * no properties of its own, so a store that walks or freezes it never reaches the inside.
 */
export const facadeOf = <T extends object>(inner: T): T =>
  // Vue makes nothing with a tag reactive, and so leaves the states alone too.
  new Proxy(Object.create(inner, { [Symbol.toStringTag]: { value: "Rollroom" } }), {
    get(outer, key) {
      const value = Reflect.get(outer, key, inner);
      return typeof value === "function" ? value.bind(inner) : value;
    },
    set: (_, key, value) => Reflect.set(inner, key, value),
  });
