import { same } from "../base/equal.ts";
import type { Emission } from "../sim/effect.ts";
import { type InputEntry, takeInput } from "../sim/input/queue.ts";
import type { Culling } from "../sim/interest/declaration.ts";
import { type Command, emptyRecord, type FrameRecord, recordInput } from "../sim/record.ts";
import { memberOf } from "../sim/roster.ts";
import type { Simulation } from "../sim/simulation.ts";
import { asksToSleep, timeOf } from "../sim/sleep.ts";
import { type Guesser, Timeline } from "../sim/timeline.ts";
import type { Emitter } from "./emitter.ts";
import { FrozenStates } from "./frozen-states.ts";
import type { Outbox } from "./input/outbox.ts";
import type { Presenter } from "./presentation/presenter.ts";

/** What a mode knows that makes for better guesses. */
export interface PredictionHooks {
  /** The other players' inputs for a frame that have come, by player id. */
  inputsAt?(frame: number): ReadonlyMap<number, readonly InputEntry[]> | undefined;
  /** The last of the player's unsettled inputs that the starting state holds already. */
  includedSeq?(): number;
  /** The prediction is starting over, and all effects have been put in doubt. */
  rewound?(): void;
}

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
  readonly #hooks: PredictionHooks;
  /** The confirmed frame on which predicting threw. It is tried again after the next. */
  #threwAfterFrame = -1;
  /** The player's commands that draw a random number which only the room knows. */
  readonly #unpredictable = new WeakSet<Command>();
  /** The player's commands in the last guess. */
  #guessedCommands: readonly Command[] = [];
  /** An earlier frame of the prediction drew such a number, and all since may hang on it. */
  #invented = false;

  constructor(
    confirmed: Simulation,
    { outbox, emitter }: { outbox: Outbox; emitter: Emitter },
    presenter: Presenter,
    hooks: PredictionHooks,
  ) {
    this.timeline = new Timeline(confirmed, this);
    this.frozenStates = new FrozenStates(emitter);
    this.#outbox = outbox;
    this.#emitter = emitter;
    this.#presenter = presenter;
    this.#hooks = hooks;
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
    const includedSeq = this.#hooks.includedSeq?.() ?? 0;
    for (const entry of this.#outbox.entries) {
      entry.guessed = entry.seq > 0 && entry.seq <= includedSeq;
    }
    this.#invented = false;
    this.#presenter.effects.rewind();
    this.#hooks.rewound?.();
  }

  guess(predicted: Simulation): FrameRecord {
    this.frozenStates.thaw(predicted);
    const { roster } = predicted;
    const { layout } = predicted.game;
    const record = emptyRecord();
    const frame = predicted.frame + 1;
    const sleptMs = asksToSleep(predicted) ? Math.round(this.wakeTimeMs - timeOf(predicted, 1)) : 0;
    if (sleptMs > 0) record.sleptMs = sleptMs;
    const unguessed = this.#outbox.entries.filter((entry) => !entry.guessed);
    const others = this.#hooks.inputsAt?.(frame);
    // Only those who do something new are visited, in the roster's order.
    const ids = others ? [...others.keys()].filter((id) => id !== this.playerId) : [];
    if (this.playerId !== null && unguessed[0] && unguessed[0].frame <= frame) {
      ids.push(this.playerId);
    }
    for (const id of ids.sort((a, b) => a - b)) {
      const member = memberOf(roster, id);
      if (!member) continue;
      const mine = id === this.playerId;
      const queue = mine ? unguessed : (others?.get(id) ?? []);
      const { values, commands, seen, count } = takeInput(layout, member.values, queue, frame);
      if (mine) {
        for (const entry of unguessed.slice(0, count)) entry.guessed = true;
        this.#guessedCommands = commands.filter((command) => !this.#unpredictable.has(command));
      }
      recordInput(record, layout, member, values, mine ? this.#guessedCommands : commands, seen);
    }
    return record;
  }

  stepped(predicted: Simulation, emitted: Emission[]): void {
    const { constants, checkpoint } = predicted;
    this.#presenter.predicted(
      predicted,
      this.#invented ? emitted.map((emission) => ({ ...emission, invented: true })) : emitted,
    );
    this.#invented ||= !!constants.partial && !same(checkpoint, this.timeline.confirmed.checkpoint);
  }

  /** Only where the mode hides the generator, and there a guess has no commands but the player's. */
  leaveOut(place: number): void {
    this.#unpredictable.add(this.#guessedCommands[place] as Command);
  }
}
