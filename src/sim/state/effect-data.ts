import { fail } from "../../base/error.ts";
import { readPlain, writePlain } from "./plain/codec.ts";
import { copyPlain } from "./plain/copy.ts";
import { hashPlain } from "./plain/hash.ts";
import { type RegisteredType, TypeRegistry } from "./plain/parts.ts";
import { explained } from "./plain/plain.ts";
import type { DataCodec } from "./store.ts";

/** A page keeps an effect's data for as long as it likes, so nothing could free a copy of a part. */
function refusing(part: RegisteredType): RegisteredType {
  const refuse = (): never =>
    fail(
      "bad_game",
      `An effect's data cannot hold the part "${part.name}", nor can copyState. Take the values that the page needs from it.`,
    );
  return { ...part, store: { copy: refuse, hash: refuse, write: refuse, read: refuse } };
}

/** An effect's data may hold instances of a game's declared classes, but none of its parts. */
export function effectDataCodec(declared: readonly RegisteredType[]): DataCodec {
  const registry = new TypeRegistry(
    declared.map((registered) => (registered.store ? refusing(registered) : registered)),
    [],
  );
  return {
    copy: (data) => explained(copyPlain, data, registry.copier(data), registry.fieldsOf(data)),
    hash: (data) => explained(hashPlain, data, registry.hasher(data), registry.fieldsOf(data)),
    write: (writer, data) => writePlain(writer, data, registry.writer(data, writer)),
    read: (reader) => readPlain(reader, registry.reader(reader)),
  };
}
