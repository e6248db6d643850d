import { Reader, Writer } from "../../src/base/bytes.ts";
import { loadDigest } from "../../src/base/digest.ts";

await loadDigest();

export function bytesOf(store, state) {
  const writer = new Writer();
  store.write(writer, state);
  return writer.finish();
}

export function fromBytes(store, bytes) {
  const reader = new Reader(bytes);
  const state = store.read(reader);
  reader.end();
  return state;
}

export const viaBytes = (store, state) => fromBytes(store, bytesOf(store, state));

/** Far faster than `toEqual` on megabytes. */
export const sameBytes = (a, b) => Buffer.compare(a, b) === 0;

/** The code and the message of what `run` throws. */
export function failure(run) {
  try {
    run();
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
  return "nothing was thrown";
}
