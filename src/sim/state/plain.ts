import { assertPlain, type FieldsOf } from "./plain-check.ts";
import { readPlain, writePlain } from "./plain-codec.ts";
import { copyPlain } from "./plain-copy.ts";
import { hashPlain } from "./plain-hash.ts";
import type { DataCodec, Store } from "./store.ts";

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

/** The default store: it takes whatever `setup` returns, with no schema. */
export const plainStore: Store = {
  copy: (state) => explained(copyPlain, state),
  hash: (state) => explained(hashPlain, state),
  write(writer, state) {
    assertPlain(state);
    writePlain(writer, state);
  },
  read: readPlain,
};

/** An effect's data was copied when it was emitted, so writing it needs no further check. */
const plainData: DataCodec = {
  copy: (data) => explained(copyPlain, data),
  hash: (data) => explained(hashPlain, data),
  write: writePlain,
  read: readPlain,
};

/** How the data of effects is copied, hashed and sent, in a game that has this store. */
export const effectDataOf = (store: Store): DataCodec => store.effectData ?? plainData;
