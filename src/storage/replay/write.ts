import { type Bytes, concat, utf8, Writer } from "../../base/bytes.ts";
import type { Identity } from "../../protocol/identity.ts";
import { snapshotFrame } from "../../protocol/snapshot.ts";
import { type StoredFrame, writeStoredFrame } from "../frames.ts";
import {
  checksum,
  END,
  FRAMES,
  FRAMES_PER_SECTION,
  HEADER,
  MAGIC,
  REPLAY_FORMAT,
  type ReplayHeader,
  SEGMENT,
  type SegmentLabel,
} from "./format.ts";

/** Frames full of commands end a section early. */
const RECORD_BYTES_PER_SECTION = 1 << 20;

async function deflate(content: Uint8Array): Promise<Bytes> {
  const stream = new Blob([content as Bytes])
    .stream()
    .pipeThrough(new CompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Makes a file piece by piece, in the order of its methods. `loadDigest` must have finished. */
export class ReplayWriter {
  /** The last frame that it was given. */
  frame = 0;
  readonly #hashBytes: number;
  #sections = 0;
  #count = 0;
  #hashes = new Writer();
  #records = new Writer();

  constructor(hashBytes: number) {
    this.#hashBytes = hashBytes;
  }

  async header(header: ReplayHeader): Promise<Bytes> {
    const section = await this.#section(HEADER, utf8(""), utf8(JSON.stringify(header)));
    return concat([Uint8Array.of(...MAGIC, REPLAY_FORMAT), section]);
  }

  async segment(label: SegmentLabel, snapshot: Uint8Array): Promise<Bytes> {
    const frames = await this.flush();
    this.frame = label.frame;
    return concat([frames, await this.#section(SEGMENT, utf8(JSON.stringify(label)), snapshot)]);
  }

  /** Returns whether it is time to `flush`. */
  add({ record, hash }: StoredFrame): boolean {
    this.frame++;
    for (let i = 0; hash !== null && i < this.#hashBytes; i++) this.#hashes.u8(hash >>> (8 * i));
    writeStoredFrame(this.#records.u8(+(hash !== null)), { record, hash: null });
    return ++this.#count >= FRAMES_PER_SECTION || this.#records.length >= RECORD_BYTES_PER_SECTION;
  }

  async flush(): Promise<Bytes> {
    if (!this.#count) return concat([]);
    const label = new Writer().uint(this.frame - this.#count).uint(this.#count);
    label.u8(this.#hashBytes).raw(this.#hashes.finish());
    const records = this.#records.finish();
    this.#count = 0;
    this.#hashes = new Writer();
    this.#records = new Writer();
    return this.#section(FRAMES, label.finish(), records);
  }

  async end(): Promise<Bytes> {
    const frames = await this.flush();
    return concat([frames, await this.#section(END, new Writer().uint(this.#sections).finish())]);
  }

  async #section(kind: number, label: Uint8Array, content?: Uint8Array): Promise<Bytes> {
    this.#sections++;
    const body = new Writer().blob(label);
    if (content) body.raw(await deflate(content));
    const bytes = body.finish();
    const head = new Writer().u8(kind).u32(bytes.length).u32(checksum(bytes));
    return concat([head.u32(checksum(head.finish())).finish(), bytes]);
  }
}

/** A stretch of one match: a snapshot, and the frames after it. */
interface Clip extends ReplayHeader {
  readonly identity: Identity;
  readonly tickRate: number;
  /** Default: 1. */
  readonly epoch?: number;
  /** As `encodeSnapshot` makes it. */
  readonly snapshot: Uint8Array;
  readonly frames: Iterable<StoredFrame>;
  /** A snapshot of the last frame. With it, `verifyReplay` also names the values that differ. */
  readonly lastSnapshot?: Uint8Array | undefined;
}

/** A whole replay file, with all 32 bits of each hash. `loadDigest` must have finished. */
export async function writeReplay(clip: Clip): Promise<Bytes> {
  const { identity, tickRate, epoch = 1, snapshot, frames, lastSnapshot, ...header } = clip;
  const writer = new ReplayWriter(4);
  const segment = (bytes: Uint8Array): Promise<Bytes> =>
    writer.segment({ identity, tickRate, epoch, frame: snapshotFrame(bytes) }, bytes);
  const pieces = [await writer.header(header), await segment(snapshot)];
  for (const frame of frames) if (writer.add(frame)) pieces.push(await writer.flush());
  if (lastSnapshot) pieces.push(await segment(lastSnapshot));
  return concat([...pieces, await writer.end()]);
}
