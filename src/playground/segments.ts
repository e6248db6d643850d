/** A snapshot, and the frames after it as FRAMES messages. */
export interface Segment {
  readonly epoch: number;
  readonly frame: number;
  readonly snapshot: Uint8Array;
  readonly frames: Uint8Array[];
}

/** The most frames that showing a past one has to step, unless snapshots are large. */
const SEGMENT_FRAMES = 120;
const SNAPSHOT_BYTES_PER_FRAME = 1000;

export const lastFrameOf = ({ frame, frames }: Segment): number => frame + frames.length;

/** The frame from which another snapshot is worth its bytes. */
export const nextSnapshotFrame = ({ frame, snapshot }: Segment): number =>
  frame + Math.max(SEGMENT_FRAMES, snapshot.length / SNAPSHOT_BYTES_PER_FRAME);
