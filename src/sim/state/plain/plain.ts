import type { Writer } from "../../../base/bytes.ts";
import type { DataCodec, GameStore, Store } from "../store.ts";
import { assertPlain, type FieldsOf } from "./check.ts";
import { readPlain, writePlain } from "./codec.ts";
import { copyPlain } from "./copy.ts";
import { hashPlain } from "./hash.ts";

/** Runs a fast walker, which keeps no path. If it throws, `assertPlain` finds out where and why. */
export function explained<T, Hook>(
  walk: (state: unknown, hook?: Hook) => T,
  state: unknown,
  hook?: Hook,
  fieldsOf?: FieldsOf,
): T {
  try {
    return walk(state, hook);
  } catch (thrown) {
    assertPlain(state, fieldsOf);
    throw thrown;
  }
}

/**
 * The default store, less `write`. A page never writes a state, so a game holds only this much, and
 * the writer is bundled only with code that calls {@link wholeStore}.
 */
export const defaultStore: GameStore = {
  copy: (state) => explained(copyPlain, state),
  hash: (state) => explained(hashPlain, state),
  read: readPlain,
};

/** The default store: it takes whatever `setup` returns, with no schema. */
export const plainStore: Store = /* @__PURE__ */ Object.assign({}, defaultStore, {
  write(writer: Writer, state: unknown) {
    assertPlain(state);
    writePlain(writer, state);
  },
});

export const wholeStore = (store: GameStore): Store =>
  "write" in store ? (store as Store) : plainStore;

/** How the data of effects is copied and hashed, in a game that has this store. */
export const effectDataOf = (store: GameStore): GameStore => store.effectData ?? defaultStore;

/** And how it is sent. The data was copied when it was emitted, so writing it needs no further check. */
export const effectCodecOf = (store: GameStore): DataCodec =>
  store.effectData ?? { ...defaultStore, write: writePlain };
