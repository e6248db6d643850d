import { fail } from "../../base/error.ts";
import { readPlain, writePlain } from "./plain/codec.ts";
import { copyPlain } from "./plain/copy.ts";
import { hashPlain } from "./plain/hash.ts";
import { type Guest, Guests } from "./plain/parts.ts";
import { explained } from "./plain/plain.ts";
import type { DataCodec } from "./store.ts";

/** A page keeps an effect's data for as long as it likes, so nothing could free a copy of a part. */
function refusing(part: Guest): Guest {
  const refuse = (): never =>
    fail(
      "bad_game",
      `An effect's data cannot hold the part "${part.name}", nor can copyState. Take the values that the page needs from it.`,
    );
  return { ...part, store: { copy: refuse, hash: refuse, write: refuse, read: refuse } };
}

/** An effect's data may hold instances of a game's declared classes, but none of its parts. */
export function effectDataCodec(declared: readonly Guest[]): DataCodec {
  const guests = new Guests(
    declared.map((guest) => (guest.store ? refusing(guest) : guest)),
    [],
  );
  return {
    copy: (data) => explained(copyPlain, data, guests.copier(data), guests.fieldsOf(data)),
    hash: (data) => explained(hashPlain, data, guests.hasher(data), guests.fieldsOf(data)),
    write: (writer, data) => writePlain(writer, data, guests.writer(data, writer)),
    read: (reader) => readPlain(reader, guests.reader(reader)),
  };
}
