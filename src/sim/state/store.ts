import type { Reader, Writer } from "../bytes.ts";

/**
 * How one kind of state is copied, hashed and saved. The law for every store: restoring a state,
 * from a copy or from bytes, and continuing equals never having stopped.
 */
export interface Store<S = unknown> {
  /** An independent copy. `spare` is a state that is no longer needed, to reuse or to free. */
  copy(state: S, spare?: S): S;
  /** A safe integer that is equal for equal states on every engine. */
  hash(state: S): number;
  write(writer: Writer, state: S): void;
  read(reader: Reader): S;
}
