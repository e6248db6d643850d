import { type Bytes, concat } from "../../base/bytes.ts";
import { loadDigest } from "../../base/digest.ts";
import { decodeFrames } from "../../protocol/downstream.ts";
import { framesIn } from "../../protocol/limits.ts";
import { ReplayWriter } from "../../storage/replay/write.ts";
import type { RoomInfo, Segment } from "../messages.ts";

/** Past this, the oldest part is forgotten. */
const MAX_BYTES = 128 << 20;
/** What a frame costs beside its bytes, as an object in memory. */
const FRAME_OVERHEAD_BYTES = 200;
/** A replay file needs far fewer snapshots than stepping back does. */
const REPLAY_SEGMENT_MS = 60_000;

const lastFrameOf = ({ frame, frames }: Segment): number => frame + frames.length;

const bytesOf = (frames: readonly Uint8Array[]): number =>
  frames.reduce((sum, { length }) => sum + length + FRAME_OVERHEAD_BYTES, 0);

/** The match so far, as panes have confirmed it. */
export class Recording {
  /** Oldest first. */
  readonly #segments: Segment[] = [];
  #bytes = 0;

  get firstFrame(): number {
    return this.#segments[0]?.frame ?? 0;
  }

  get lastFrame(): number {
    const last = this.#segments.at(-1);
    return last ? lastFrameOf(last) : 0;
  }

  /** A segment replaces all from its frame on, as after a restore of the room. */
  addSegment(segment: Segment): void {
    const segments = this.#segments;
    while ((segments.at(-1)?.frame ?? -1) >= segment.frame) this.#forget(segments.pop());
    const last = segments.at(-1);
    if (last) this.#bytes -= bytesOf(last.frames.splice(segment.frame - last.frame));
    segments.push(segment);
    this.#bytes += bytesOf([segment.snapshot]);
    while (this.#bytes > MAX_BYTES && segments.length > 1) this.#forget(segments.shift());
  }

  addFrames(frames: readonly Uint8Array[]): void {
    const last = this.#segments.at(-1);
    if (!last) return;
    for (const frame of frames) last.frames.push(frame);
    this.#bytes += bytesOf(frames);
  }

  /** The newest recorded frame up to `wanted`, or else the first, with the segment that has it. */
  find(wanted: number): { segment: Segment; frame: number } | undefined {
    // Where two segments meet, the earlier one also has the frame before.
    const segment =
      this.#segments.find((it) => it.frame <= wanted && wanted <= lastFrameOf(it)) ??
      this.#segments.findLast(({ frame }) => frame <= wanted) ??
      this.#segments[0];
    return (
      segment && { segment, frame: Math.max(segment.frame, Math.min(wanted, lastFrameOf(segment))) }
    );
  }

  /** The recorded frame next to `frame`, in a direction. State mode sends only some frames. */
  neighbourOf(frame: number, direction: 1 | -1): number {
    const found = this.find(frame + direction)?.frame ?? frame;
    if (direction < 0 || found > frame) return found;
    return this.#segments.find((it) => it.frame > frame)?.frame ?? frame;
  }

  async toReplay({ identity, tickRate, payload, roomId }: RoomInfo): Promise<Bytes> {
    const segments = this.#segments.map((segment) => ({ ...segment, frames: [...segment.frames] }));
    await loadDigest();
    const writer = new ReplayWriter(4);
    const pieces = [await writer.header({ payload, roomId })];
    let started: Segment | undefined;
    for (const segment of segments) {
      const { epoch, frame, snapshot, frames } = segment;
      const continues = started?.epoch === epoch && writer.frame === frame;
      if (!continues || frame - (started?.frame ?? 0) >= framesIn(REPLAY_SEGMENT_MS, tickRate)) {
        pieces.push(await writer.segment({ identity, tickRate, epoch, frame }, snapshot));
        started = segment;
      }
      for (const committed of frames.flatMap(decodeFrames)) {
        if (writer.add(committed)) pieces.push(await writer.flush());
      }
    }
    return concat([...pieces, await writer.end()]);
  }

  #forget(segment: Segment | undefined): void {
    if (segment) this.#bytes -= bytesOf([segment.snapshot]) + bytesOf(segment.frames);
  }
}
