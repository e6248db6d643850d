// What a plain state holds beyond plain data: instances of registered classes, parts that have
// stores of their own, and a root with caches. In a snapshot each is the tag GUEST, its name, then:
//
//   a part       byte count, and what its store writes
//   any other    count, and keys and values
import { malformed, Reader, Writer } from "../../../base/bytes.ts";
import type { Store } from "../store.ts";
import type { FieldsOf } from "./check.ts";
import type { ReadHook, WriteHook } from "./codec.ts";
import type { CopyHook } from "./copy.ts";
import type { HashHook } from "./hash.ts";
import { type Fields, GUEST, kindOf, OBJECT } from "./kinds.ts";
import { findParts } from "./part-search.ts";

export interface Guest {
  readonly name: string;
  readonly prototype: object;
  readonly caches: readonly string[];
  /** Only a part has a store. Any other guest is copied, hashed and saved as its fields. */
  readonly store?: Store;
}

/** The name of the root as a guest, which no class or part can have. */
const ROOT = "";

const keysOf = (value: object, { caches }: Guest): string[] =>
  caches.length ? Object.keys(value).filter((key) => !caches.includes(key)) : Object.keys(value);

/** Assignment is much faster, but would run a setter that the class has under the same name. */
function define(made: Fields, key: string, value: unknown): void {
  if (key in made) {
    Object.defineProperty(made, key, {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
  } else {
    made[key] = value;
  }
}

/** Makes the hooks by which the plain walkers handle guests, each for one walk of one state. */
export class Guests {
  readonly #byPrototype: Map<unknown, Guest>;
  readonly #byName: Map<string, Guest>;
  readonly #root: Guest;
  readonly partStores: readonly Store[];

  constructor(guests: readonly Guest[], rootCaches: readonly string[]) {
    this.#root = { name: ROOT, prototype: Object.prototype, caches: rootCaches };
    this.#byPrototype = new Map(guests.map((guest) => [guest.prototype, guest]));
    this.#byName = new Map([this.#root, ...guests].map((guest) => [guest.name, guest]));
    this.partStores = guests.flatMap((guest) => guest.store ?? []);
  }

  find(value: object, root: unknown): Guest | undefined {
    const guest = this.#byPrototype.get(Object.getPrototypeOf(value));
    const { caches } = this.#root;
    if (value !== root || !caches.length) return guest;
    if (guest) return { ...guest, caches: [...guest.caches, ...caches] };
    return kindOf(value) === OBJECT ? this.#root : undefined;
  }

  named(name: string): Guest | undefined {
    return this.#byName.get(name);
  }

  /** Every part in `root`, which a game that threw may have left in any shape. */
  partsOf(root: unknown): Map<object, Store> {
    const parts = new Map<object, Store>();
    if (this.partStores.length) findParts(root, this, (part, store) => parts.set(part, store));
    return parts;
  }

  fieldsOf(root: unknown): FieldsOf {
    return (value) => {
      const guest = this.find(value, root);
      if (!guest) return undefined;
      if (guest.store) return {};
      const properties = Object.getOwnPropertyDescriptors(value);
      for (const key of guest.caches) delete properties[key];
      return Object.defineProperties({}, properties);
    };
  }

  /** The hook takes the parts that stores reuse out of `spares`, and adds its copies to `parts`. */
  copier(root: unknown, spares?: Map<object, Store>, parts?: Map<object, Store>): CopyHook {
    return (value, keep, copy, depth) => {
      const guest = this.find(value, root);
      if (!guest) return undefined;
      if (guest.store) {
        let spare: object | undefined;
        for (const [part, store] of spares ?? []) {
          if (store !== guest.store) continue;
          spare = part;
          spares?.delete(part);
          break;
        }
        const part = keep(guest.store.copy(value, spare) as object);
        parts?.set(part, guest.store);
        return part;
      }
      const made = keep(Object.create(guest.prototype));
      for (const key of keysOf(value, guest)) {
        define(made, key, copy((value as Fields)[key], depth));
      }
      return made;
    };
  }

  hasher(root: unknown): HashHook {
    const partHashes = new Map<object, number>();
    return (value) => {
      const guest = this.find(value, root);
      if (!guest) return undefined;
      const items: unknown[] = [guest.name];
      if (guest.store) {
        if (!partHashes.has(value)) partHashes.set(value, guest.store.hash(value));
        items.push(partHashes.get(value));
      } else {
        for (const key of keysOf(value, guest)) items.push(key, (value as Fields)[key]);
      }
      return items;
    };
  }

  writer(root: unknown, writer: Writer): WriteHook {
    return (value, write) => {
      const guest = this.find(value, root);
      if (!guest) return false;
      writer.u8(GUEST).text(guest.name);
      if (guest.store) {
        const part = new Writer();
        guest.store.write(part, value);
        writer.blob(part.finish());
      } else {
        writer.list(keysOf(value, guest), (key) => {
          write(key);
          write((value as Fields)[key]);
        });
      }
      return true;
    };
  }

  /** The hook adds the parts that it makes to `parts`, to be freed if the rest is malformed. */
  reader(reader: Reader, parts?: Map<object, Store>): ReadHook {
    return (keep, read, depth) => {
      const name = reader.text();
      const { store, prototype } =
        this.#byName.get(name) ?? malformed(`the game has no class or part "${name.slice(0, 64)}"`);
      if (store) {
        const bytes = new Reader(reader.blob());
        const part = keep(store.read(bytes) as object);
        parts?.set(part, store);
        bytes.end();
        return part;
      }
      const made = keep(Object.create(prototype));
      for (let left = reader.count(); left > 0; left--) {
        const key = read(depth);
        define(made, typeof key === "string" ? key : malformed("a bad key"), read(depth));
      }
      return made;
    };
  }
}
