/**
 * Makes a proxy of a collection that is filled only when it is first used. Most filters pass a
 * collection on unread, and filling one for each viewer would cost more than all the rest of a send.
 */
export class StandIn implements ProxyHandler<object> {
  readonly proxy: object;
  /** Undefined until the proxy is used. */
  filled: object | undefined;
  readonly #fill: (empty: object) => object;

  /** `fill` returns `empty`, or another object for the proxy to read from. */
  constructor(empty: object, fill: (empty: object) => object) {
    this.proxy = new Proxy(empty, this);
    this.#fill = fill;
  }

  get(empty: object, key: string | symbol): unknown {
    const filled = this.#open(empty);
    const value = Reflect.get(filled, key);
    return typeof value === "function" && key !== "constructor" ? value.bind(filled) : value;
  }

  has(empty: object, key: string | symbol): boolean {
    return Reflect.has(this.#open(empty), key);
  }

  ownKeys(empty: object): (string | symbol)[] {
    this.#open(empty);
    return Reflect.ownKeys(empty);
  }

  /** An assignment comes here too. */
  getOwnPropertyDescriptor(empty: object, key: string | symbol): PropertyDescriptor | undefined {
    this.#open(empty);
    return Reflect.getOwnPropertyDescriptor(empty, key);
  }

  deleteProperty(empty: object, key: string | symbol): boolean {
    return Reflect.deleteProperty(this.#open(empty), key);
  }

  preventExtensions(empty: object): boolean {
    this.#open(empty);
    return Reflect.preventExtensions(empty);
  }

  #open(empty: object): object {
    this.filled ??= this.#fill(empty);
    return this.filled;
  }
}
