// The envelope of a replay, read with no trust in it.
import { type Bytes, concat, Reader } from "../../base/bytes.ts";
import { fail, messageOf, RollroomError } from "../../base/error.ts";
import { checksum, MAGIC, MAX_CONTENT_BYTES, REPLAY_FORMAT, SECTION_HEAD_BYTES } from "./format.ts";

export interface Section {
  /** Of its file. */
  readonly format: number;
  readonly kind: number;
  /** Its place in the file. */
  readonly at: number;
  readonly body: Uint8Array;
}

/** Fed in slices, since some engines inflate all that they are given before any of it is read. */
const SLICE_BYTES = 16 << 10;
const QUOTED_CHARACTERS = 300;

export const damaged = (at: number, why: string): never =>
  fail(
    "bad_replay",
    `The replay is damaged at byte ${at}: ${why}. Fetch it again, or cut the file to ${at} bytes to play what comes before.`,
  );

/** Whatever goes wrong in `read` is damage to this section. */
export async function within<T>({ at }: Section, read: () => T | Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (thrown) {
    if (thrown instanceof RollroomError && thrown.code === "bad_replay") throw thrown;
    return damaged(at, messageOf(thrown).replace(/^Malformed data: |\.$/g, ""));
  }
}

/** What people most often have in hand instead of a replay. */
function whatItIs(bytes: Uint8Array): string {
  const text = new TextDecoder().decode(bytes.subarray(0, QUOTED_CHARACTERS)).trim();
  if (!text) return "it is empty";
  if (/^.{0,8}R\0?R\0?P/s.test(text)) {
    return "it was one, but has been saved as text. Copy or download it as a binary file";
  }
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) return "it is gzipped. Unpack it first";
  if (/^\{\s*"error"/.test(text)) return `it is a server's refusal, ${text.replace(/\p{C}/gu, "")}`;
  return "it does not start as one does";
}

/** Those that are whole: a cut file just has fewer. */
export function* readSections(bytes: Uint8Array): Generator<Section> {
  if (!bytes.length || MAGIC.some((byte, i) => i < bytes.length && bytes[i] !== byte)) {
    fail("bad_replay", `This is not a Rollroom replay: ${whatItIs(bytes)}.`);
  }
  const format = bytes[MAGIC.length] ?? REPLAY_FORMAT;
  if (format < 1 || format > REPLAY_FORMAT) {
    fail(
      "bad_replay",
      `The replay is in format ${format}, and this release of Rollroom reads up to ${REPLAY_FORMAT}. Upgrade Rollroom.`,
    );
  }
  const reader = new Reader(bytes);
  for (reader.at = MAGIC.length + 1; reader.left >= SECTION_HEAD_BYTES; ) {
    const { at } = reader;
    const [kind, length, sum] = [reader.u8(), reader.u32(), reader.u32()];
    if (checksum(bytes.subarray(at, reader.at)) !== reader.u32()) damaged(at, "a checksum fails");
    if (length > reader.left) return;
    const body = reader.raw(length);
    if (checksum(body) !== sum) damaged(at, "a checksum fails");
    yield { format, kind, at, body };
  }
}

export const labelOf = ({ body }: Section): Uint8Array => new Reader(body).blob();

export async function contentOf({ body }: Section): Promise<Bytes> {
  const source = new Reader(body);
  source.blob();
  const inflated = new ReadableStream<BufferSource>({
    pull(controller) {
      if (source.left) controller.enqueue(source.raw(Math.min(source.left, SLICE_BYTES)) as Bytes);
      else controller.close();
    },
  })
    .pipeThrough(new DecompressionStream("deflate"))
    .getReader();
  const chunks: Uint8Array[] = [];
  for (let length = 0; length <= MAX_CONTENT_BYTES; ) {
    const { value } = await inflated.read().catch(() => fail("bad_message", "it does not inflate"));
    if (!value) return concat(chunks);
    chunks.push(value);
    length += value.length;
  }
  await inflated.cancel();
  throw new Error(`a section holds over ${MAX_CONTENT_BYTES} bytes`);
}
