import type { CommittedFrame } from "../../protocol/record-codec.ts";
import { shorten } from "../../protocol/replay/format.ts";
import { restoreFrom, snapshotOf } from "../../protocol/replay/playable.ts";
import { framesOf, type Run, type Segment } from "../../protocol/replay/read.ts";
import type { Emission } from "../../sim/effect.ts";
import type { Simulation } from "../../sim/simulation.ts";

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
