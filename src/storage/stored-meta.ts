// A room's `meta` without the rest of it, for a host that lists its rooms and indexes their users.
// `loadDigest` must have finished.
import { RollroomError } from "../base/error.ts";
import { copiesOf, type Meta, type StoredSeat } from "./documents.ts";
import { getDocument, type Rows } from "./rows.ts";
import { hasShape } from "./shapes.ts";

/** The keys of its rows are from the first of these, and below the second. */
export const META_KEYS = ["meta:", "meta;"] as const;

function copyIn(rows: Rows, name: string): Meta[] {
  try {
    const document = getDocument<Meta>(rows, name);
    return document && hasShape(name, document) ? [document] : [];
  } catch (thrown) {
    if (thrown instanceof RollroomError) return [];
    throw thrown;
  }
}

/** The newer copy. Undefined if `rows` hold none that this release can read. */
export const metaIn = (rows: Rows): Meta | undefined =>
  copiesOf("meta")
    .flatMap((name) => copyIn(rows, name))
    .sort((a, b) => b.revision - a.revision)[0];

/** Without those whose players were kicked or have said goodbye. */
export const heldSeats = ({ seats }: Meta): StoredSeat[] => seats.filter((it) => !it.expelled);

/** A user's id as an index holds it. A database's text has no NUL, and no half of a surrogate pair. */
export const userKey = (userId: string): string => JSON.stringify(userId);

/**
 * The `userKey` of each user who holds a seat. Given the rows of one write, it is undefined unless
 * that write may change them.
 */
export function seatedUserKeys(rows: Rows): string[] | undefined {
  const meta = metaIn(rows);
  const users = meta && heldSeats(meta).flatMap(({ userId }) => userId ?? []);
  return users && [...new Set(users)].map(userKey);
}
