import { same } from "../base/equal.ts";
import type { Emission } from "./effect.ts";
import type { Culling } from "./interest/declaration.ts";
import { withExactMath } from "./math/scope.ts";
import type { FrameRecord, HookInput } from "./record.ts";
import { Simulation } from "./simulation.ts";

/** Supplies the records that prediction runs on, and sees what comes of them. */
export interface Guesser {
  /** What the prediction may skip. */
  readonly culling?: Culling | undefined;
  /** The prediction starts again from the confirmed frame. */
  rewind(): void;
  /** The best guess for the frame after `predicted`'s. */
  guess(predicted: Simulation): FrameRecord;
  stepped(predicted: Simulation, emitted: Emission[]): void;
  /** The last guess's command at this place threw. Whether later guesses will leave it out. */
  leavesOut?(place: number, thrown: unknown): boolean;
}

/** The server's events have no slot. */
type Sent = Partial<HookInput & { slot: number }>;

/** What a prediction leaves out of its guesses, having tried it. */
interface LeftOut {
  /** Commands that the game refused, each as its frame and its place in that frame's guess. */
  readonly refused: readonly string[];
  /** By slot: the frame from which none of that sender's count. */
  readonly muted: ReadonlyMap<unknown, number>;
}

function without({ refused, muted }: LeftOut, guess: FrameRecord, frame: number): FrameRecord {
  const isHeard = (it: Sent): boolean => frame < (muted.get(it.slot) ?? Infinity);
  return {
    ...guess,
    events: guess.events.filter(isHeard),
    commands: guess.commands.filter((it, i) => isHeard(it) && !refused.includes(`${frame} ${i}`)),
  };
}

/** Each one costs a pass over the whole prediction. */
const MAX_PREDICTED_REFUSALS = 3;

/**
 * A confirmed simulation, the records guessed after it, and the prediction that the two give.
 *
 *     confirmed ─ guess ─ guess ─ guess ─▶ predicted
 *
 * While guesses prove right, each simulation steps once a frame. A wrong one only marks the
 * prediction stale: it is rebuilt when next asked for, once, however many corrections came.
 */
export class Timeline {
  readonly confirmed: Simulation;
  readonly #guesser: Guesser;
  #predicted: Simulation | undefined;
  #guesses: FrameRecord[] = [];
  #stale = true;
  #wrong = false;
  rollbacks = 0;
  resimulatedFrames = 0;

  constructor(confirmed: Simulation, guesser: Guesser) {
    this.confirmed = confirmed;
    this.#guesser = guesser;
  }

  /** Whether the prediction has parted from the truth, and waits to be rebuilt. */
  get stale(): boolean {
    return this.#stale;
  }

  /** The newest frame that has been guessed, or else the confirmed one. */
  get frame(): number {
    return this.confirmed.frame + this.#guesses.length;
  }

  /** Steps the confirmed simulation by the true record of its next frame. */
  commit(record: FrameRecord): Emission[] {
    const guess = this.#guesses.shift();
    // A prediction that was kept would fall ever further behind with what it skips.
    if (this.#guesser.culling?.hasCulled || !same(guess, record)) {
      this.#stale = true;
      if (guess) this.#wrong = true;
    }
    return this.confirmed.step(record);
  }

  /** Something was learnt about `frame` that its guess, if it has one yet, did not know. */
  revise(frame: number): void {
    if (frame <= this.frame) this.#stale = this.#wrong = true;
  }

  /** The confirmed simulation was replaced, so nothing guessed from it holds. */
  restart(): void {
    this.#guesses = [];
    this.#stale = true;
  }

  /** Frees the prediction's state. The confirmed simulation is its owner's to free. */
  dispose(): void {
    this.#predicted?.dispose();
    this.restart();
  }

  /**
   * The prediction, brought up to `frame` or to the end of the match.
   *
   * @throws `game_error` if a guess makes the game throw elsewhere. The next call starts afresh.
   */
  predict(frame: number): Simulation {
    this.#predicted ??= new Simulation(this.confirmed.game);
    const predicted = this.#predicted;
    const { culling } = this.#guesser;
    predicted.culling = culling;
    if (this.#stale || predicted.frame < frame) withExactMath(() => this.#run(predicted, frame));
    if (culling?.isOutrun()) {
      this.revise(0);
      withExactMath(() => this.#run(predicted, frame));
    }
    return predicted;
  }

  /**
   * A command or an event that throws or is refused is left out, as the room will leave it out. After
   * a throw, or a few refusals, so is the rest of its sender's: a flood then costs one more pass.
   */
  #run(predicted: Simulation, frame: number, leftOut?: LeftOut): void {
    const stale = this.#stale;
    this.#stale = true;
    if (stale) {
      if (this.#wrong) this.rollbacks++;
      this.resimulatedFrames += this.#guesses.length;
      this.#wrong = false;
      this.#guesses = [];
      this.#guesser.rewind();
      predicted.culling?.rewind(this.confirmed);
      predicted.copyFrom(this.confirmed);
    }
    while (predicted.frame < frame && predicted.result === null) {
      const whole = this.#guesser.guess(predicted);
      const next = predicted.frame + 1;
      const guess = leftOut ? without(leftOut, whole, next) : whole;
      this.#guesses.push(guess);
      try {
        const emitted = predicted.step(guess);
        this.#guesser.stepped(predicted, predicted.culling?.stepped(predicted, emitted) ?? emitted);
      } catch (thrown) {
        const culprit = predicted.culprit as Sent | undefined;
        if (!culprit) throw thrown;
        const place = (whole.commands as Sent[]).indexOf(culprit);
        const refused = [...(leftOut?.refused ?? [])];
        const muted = new Map(leftOut?.muted);
        if (!this.#guesser.leavesOut?.(place, thrown)) {
          if (predicted.refusal !== undefined && refused.length < MAX_PREDICTED_REFUSALS) {
            refused.push(`${next} ${place}`);
          } else muted.set(culprit.slot, next);
        }
        this.#run(predicted, frame, { refused, muted });
        return;
      }
    }
    this.#stale = false;
  }
}
