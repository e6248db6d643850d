import { assertPlain, NotPlain } from "./plain-check.ts";
import { readPlain, writePlain } from "./plain-codec.ts";
import { copyPlain } from "./plain-copy.ts";
import { hashPlain } from "./plain-hash.ts";
import type { Store } from "./store.ts";

/** The fast walkers keep no path. When one balks, the thorough one finds out where and why. */
function explained<T>(walk: (state: unknown) => T): (state: unknown) => T {
  return (state) => {
    try {
      return walk(state);
    } catch (thrown) {
      if (thrown instanceof NotPlain) assertPlain(state);
      throw thrown;
    }
  };
}

/** Whatever `setup` returns, with no schema. */
export const plainStore: Store = {
  copy: /* @__PURE__ */ explained(copyPlain),
  hash: /* @__PURE__ */ explained(hashPlain),
  write(writer, state) {
    assertPlain(state);
    writePlain(writer, state);
  },
  read: readPlain,
};
