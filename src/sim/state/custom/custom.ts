import { digest } from "../../../base/digest.ts";
import { messageOf, RollroomError } from "../../../base/error.ts";
import { aFunction, checkFields, optional } from "../../../base/validate.ts";
import { Generator } from "../../math/random.ts";
import { withGameMath } from "../../math/scope.ts";
import { noteCreated, trackDisposal } from "../plain/part-tracker.ts";
import type { Class, Store } from "../store.ts";
import type { Stream } from "./stream.ts";
import { StreamReader } from "./stream-reader.ts";
import { StreamWriter } from "./stream-writer.ts";

export interface CustomOptions<S> {
  /** A blank state, for `serialize` to fill in. */
  create(): S;
  /** Passes all that decides later frames through `stream`, in a fixed order. */
  serialize(stream: Stream, state: S): void;
  /** The class of the states. Needed only to be among the `parts` of `plain`. */
  type?: Class<unknown>;
  /** Frees what the garbage collector cannot, such as Wasm memory. */
  dispose?(state: S): void;
  /** A faster copy than writing and reading. It must reuse or free `spare`. */
  copy?(state: S, spare?: S): S;
  /** A faster hash than that of the serialized bytes: a safe integer. */
  hash?(state: S): number;
  /** The state as named data, for desync reports. Default: its fields, and its serialized bytes. */
  inspect?(state: S): unknown;
}

export interface CustomStore<S> extends Store<S> {
  create(): S;
  dispose(state: S): void;
}

/** A store's functions are game code: they get our `Math`, and what they throw is the game's fault. */
function asGameCode<T>(code: () => T): T {
  try {
    // The match's generator is not used, since machines restore at different times.
    return withGameMath(new Generator().next, code);
  } catch (cause) {
    if (cause instanceof RollroomError) throw cause;
    throw new RollroomError("bad_state", `The custom store threw: ${messageOf(cause)}`, { cause });
  }
}

/**
 * A store for state of your own making: classes, an ECS library, Wasm memory. One function reads,
 * writes and hashes it.
 *
 * @throws `bad_game`, naming the field.
 * @example
 * const store = custom({
 *   create: () => new World(),
 *   serialize(stream, world) {
 *     world.wave = stream.u16(world.wave);
 *     world.scores = stream.map(world.scores, stream.u32, stream.f64);
 *   },
 * });
 */
export function custom<S>(options: CustomOptions<S>): CustomStore<S> {
  checkFields("bad_game", "custom's options", options, {
    create: aFunction,
    serialize: aFunction,
    type: optional(aFunction),
    dispose: optional(aFunction),
    copy: optional(aFunction),
    hash: optional(aFunction),
    inspect: optional(aFunction),
  });
  const free = (state: S): void => asGameCode(() => options.dispose?.(state));
  const dispose = options.dispose ? trackDisposal(free) : free;
  let idleStream: StreamWriter | undefined;

  /** The stream is taken until `use` returns, since the game's functions may call this store again. */
  function save<T>(state: S, use: (stream: StreamWriter) => T): T {
    const stream = idleStream ?? new StreamWriter();
    idleStream = undefined;
    try {
      asGameCode(() => options.serialize(stream.reset(), state));
      return use(stream);
    } finally {
      idleStream = stream;
    }
  }

  function load(bytes: Uint8Array, negativeZeros: readonly number[]): S {
    const state = asGameCode(() => options.create());
    try {
      const reader = new StreamReader(bytes, negativeZeros);
      asGameCode(() => options.serialize(reader, state));
      reader.end();
      return state;
    } catch (thrown) {
      dispose(state);
      throw thrown;
    }
  }

  return {
    type: options.type,
    create: () => noteCreated(options.create()),
    dispose,
    copy(state, spare) {
      if (options.copy) return asGameCode(() => options.copy?.(state, spare) as S);
      // Reading into the spare would hide a field that `serialize` forgot, until a late join.
      if (spare !== undefined) dispose(spare);
      return save(state, ({ written, negativeZeros }) => load(written, negativeZeros));
    },
    hash(state) {
      if (options.hash) return asGameCode(() => options.hash?.(state) as number);
      return save(state, ({ written, negativeZeros }) =>
        digest(Float64Array.from([digest(written), ...negativeZeros])),
      );
    },
    write(writer, state) {
      save(state, ({ written, negativeZeros }) =>
        writer.blob(written).list(negativeZeros, (offset) => writer.uint(offset)),
      );
    },
    read: (reader) =>
      load(
        reader.blob(),
        reader.list(() => reader.uint()),
      ),
    inspect(state) {
      if (options.inspect) return asGameCode(() => options.inspect?.(state));
      const isCollection = Symbol.iterator in Object(state);
      const fields = isCollection ? { items: state } : state;
      return { ...fields, "(serialized)": save(state, ({ written }) => written.slice()) };
    },
  };
}
