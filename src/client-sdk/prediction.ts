import type { Emission } from "../sim/effect.ts";
import { type InputEntry, takeInput } from "../sim/input/queue.ts";
import type { Culling } from "../sim/interest/declaration.ts";
import {
  type Command,
  emptyRecord,
  type FrameRecord,
  NO_RECORD,
  recordInput,
} from "../sim/record.ts";
import { memberOf } from "../sim/roster.ts";
import type { Simulation } from "../sim/simulation.ts";
import { asksToSleep, timeOf } from "../sim/sleep.ts";
import { type Guesser, Timeline } from "../sim/timeline.ts";
import type { Emitter } from "./emitter.ts";
import { FrozenStates } from "./frozen-states.ts";
import type { Outbox } from "./input/outbox.ts";
import type { Presenter } from "./presentation/presenter.ts";

/** The other players' inputs for a frame that have come, by player id. */
type InputsAt = (frame: number) => ReadonlyMap<number, readonly InputEntry[]> | undefined;

const isUnguessed = (entry: { guessed?: boolean }): boolean => !entry.guessed;

/**
 * Runs the game ahead of the room. It guesses records by the room's own rules: this player's
 * unsettled inputs, those of others that the mode knows, and the missing-input rule for the rest.
 */
export class Prediction implements Guesser {
  readonly timeline: Timeline;
  readonly frozenStates: FrozenStates;
  readonly culling: Culling | undefined;
  playerId: number | null = null;
  /** The match's time when this player last woke it. */
  wakeTimeMs = 0;
  readonly #outbox: Outbox;
  readonly #emitter: Emitter;
  readonly #presenter: Presenter;
  readonly #inputsAt: InputsAt | undefined;
  /** The confirmed frame on which predicting threw. It is tried again after the next. */
  #threwAfterFrame = -1;

  constructor(
    confirmed: Simulation,
    { outbox, emitter }: { outbox: Outbox; emitter: Emitter },
    presenter: Presenter,
    inputsAt?: InputsAt,
  ) {
    this.timeline = new Timeline(confirmed, this);
    this.frozenStates = new FrozenStates(emitter);
    this.#outbox = outbox;
    this.#emitter = emitter;
    this.#presenter = presenter;
    this.#inputsAt = inputsAt;
    this.culling = presenter.watchAs(this)?.culling;
  }

  /** The prediction at `frame`, or the confirmed simulation while the game throws on a guess. */
  at(frame: number): Simulation {
    const { confirmed } = this.timeline;
    if (this.#threwAfterFrame === confirmed.frame) return confirmed;
    try {
      return this.timeline.predict(frame);
    } catch (thrown) {
      if (this.frozenStates.explains(thrown)) return this.at(frame);
      const repeated = this.#threwAfterFrame === confirmed.frame - 1;
      this.#threwAfterFrame = confirmed.frame;
      this.#presenter.capture(confirmed);
      if (!repeated) this.#emitter.emit("error", thrown);
      return confirmed;
    }
  }

  rewind(): void {
    for (const entry of this.#outbox.entries) entry.guessed = false;
    this.#presenter.effects.rewind();
  }

  guess(predicted: Simulation): FrameRecord {
    this.frozenStates.thaw(predicted);
    const frame = predicted.frame + 1;
    const others = this.#inputsAt?.(frame);
    const isDue = (this.#outbox.entries.find(isUnguessed)?.frame ?? Infinity) <= frame;
    return isDue || others || asksToSleep(predicted)
      ? this.#recordOf(predicted, isDue, others)
      : NO_RECORD;
  }

  /** `isDue`: this player has an input for the frame. */
  #recordOf(predicted: Simulation, isDue: boolean, others: ReturnType<InputsAt>): FrameRecord {
    const { roster } = predicted;
    const { layout } = predicted.game;
    const record = emptyRecord();
    const frame = predicted.frame + 1;
    const sleptMs = asksToSleep(predicted) ? Math.round(this.wakeTimeMs - timeOf(predicted, 1)) : 0;
    if (sleptMs > 0) record.sleptMs = sleptMs;
    const unguessed = this.#outbox.entries.filter(isUnguessed);
    // Only those who do something new are visited, in the roster's order.
    const ids = others ? [...others.keys()].filter((id) => id !== this.playerId) : [];
    if (isDue && this.playerId !== null) ids.push(this.playerId);
    for (const id of ids.sort((a, b) => a - b)) {
      const member = memberOf(roster, id);
      if (!member) continue;
      const mine = id === this.playerId;
      const queue = mine ? unguessed : (others?.get(id) ?? []);
      const { values, commands, seen, count } = takeInput(layout, member.values, queue, frame);
      if (mine) for (const entry of unguessed.slice(0, count)) entry.guessed = true;
      recordInput(record, layout, member, values, this.predictable(commands), seen);
    }
    return record;
  }

  stepped(predicted: Simulation, emitted: Emission[]): void {
    this.#presenter.predicted(predicted, emitted);
  }

  /** Those of a player's commands that go into the guess. */
  protected predictable(commands: readonly Command[]): readonly Command[] {
    return commands;
  }
}
