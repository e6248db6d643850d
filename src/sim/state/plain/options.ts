import { fail } from "../../../base/error.ts";
import {
  aBoolean,
  aFunction,
  anObject,
  check,
  checkFields,
  optional,
  type Rule,
} from "../../../base/validate.ts";
import { effectDataCodec } from "../effect-data.ts";
import { inspectState } from "../inspect.ts";
import type { Class, Store } from "../store.ts";
import { assertPlain } from "./check.ts";
import { readPlain, writePlain } from "./codec.ts";
import { Compiler } from "./compiler.ts";
import { type CopyHook, copyPlain } from "./copy.ts";
import { type HashHook, hashPlain } from "./hash.ts";
import { isTracked, trackParts } from "./part-tracker.ts";
import { type RegisteredType, TypeRegistry } from "./parts.ts";
import { explained } from "./plain.ts";

export interface PlainOptions<S> {
  /**
   * Classes whose instances the state may hold, each under a name that snapshots will carry. An
   * instance comes back with its own fields and its methods; its constructor does not run.
   */
  classes?: Record<string, Class | { readonly type: Class; readonly caches: readonly string[] }>;
  /** Slabs and custom stores whose states the state may hold, named likewise. */
  parts?: Record<string, Store>;
  /** Fields of the state itself that are not copied, hashed or saved. `afterRestore` rebuilds them. */
  caches?: readonly (keyof S & string)[];
  /**
   * Generates a copy and a hash for each common shape of object. Where generated code is forbidden,
   * as on Cloudflare and on a page without `'unsafe-eval'`, it does nothing. Hashes are the same.
   */
  compile?: boolean;
}

export interface PlainStore<S> extends Store<S> {
  dispose(state: S): void;
  /** @internal */
  readonly registry: TypeRegistry;
}

const fieldNames: Rule = [
  "a list of field names",
  (value) => Array.isArray(value) && value.every((name) => typeof name === "string"),
];
const aClass: Rule = ["a class", (value) => aFunction[1](value) && !!Object(value).prototype];

function classType(name: string, entry: unknown): RegisteredType {
  const what = `plain's classes.${name}`;
  const declared = typeof entry === "object" ? entry : { type: entry, caches: [] };
  checkFields("bad_game", what, declared, { type: aClass, caches: fieldNames });
  const { type, caches } = declared as { type: Class; caches: string[] };
  const { prototype } = type;
  const builtIns = [
    Array,
    Map,
    Set,
    WeakMap,
    WeakSet,
    Date,
    RegExp,
    Promise,
    ArrayBuffer,
    DataView,
  ];
  const base = [...builtIns, Object.getPrototypeOf(Int8Array)].find(
    (builtIn) => type === builtIn || prototype instanceof builtIn,
  );
  if (base) {
    fail("bad_game", `${what} is a ${base.name}, whose contents are not fields. Make it a part.`);
  }
  return { name, prototype, caches };
}

function partType(name: string, store: Store): RegisteredType {
  check("bad_game", `plain's parts.${name}`, store, [
    "a slab, or a custom store that has a type",
    (value) => !!Object(value).copy && aClass[1](Object(value).type),
  ]);
  return { name, prototype: store.type?.prototype as object, caches: [], store };
}

function dispose(parts: Map<object, Store>): void {
  for (const [part, store] of parts) store.dispose?.(part);
}

/**
 * The store for a plain state that also holds class instances, slabs, custom parts or caches.
 *
 * @throws `bad_game`, naming the field.
 * @example
 * store: plain<State>({ classes: { Ship }, parts: { swarm }, caches: ["grid"] }),
 * setup: (): State => ({ ships: [new Ship()], swarm: swarm.create() }),
 * afterRestore(state) { state.grid = buildGrid(state.ships); },
 */
// biome-ignore lint/suspicious/noExplicitAny: without a type argument, the store suits any state
export function plain<S = any>(options: PlainOptions<NoInfer<S>>): PlainStore<NoInfer<S>> {
  checkFields("bad_game", "plain's options", options, {
    classes: optional(anObject),
    parts: optional(anObject),
    caches: optional(fieldNames),
    compile: optional(aBoolean),
  });
  const { classes = {}, parts = {}, caches = [] } = options;
  const all = [
    ...Object.entries(classes).map(([name, entry]) => classType(name, entry)),
    ...Object.entries(parts).map(([name, store]) => partType(name, store)),
  ];
  for (const registered of all) {
    // Snapshots hold the name as UTF-8, which has no form for that.
    if (/\p{Surrogate}/u.test(registered.name)) {
      fail("bad_game", `plain's ${JSON.stringify(registered.name)} has half a surrogate pair.`);
    }
    const first = all.find(
      (it) => it.name === registered.name || it.prototype === registered.prototype,
    );
    if (first !== registered || !registered.name || registered.prototype === Object.prototype) {
      fail("bad_game", `plain's "${registered.name}" needs a name and a class of its own.`);
    }
  }
  const registry = new TypeRegistry(all, caches);
  const compiler = options.compile ? new Compiler() : undefined;
  const hash = (state: unknown, hook?: HashHook): number => hashPlain(state, hook, compiler);
  /** A registered type comes first, since the root may be one and also have a shape. */
  const withCompiled = (registered: CopyHook): CopyHook => {
    if (!compiler) return registered;
    if (!all.length && !caches.length) return compiler.copier;
    return (...args) => registered(...args) ?? compiler.copier(...args);
  };
  return {
    registry,
    effectData: effectDataCodec(all),
    trackParts: Object.values(parts).some(isTracked)
      ? (state) => trackParts(state, registry)
      : undefined,
    copy(state, spare) {
      const spares = registry.partsOf(spare);
      const made = new Map<object, Store>();
      try {
        return explained(
          copyPlain,
          state,
          withCompiled(registry.copier(state, spares, made)),
          registry.fieldsOf(state),
        ) as S;
      } catch (thrown) {
        dispose(made);
        throw thrown;
      } finally {
        dispose(spares);
      }
    },
    hash: (state) => explained(hash, state, registry.hasher(state), registry.fieldsOf(state)),
    write(writer, state) {
      assertPlain(state, registry.fieldsOf(state));
      writePlain(writer, state, registry.writer(state, writer));
    },
    read(reader) {
      const made = new Map<object, Store>();
      try {
        return readPlain(reader, registry.reader(reader, made)) as S;
      } catch (thrown) {
        dispose(made);
        throw thrown;
      }
    },
    dispose: (state) => dispose(registry.partsOf(state)),
    inspect(state) {
      return inspectState({ store: this }, state);
    },
  };
}
