// A document's body. MessagePack's strings are UTF-8, which has no form for half a surrogate pair,
// and its decoder drops a leading U+FEFF. Such a string is stored as JSON, in an extension.
import { decode, Encoder, ExtData, ExtensionCodec } from "@msgpack/msgpack";
import { fromUtf8, utf8 } from "../base/bytes.ts";
import { fromJson } from "../base/json.ts";

const JSON_STRING = 0;
const CHANGED_BY_UTF8 = /^\uFEFF|\p{Surrogate}/u;
const MAX_ITEMS = 4096;

/** Keys are left as they are: they are the names of our own fields. */
function withExactStrings(value: unknown): unknown {
  if (typeof value === "string" && CHANGED_BY_UTF8.test(value)) {
    return new ExtData(JSON_STRING, utf8(JSON.stringify(value)));
  }
  if (typeof value !== "object" || !value || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) return value.map(withExactStrings);
  const copy: Record<string, unknown> = { ...value };
  for (const key of Object.keys(copy)) copy[key] = withExactStrings(copy[key]);
  return copy;
}

/** An encoder costs more to make than a batch does to encode. One that has grown past this is let go. */
const KEPT_ENCODER_BYTES = 64 << 10;
let encoder: Encoder | undefined;

/** A view that holds until the next call, which saves a copy of a large snapshot. */
export function encodeBody(document: object): Uint8Array {
  encoder ??= new Encoder();
  const body = encoder.encodeSharedRef(withExactStrings(document));
  if (body.length > KEPT_ENCODER_BYTES) encoder = undefined;
  return body;
}

/** The document's byte arrays are views of `body`. */
export function decodeBody(body: Uint8Array): unknown {
  const extensionCodec = new ExtensionCodec();
  extensionCodec.register({
    type: JSON_STRING,
    encode: () => null,
    decode: (bytes) => fromJson(fromUtf8(bytes)),
  });
  return decode(body, {
    extensionCodec,
    maxStrLength: body.length,
    maxBinLength: body.length,
    maxExtLength: body.length,
    maxArrayLength: MAX_ITEMS,
    maxMapLength: MAX_ITEMS,
  });
}
