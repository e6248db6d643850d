// What a plain state holds beyond plain data: instances of registered classes, parts that have
// stores of their own, and a root with caches. In a snapshot each is the tag REGISTERED, its name,
// and then:
//
//   a part       byte count, and what its store writes
//   any other    count, and keys and values
import { malformed, Reader, Writer } from "../../../base/bytes.ts";
import type { Store } from "../store.ts";
import type { FieldsOf } from "./check.ts";
import type { ReadHook, WriteHook } from "./codec.ts";
import type { CopyHook } from "./copy.ts";
import type { HashHook } from "./hash.ts";
import { define, type Fields, kindOf, OBJECT, REGISTERED } from "./kinds.ts";
import { findParts } from "./part-search.ts";

export interface RegisteredType {
  readonly name: string;
  readonly prototype: object;
  readonly caches: readonly string[];
  /** Only a part has a store. Any other type is copied, hashed and saved as its fields. */
  readonly store?: Store;
}

/** The name of the root as a registered type, which no class or part can have. */
const ROOT = "";

const keysOf = (value: object, { caches }: RegisteredType): string[] =>
  caches.length ? Object.keys(value).filter((key) => !caches.includes(key)) : Object.keys(value);

/** Makes the hooks by which the plain walkers handle registered types, each for one walk of one state. */
export class TypeRegistry {
  readonly #byPrototype: Map<unknown, RegisteredType>;
  readonly #byName: Map<string, RegisteredType>;
  readonly #root: RegisteredType;
  readonly partStores: readonly Store[];

  constructor(registry: readonly RegisteredType[], rootCaches: readonly string[]) {
    this.#root = { name: ROOT, prototype: Object.prototype, caches: rootCaches };
    this.#byPrototype = new Map(registry.map((registered) => [registered.prototype, registered]));
    this.#byName = new Map(
      [this.#root, ...registry].map((registered) => [registered.name, registered]),
    );
    this.partStores = registry.flatMap((registered) => registered.store ?? []);
  }

  find(value: object, root: unknown): RegisteredType | undefined {
    const registered = this.#byPrototype.get(Object.getPrototypeOf(value));
    const { caches } = this.#root;
    if (value !== root || !caches.length) return registered;
    if (registered) return { ...registered, caches: [...registered.caches, ...caches] };
    return kindOf(value) === OBJECT ? this.#root : undefined;
  }

  nameOf(prototype: unknown): string | undefined {
    return this.#byPrototype.get(prototype)?.name;
  }

  named(name: string): RegisteredType | undefined {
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
      const registered = this.find(value, root);
      if (!registered) return undefined;
      if (registered.store) return {};
      const properties = Object.getOwnPropertyDescriptors(value);
      for (const key of registered.caches) delete properties[key];
      return Object.defineProperties({}, properties);
    };
  }

  /** The hook takes the parts that stores reuse out of `spares`, and adds its copies to `parts`. */
  copier(root: unknown, spares?: Map<object, Store>, parts?: Map<object, Store>): CopyHook {
    return (value, keep, _copy, depth, _known, fill) => {
      const registered = this.find(value, root);
      if (!registered) return undefined;
      if (registered.store) {
        let spare: object | undefined;
        for (const [part, store] of spares ?? []) {
          if (store !== registered.store) continue;
          spare = part;
          spares?.delete(part);
          break;
        }
        const part = keep(registered.store.copy(value, spare) as object);
        parts?.set(part, registered.store);
        return part;
      }
      const made = keep(Object.create(registered.prototype));
      for (const key of keysOf(value, registered)) define(made, key, (value as Fields)[key]);
      fill(made, value, OBJECT, depth);
      return made;
    };
  }

  hasher(root: unknown): HashHook {
    const partHashes = new Map<object, number>();
    return (value) => {
      const registered = this.find(value, root);
      if (!registered) return undefined;
      const items: unknown[] = [registered.name];
      if (registered.store) {
        if (!partHashes.has(value)) partHashes.set(value, registered.store.hash(value));
        items.push(partHashes.get(value));
      } else {
        for (const key of keysOf(value, registered)) items.push(key, (value as Fields)[key]);
      }
      return items;
    };
  }

  writer(root: unknown, writer: Writer): WriteHook {
    return (value) => {
      const registered = this.find(value, root);
      if (!registered) return undefined;
      writer.u8(REGISTERED).text(registered.name);
      if (registered.store) {
        const part = new Writer();
        registered.store.write(part, value);
        writer.blob(part.finish());
        return [];
      }
      const keys = keysOf(value, registered);
      writer.uint(keys.length);
      return keys.flatMap((key) => [key, (value as Fields)[key]]);
    };
  }

  /** The hook adds the parts that it makes to `parts`, to be freed if the rest is malformed. */
  reader(reader: Reader, parts?: Map<object, Store>): ReadHook {
    return () => {
      const name = reader.text();
      const { store, prototype } =
        this.#byName.get(name) ?? malformed(`the game has no class or part "${name.slice(0, 64)}"`);
      if (!store) return [Object.create(prototype), reader.count()];
      const bytes = new Reader(reader.blob());
      const part = store.read(bytes) as object;
      parts?.set(part, store);
      bytes.end();
      return [part, 0];
    };
  }
}
