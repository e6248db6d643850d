import { utf8 } from "../../base/bytes.ts";
import { same } from "../../base/equal.ts";
import { fail } from "../../base/error.ts";
import { anObject, check } from "../../base/validate.ts";
import { COMMAND_BYTES_PER_MS, MAX_COMMANDS_PER_FRAME } from "../../protocol/limits.ts";
import { ANGLE_STEPS, type InputField } from "../../sim/input/fields.ts";
import { type InputLayout, isBoolean, isMomentary, type Values } from "../../sim/input/layout.ts";
import type { InputEntry } from "../../sim/input/queue.ts";
import type { Command } from "../../sim/record.ts";

/** How many frames' worth of taps or delta may wait in a field, and how many commands. */
const MAX_BACKLOG = 256;

export type Sample = Omit<InputEntry, "frame">;

const clamp = (value: number, min: number, max: number): number =>
  Math.max(min, Math.min(max, value));

/**
 * Turns `setInput` calls, which come at any rate, into at most one input a frame. Each field has
 * its own backlog, so a string of taps never holds up movement.
 */
export class Sampler {
  readonly #layout: InputLayout;
  readonly #drop: (sample: Sample) => void;
  /** The value that each held field is heading for. */
  #wanted: number[];
  /** Edges of a button, presses, or steps of a delta, not sampled yet. */
  readonly #backlog: number[];
  #last: Values;
  readonly #commands: Command[] = [];
  #commandsAtMs = 0;

  constructor(layout: InputLayout, drop: (sample: Sample) => void) {
    this.#layout = layout;
    this.#drop = drop;
    this.#last = layout.neutral;
    this.#wanted = [...layout.neutral];
    this.#backlog = layout.neutral.map(() => 0);
  }

  get empty(): boolean {
    return !this.#commands.length && !this.#backlog.some(Math.trunc);
  }

  set(input: object): void {
    check("bad_input", "setInput's argument", input, anObject);
    const { names, fields } = this.#layout;
    const changes = Object.entries(input).filter(([, value]) => value !== undefined);
    for (const [name, value] of changes) {
      const field =
        fields[names.indexOf(name)] ??
        fail("bad_input", `The game has no input "${name}". Use one of: ${names.join(", ")}.`);
      // Infinity can be clamped, but it is no angle and no distance.
      const clamps = field.kind === "axis" || field.kind === "int";
      const isNumber = clamps
        ? typeof value === "number" && !Number.isNaN(value)
        : Number.isFinite(value);
      const fits = isNumber || (isBoolean(field) && typeof value === "boolean");
      const wanted = isBoolean(field) ? "true or false" : "a finite number";
      check("bad_input", `input.${name}`, value, [wanted, () => fits]);
    }
    for (const [name, value] of changes) {
      const i = names.indexOf(name);
      const field = fields[i] as InputField;
      this.#change(i, isBoolean(field) ? +!!value : value / field.resolution);
    }
  }

  release(): void {
    this.#layout.release(this.#wanted).forEach((value, i) => {
      this.#change(i, value);
    });
  }

  command(command: Command): void {
    if (this.#commands.length >= MAX_BACKLOG) {
      fail("rate_limited", `${MAX_BACKLOG} commands are waiting to be sent. Send fewer.`);
    }
    this.#commands.push(command);
  }

  /** The next frame's input; undefined, unless `always`, if the missing-input rule gives the same. */
  sample(nowMs: number, always = false): Sample | undefined {
    const values = this.#layout.fields.map((field, i) => {
      const backlog = this.#backlog[i] as number;
      const taken = clamp(Math.trunc(backlog), field.min, field.max) || 0;
      if (field.kind === "button" || isMomentary(field)) this.#backlog[i] = backlog - taken;
      if (field.kind === "button") return (this.#last[i] as number) ^ taken;
      return isMomentary(field) ? taken : (this.#wanted[i] as number);
    });
    const commands = this.#commands.splice(
      0,
      nowMs < this.#commandsAtMs ? 0 : MAX_COMMANDS_PER_FRAME,
    );
    for (const { json } of commands) {
      const fromMs = Math.max(this.#commandsAtMs, nowMs);
      this.#commandsAtMs = fromMs + (utf8(json).length + 4) / COMMAND_BYTES_PER_MS;
    }
    const news = always || commands.length || !same(values, this.#layout.carry(this.#last));
    this.#last = values;
    return news ? { values, commands } : undefined;
  }

  /** Reports all that still waits as dropped. */
  dropBacklog(): void {
    const next = (): Sample | undefined => {
      this.#commandsAtMs = 0;
      return this.sample(0);
    };
    for (let sample = next(); sample; sample = next()) this.#drop(sample);
    this.#commandsAtMs = 0;
  }

  #change(i: number, steps: number): void {
    const { kind, min, max } = this.#layout.fields[i] as InputField;
    const backlog = this.#backlog[i] as number;
    if (kind === "axis" || kind === "int") {
      this.#wanted[i] = clamp(Math.round(steps), min, max) || 0;
    } else if (kind === "angle") {
      this.#wanted[i] = ((Math.round(steps) - min) & (ANGLE_STEPS - 1)) + min;
    } else {
      const total = backlog + (kind === "button" ? steps ^ (this.#wanted[i] as number) : steps);
      let excess = total - clamp(total, min * MAX_BACKLOG, max * MAX_BACKLOG);
      if (excess) {
        const values = this.#last.map((_, j) => (j === i ? excess : 0));
        this.#drop({ values, commands: [] });
      }
      if (kind === "button") {
        this.#wanted[i] = steps;
        // Edges go in pairs, or the button would end up the wrong way round.
        excess *= 2;
      }
      this.#backlog[i] = total - excess;
    }
  }
}
