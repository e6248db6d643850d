import type { CommittedFrame } from "../../protocol/record-codec.ts";
import type { Emission } from "../../sim/effect.ts";
import type { FrameRecord } from "../../sim/record.ts";
import type { Simulation } from "../../sim/simulation.ts";
import { shorten } from "../../storage/replay/format.ts";
import { restoreFrom, snapshotOf } from "../../storage/replay/playable.ts";
import { framesOf, type Run, type Segment } from "../../storage/replay/read.ts";

/** What is inflated at one time: a segment's snapshot, or one run of its frames. */
export interface Stretch {
  readonly segment: Segment;
  readonly run?: Run;
}

interface Loaded extends Stretch {
  readonly snapshot?: Uint8Array;
  readonly frames: readonly CommittedFrame[];
}

export const stretchesOf = (segments: readonly Segment[]): Stretch[] =>
  segments.flatMap((segment) => [{ segment }, ...segment.runs.map((run) => ({ segment, run }))]);

/** A snapshot and the run after it, so that playback does not wait at the start of a segment. */
const READ_AHEAD = 2;

const load = async ({ segment, run }: Stretch): Promise<Loaded> =>
  run
    ? { segment, run, frames: await framesOf(run) }
    : { segment, snapshot: await snapshotOf(segment), frames: [] };

/** A simulation that moves forward through a replay, which is inflated a little ahead of it. */
export class Cursor {
  readonly simulation: Simulation;
  desyncFrame: number | null = null;
  /** What went into the simulation's frame. A snapshot does not tell. */
  record: FrameRecord | undefined;
  readonly #stretches: readonly Stretch[];
  #next: number;
  #current: Loaded | undefined;
  /** `take` is set once it has loaded, and throws if it could not. */
  #ahead: { take?: () => Loaded; loading: Promise<unknown> }[] = [];

  /** `simulation` gets its state from the first `step`, which enters `stretches[start]`. */
  constructor(simulation: Simulation, stretches: readonly Stretch[], start: number) {
    this.simulation = simulation;
    this.#stretches = stretches;
    this.#next = start;
    this.#readAhead();
  }

  get segment(): Segment | undefined {
    return this.#current?.segment;
  }

  /** Resolves when `step` has something to do. */
  get ready(): Promise<unknown> | undefined {
    return this.#ahead[0]?.loading;
  }

  /** Takes up where `other` is, with a copy of its state. */
  follow(other: Cursor): void {
    this.simulation.copyFrom(other.simulation);
    this.desyncFrame = other.desyncFrame;
    this.record = other.record;
    this.#current = other.#current;
    this.#ahead = [...other.#ahead];
    this.#next = other.#next;
  }

  /**
   * Plays the next frame, or restores the next snapshot and gives no effects. Returns undefined
   * at the end, and until `ready`.
   *
   * @throws `bad_replay` or `game_error`, after which the cursor is of no more use.
   */
  step(checksHash: boolean): Emission[] | undefined {
    const { simulation } = this;
    const { run, frames } = this.#current ?? {};
    const next = run && frames?.[simulation.frame - run.after];
    if (next) {
      const emitted = simulation.step(next.record);
      this.record = next.record;
      const checks = checksHash && next.hash !== null && this.desyncFrame === null;
      if (checks && next.hash !== shorten(simulation.hash(), run.hashBytes)) {
        this.desyncFrame = simulation.frame;
      }
      return emitted;
    }
    const loaded = this.#ahead[0]?.take?.();
    if (!loaded) return undefined;
    this.#ahead.shift();
    this.#current = loaded;
    this.#readAhead();
    if (!loaded.snapshot) return this.step(checksHash);
    if (loaded.segment.frame !== simulation.frame) this.record = undefined;
    restoreFrom(simulation, loaded.segment, loaded.snapshot);
    this.desyncFrame = null;
    return [];
  }

  #readAhead(): void {
    while (this.#ahead.length < READ_AHEAD && this.#next < this.#stretches.length) {
      const entry: { take?: () => Loaded; loading: Promise<unknown> } = {
        loading: load(this.#stretches[this.#next++] as Stretch).then(
          (loaded) => (entry.take = () => loaded),
          (thrown) =>
            (entry.take = () => {
              throw thrown;
            }),
        ),
      };
      this.#ahead.push(entry);
    }
  }
}

/**
 * The nearest recorded frame to `wanted`, and the segment to simulate it from: one that starts
 * `leadIn` frames before it, if the recording has those frames unbroken.
 */
export function startOf(
  segments: readonly Segment[],
  wanted: number,
  leadIn: number,
): { segment: Segment; frame: number } {
  // Where two segments meet, the later one needs no simulation.
  const within = segments.findLastIndex((it) => it.frame <= wanted && wanted <= it.lastFrame);
  const index = within < 0 ? segments.findIndex((it) => it.frame > wanted) : within;
  const [before, segment] = [segments[index - 1], segments[index] as Segment];
  const frame = Math.max(wanted, segment.frame);
  const leadsIn = before?.epoch === segment.epoch && before.lastFrame === segment.frame;
  return { segment: leadsIn && frame - leadIn < segment.frame ? before : segment, frame };
}

/** What went into a frame that a segment starts on, which only the segment before it tells. */
export async function recordOf(
  segments: readonly Segment[],
  frame: number,
): Promise<FrameRecord | undefined> {
  const run = segments.find(({ lastFrame }) => lastFrame === frame)?.runs.at(-1);
  // Damage there is no reason to refuse a seek to the snapshot after it.
  return run && (await framesOf(run).catch(() => [])).at(-1)?.record;
}
