// A local match as bytes: one document of storage/rows.ts, which has a checksum and the storage
// format. Its rows are packed as a list of key and value, since there may be many thousands.
import { type Bytes, concat, Reader, Writer } from "../base/bytes.ts";
import { fail } from "../base/error.ts";
import { anAmount } from "../base/validate.ts";
import { aSeatKey } from "../protocol/lobby.ts";
import type { Rows } from "../storage/rows.ts";
import { openDocument, sealDocument } from "../storage/rows.ts";

export interface SavedMatch {
  readonly rows: Rows;
  /** The room's wall time, which goes on from here: no seat expires while a match lies saved. */
  readonly wallMs: number;
  /** The secrets of the seats that were taken, in the order of their joins. */
  readonly keys: readonly string[];
}

const KIND = "local match";

type Document = Omit<SavedMatch, "rows"> & { readonly kind: string; readonly rows: Uint8Array };

/** Up to the year 2248. Much later times are too coarse to count frames by. */
const aWallTime = anAmount(2 ** 43);

const refuse = (): never =>
  fail("bad_option", "options.saved is not what a local room's save() gave, or is damaged.");

export function encodeSavedMatch({ rows, wallMs, keys }: SavedMatch): Bytes {
  const packed = new Writer();
  packed.list([...rows], ([key, value]) => packed.text(key).blob(value));
  const document: Document = { kind: KIND, rows: packed.finish(), wallMs, keys };
  return concat(sealDocument(document));
}

/** @throws `bad_option`, or `room_incompatible` if a later release saved it. */
export function decodeSavedMatch(bytes: Uint8Array): SavedMatch {
  const document = openDocument<Document>([bytes]);
  if (document?.kind !== KIND) return refuse();
  const { rows, wallMs, keys } = document;
  const hasKeys = Array.isArray(keys) && keys.every(aSeatKey[1]);
  if (!(hasKeys && rows instanceof Uint8Array && aWallTime[1](wallMs))) refuse();
  const reader = new Reader(rows);
  try {
    const entries = reader.list(() => [reader.text(), reader.blob()] as const);
    reader.end();
    return { rows: new Map(entries), wallMs, keys };
  } catch {
    return refuse();
  }
}
