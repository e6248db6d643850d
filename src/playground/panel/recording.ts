import { type Bytes, concat } from "../../base/bytes.ts";
import { loadDigest } from "../../base/digest.ts";
import { decodeFrames } from "../../protocol/downstream.ts";
import { framesIn } from "../../protocol/limits.ts";
import { ReplayWriter } from "../../storage/replay/write.ts";
import type { RoomInfo } from "../messages.ts";
import { lastFrameOf, nextSnapshotFrame, type Segment } from "../segments.ts";

/** Past this, the oldest part is forgotten. */
const MAX_BYTES = 128 << 20;
/** What a frame costs beside its bytes, as an object in memory. */
const FRAME_OVERHEAD_BYTES = 200;
/** A replay file needs far fewer snapshots than stepping back does. */
const REPLAY_SEGMENT_MS = 60_000;

const bytesOf = (frames: readonly Uint8Array[]): number =>
  frames.reduce((sum, { length }) => sum + length + FRAME_OVERHEAD_BYTES, 0);

/** The match so far. Every pane sends what it confirms, each at its own pace, and each frame is kept once. */
export class Recording {
  /** Oldest first. None runs past the start of the next. */
  readonly #segments: Segment[] = [];
  #bytes = 0;

  get firstFrame(): number {
    return this.#segments[0]?.frame ?? 0;
  }

  get lastFrame(): number {
    const last = this.#segments.at(-1);
    return last ? lastFrameOf(last) : 0;
  }

  /** How many frames between the first and the last no pane has sent. */
  get missingFrames(): number {
    const recorded = this.#segments.reduce((sum, { frames }) => sum + frames.length, 0);
    return this.lastFrame - this.firstFrame - recorded;
  }

  addSegment(segment: Segment): void {
    const segments = this.#segments;
    const { epoch, frame } = segment;
    const newestEpoch = segments.at(-1)?.epoch ?? epoch;
    if (epoch < newestEpoch) return;
    // A restored room has undone all from this frame on.
    const isUndone = (it: Segment): boolean => it.epoch < epoch && it.frame >= frame;
    let at = segments.findLastIndex((it) => it.frame <= frame && !isUndone(it));
    const earlier = segments[at++];
    const isHeld = earlier?.epoch === epoch && frame <= lastFrameOf(earlier);
    if (isHeld && frame < nextSnapshotFrame(earlier)) return;
    while (segments[at] && isUndone(segments[at] as Segment))
      this.#forget(segments.splice(at, 1)[0]);
    const later = earlier?.frames.splice(frame - earlier.frame) ?? [];
    if (!isHeld) this.#bytes -= bytesOf(later);
    segments.splice(at, 0, { ...segment, frames: isHeld ? later : [] });
    this.#bytes += bytesOf([segment.snapshot]);
    while (this.#bytes > MAX_BYTES && segments.length > 1) this.#forget(segments.shift());
  }

  /** `frames` follow the frame `after`. */
  addFrames(epoch: number, after: number, frames: readonly Uint8Array[]): void {
    for (const [index, bytes] of frames.entries()) {
      const segment = this.#segments.findLast(({ frame }) => frame <= after + index);
      if (segment?.epoch !== epoch || lastFrameOf(segment) !== after + index) continue;
      segment.frames.push(bytes);
      this.#bytes += bytesOf([bytes]);
    }
  }

  /** The segments of the epochs before this one. */
  before(epoch: number): Segment[] {
    return this.#segments.filter((it) => it.epoch < epoch);
  }

  forgetBefore(epoch: number): void {
    for (const segment of this.#segments.splice(0, this.before(epoch).length))
      this.#forget(segment);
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
