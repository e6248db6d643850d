import type { Writer } from "../../base/bytes.ts";
import { assertPlain, type FieldsOf } from "./plain-check.ts";
import { readPlain, writePlain } from "./plain-codec.ts";
import { copyPlain } from "./plain-copy.ts";
import { hashPlain } from "./plain-hash.ts";
import type { GameStore } from "./store.ts";

/** The fast walkers keep no path. When one balks, the thorough one finds out where and why. */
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

/** Whatever `setup` returns, with no schema. */
export const plainStore: GameStore = {
  copy: (state) => explained(copyPlain, state),
  hash: (state) => explained(hashPlain, state),
  read: readPlain,
};

export function writeState(store: GameStore, writer: Writer, state: unknown): void {
  if (store.write) {
    store.write(writer, state);
  } else {
    assertPlain(state);
    writePlain(writer, state);
  }
}
