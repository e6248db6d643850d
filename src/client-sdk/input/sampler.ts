import { utf8 } from "../../base/bytes.ts";
import { same } from "../../base/equal.ts";
import { fail } from "../../base/error.ts";
import { COMMAND_BYTES_PER_MS, MAX_COMMANDS_PER_FRAME } from "../../protocol/limits.ts";
import type { Game } from "../../sim/game-types.ts";
import type { InputField } from "../../sim/input/fields.ts";
import { type InputLayout, isBoolean, isMomentary, type Values } from "../../sim/input/layout.ts";
import type { InputEntry, SentCommand } from "../../sim/input/queue.ts";
import { clamp, roundSteps, stepsOf } from "../../sim/input/steps.ts";

/** How many frames' worth of taps or delta may wait in a field, and how many commands. */
const MAX_BACKLOG = 256;
/** An input that goes anyway takes along the throttled fields that are two thirds due. */
const RIDER_HASTE = 1.5;

export interface Sample extends Omit<InputEntry, "frame"> {
  /** A request was taken out of it, which may be all that it was sampled for. */
  readonly hadRequest?: boolean;
}

/**
 * Turns `setInput` calls, which come at any rate, into at most one input a frame. Each field has
 * its own backlog, so a string of taps never holds up movement.
 */
export class Sampler {
  /** The value that each held field is heading for. */
  readonly wanted: number[];
  /** From this frame on, no throttled field keeps a value that was sent for an earlier one. */
  exactFrame = Infinity;
  /** Edges of a button, presses, or steps of a delta, not sampled yet. */
  readonly backlog: number[];
  commands: SentCommand[] = [];
  readonly #layout: InputLayout;
  readonly #tickRate: number;
  readonly #drop: (sample: Sample) => void;
  #last: Values;
  /** The frame for which each field's last change was sent. */
  #sentFrames: number[] = [];
  #commandsAtMs = 0;

  constructor({ layout, tickRate }: Game, drop: (sample: Sample) => void) {
    this.#tickRate = tickRate;
    this.#layout = layout;
    this.#drop = drop;
    this.#last = layout.neutral;
    this.wanted = [...layout.neutral];
    this.backlog = layout.neutral.map(() => 0);
  }

  set(input: object): void {
    for (const [i, steps] of stepsOf(this.#layout, input)) this.#change(i, steps);
  }

  /** The next sample holds nothing back, since there may be no other for a long time. */
  hurry(): void {
    this.#sentFrames = [];
  }

  release(): void {
    this.hurry();
    this.#layout.release(this.wanted).forEach((value, i) => {
      this.#change(i, value);
    });
  }

  command(command: SentCommand): void {
    if (this.commands.length >= MAX_BACKLOG) {
      fail("rate_limited", `${MAX_BACKLOG} commands are waiting to be sent. Send fewer.`);
    }
    this.commands.push(command);
  }

  /** The input for `frame`; undefined, unless `always`, if the missing-input rule gives the same. */
  sample(nowMs: number, frame: number, always = false): Sample | undefined {
    const { fields } = this.#layout;
    const exact = fields.map((field, i) => {
      const backlog = this.backlog[i] as number;
      const taken = clamp(Math.trunc(backlog), field.min, field.max) || 0;
      if (field.kind === "button" || isMomentary(field)) this.backlog[i] = backlog - taken;
      if (field.kind === "button") return (this.#last[i] as number) ^ taken;
      return isMomentary(field) ? taken : (this.wanted[i] as number);
    });
    const commands = this.commands.splice(
      0,
      nowMs < this.#commandsAtMs ? 0 : MAX_COMMANDS_PER_FRAME,
    );
    for (const { json } of commands) {
      const fromMs = Math.max(this.#commandsAtMs, nowMs);
      this.#commandsAtMs = fromMs + (utf8(json).length + 4) / COMMAND_BYTES_PER_MS;
    }
    const assumed = this.#layout.carry(this.#last);
    const urgent =
      always || commands.length || fields.some((it, i) => isBoolean(it) && exact[i] !== assumed[i]);
    const throttled = (haste: number): Values =>
      exact.map((value, i) => {
        const sentFrame = this.#sentFrames[i] ?? -Infinity;
        const due = urgent || (sentFrame < this.exactFrame && this.exactFrame <= frame);
        // The frame goes back when a room is restored.
        const ageSeconds = due ? Infinity : (haste * Math.abs(frame - sentFrame)) / this.#tickRate;
        return fields[i]?.throttle?.(value, assumed[i] as number, ageSeconds) ?? value;
      });
    this.#last = assumed;
    if (!urgent && same(throttled(1), assumed)) return undefined;
    const values = throttled(RIDER_HASTE);
    values.forEach((value, i) => {
      if (value !== assumed[i]) this.#sentFrames[i] = frame;
    });
    this.#last = values;
    return { values, commands };
  }

  /** Reports the presses, taps and deltas that wait as dropped. What is held stays. */
  dropTaps(): void {
    const { fields, neutral } = this.#layout;
    for (const [i, { kind, min, max }] of fields.entries()) {
      const backlog = this.backlog[i] as number;
      this.backlog[i] = kind === "button" ? backlog % 2 : 0;
      for (let left = Math.trunc(kind === "button" ? backlog / 2 : backlog); left; ) {
        const taken = clamp(left, min, max);
        left -= taken;
        this.#drop({ values: neutral.with(i, taken), commands: [] });
      }
    }
  }

  /** Reports all that still waits as dropped. */
  dropBacklog(): void {
    const next = (): Sample | undefined => {
      this.#commandsAtMs = 0;
      return this.sample(0, Infinity);
    };
    for (let sample = next(); sample; sample = next()) this.#drop(sample);
    this.#commandsAtMs = 0;
  }

  #change(i: number, steps: number): void {
    const field = this.#layout.fields[i] as InputField;
    const { kind, min, max } = field;
    const backlog = this.backlog[i] as number;
    if (kind !== "button" && !isMomentary(field)) {
      this.wanted[i] = roundSteps(field, steps);
    } else {
      const total = backlog + (kind === "button" ? steps ^ (this.wanted[i] as number) : steps);
      let excess = total - clamp(total, min * MAX_BACKLOG, max * MAX_BACKLOG);
      if (excess) {
        const values = this.#last.map((_, j) => (j === i ? excess : 0));
        this.#drop({ values, commands: [] });
      }
      if (kind === "button") {
        this.wanted[i] = steps;
        // Edges go in pairs, or the button would end up the wrong way round.
        excess *= 2;
      }
      this.backlog[i] = total - excess;
    }
  }
}
