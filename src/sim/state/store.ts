import type { Reader, Writer } from "../../base/bytes.ts";

/** A class, whatever its constructor takes. */
export interface Class<Instance = object> {
  readonly prototype: Instance;
  readonly name: string;
}

/**
 * How one kind of state is copied, hashed, saved and freed. `slab`, `custom` and `plain` each make
 * one. The law for every store: restoring a state, from a copy or from bytes, and continuing equals
 * never having stopped.
 */
export interface Store<S = unknown> {
  /** The class of its states, by which `plain` knows one that is a part of a larger state. */
  readonly type?: Class<unknown> | undefined;
  /** An independent copy. `spare` is a state that is no longer needed: reuse it or free it. */
  copy(state: S, spare?: S): S;
  /** A safe integer that is equal for equal states on every engine. */
  hash(state: S): number;
  write(writer: Writer, state: S): void;
  /** Must not keep views of the reader's bytes. */
  read(reader: Reader): S;
  /** Frees what the garbage collector cannot. Called at most once for a state. */
  dispose?(state: S): void;
  /** The state as named data, for reports that say where two states differ. */
  inspect?(state: S): unknown;
  /**
   * @internal The store's hash covers the whole state, whereas a custom serializer may forget a
   * field. So the sync test need not compare two states whose hashes are equal.
   */
  readonly hashesAll?: true;
  /** @internal How an effect's data is handled, if it may hold more than plain data. */
  readonly effectData?: DataCodec;
  /** @internal Only a store whose states may hold disposable parts has this. */
  readonly trackParts?: ((state: unknown) => PartTracker) | undefined;
}

/** A store as a game holds it. `wholeStore` gives one that can write. */
export type GameStore = Omit<Store, "write">;

/** Copies, hashes and sends values that need no disposal. */
export type DataCodec = Pick<Store, "copy" | "hash" | "write" | "read">;

/** Knows the disposable parts of one state, to free those that game code takes out. */
export interface PartTracker {
  /** Game code is about to get the state. */
  begin(): void;
  /** Disposes the parts that have left the state, unless the game has disposed them itself. */
  disposeDropped(): void;
  /** Disposes the parts that were last seen in the state, except those that are disposed already. */
  disposeRest(): void;
  /** A tracker for a fresh copy of the state. */
  forCopy(copy: unknown): PartTracker;
}
