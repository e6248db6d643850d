import { fail } from "../base/error.ts";
import {
  aFunction,
  anInteger,
  anObject,
  aString,
  check,
  checkFields,
  fieldOf,
  optional,
  type Rule,
} from "../base/validate.ts";
import { type Effect, effect } from "./effect.ts";

/** One running machine. It is plain data, so restoring a frame restores it and runs no code. */
export interface Machine<Name extends string = string> {
  /** Tells this machine's changes from those of others. */
  readonly id: number | string;
  state: Name;
  /** The frame on which `state` was entered. */
  since: number;
  /** The first frame on which each state that is cooling down may be entered again. */
  readyAt: { [State in Name]?: number };
}

/** The data of a machine's effect. */
export interface MachineChange<Name extends string = string> {
  readonly id: number | string;
  readonly from: Name;
  readonly to: Name;
}

type Clock = {
  readonly frame: number;
  readonly emit: unknown;
};

const aContext: Rule = ["the game's ctx", (value) => typeof Object(value).frame === "number"];

export interface StateRules<Name, Subject, Ctx> {
  /** The states that it may be entered from. Default: any other. */
  readonly from?: readonly Name[];
  /** How long after leaving it that it cannot be entered. */
  readonly cooldownFrames?: number;
  /** After this many frames in it, `update` moves on to `next`, whatever that one's rules. */
  readonly frames?: number;
  readonly next?: Name;
  guard?(subject: Subject, ctx: Ctx): boolean;
  onEnter?(subject: Subject, ctx: Ctx): void;
  onExit?(subject: Subject, ctx: Ctx): void;
}

export interface StateMachine<Name extends string, Subject, Ctx> {
  /** Declare this in the game's `effects`, under the name given as `emits`. */
  readonly effect: Effect<MachineChange<Name>>;
  create(id: number | string, frame?: number): Machine<Name>;
  /** Enters `to`, if its `from`, cooldown and guard allow it. Returns whether they did. */
  enter(machine: Machine<Name>, to: Name, ctx: Ctx, subject: Subject): boolean;
  /** Call it once a frame, for states that last a number of `frames`. */
  update(machine: Machine<Name>, ctx: Ctx, subject: Subject): void;
  /** Frames until `state` has cooled down; 0 if it has. */
  cooldown(machine: Machine<Name>, state: Name, frame: number): number;
}

/**
 * A state machine that rewinds with the game. `subject` is whatever its guards and hooks work on.
 *
 * @throws `bad_game`, naming the field.
 * @example
 * const stance = stateMachine({
 *   initial: "idle",
 *   states: { idle: {}, dash: { frames: 10, next: "idle", cooldownFrames: 60 } },
 *   emits: "stance",
 * });
 * // In step:
 * stance.update(ship.stance, ctx);
 * if (input.dash) stance.enter(ship.stance, "dash", ctx);
 */
export function stateMachine<
  Name extends string,
  Subject = void,
  Ctx extends Clock = Clock,
>(definition: {
  initial: NoInfer<Name>;
  states: Record<Name, StateRules<NoInfer<Name>, Subject, Ctx>>;
  /** The name of the effect to emit on every change. */
  emits?: string;
}): StateMachine<Name, Subject, Ctx> {
  const names = Object.keys(Object(definition?.states));
  const checkState = (what: string, name: unknown): void => {
    if (!names.includes(name as string))
      fail("bad_game", `${what} must be one of ${names.join(", ")}; got ${JSON.stringify(name)}.`);
  };
  checkFields("bad_game", "stateMachine", definition, {
    states: anObject,
    initial: aString,
    emits: optional(aString),
  });
  const { initial, states, emits } = definition;
  checkState("stateMachine.initial", initial);
  for (const name of names as Name[]) {
    const what = `stateMachine.states.${name}`;
    if (name === "__proto__") fail("bad_game", `${what} needs another name.`);
    checkFields("bad_game", what, states[name], {
      from: optional(["a list of states", Array.isArray]),
      cooldownFrames: optional(anInteger(0)),
      frames: optional(anInteger(1)),
      next: optional(aString),
      guard: optional(aFunction),
      onEnter: optional(aFunction),
      onExit: optional(aFunction),
    });
    const { from = [], frames, next } = states[name];
    for (const other of from) checkState(`Each of ${what}.from`, other);
    if (next !== undefined) checkState(`${what}.next`, next);
    if (!frames !== !next) fail("bad_game", `${what} needs both frames and next, or neither.`);
  }

  const cooldown = (machine: Machine<Name>, state: Name, frame: number): number =>
    Math.max(0, Number(fieldOf(machine.readyAt, state) ?? 0) - frame);

  function change(machine: Machine<Name>, to: Name, ctx: Ctx, subject: Subject): void {
    const { id, state: from } = machine;
    const { cooldownFrames } = states[from];
    states[from].onExit?.(subject, ctx);
    if (cooldownFrames) machine.readyAt[from] = ctx.frame + cooldownFrames;
    machine.state = to;
    machine.since = ctx.frame;
    if (emits) (ctx.emit as (name: string, data: unknown) => void)(emits, { id, from, to });
    states[to].onEnter?.(subject, ctx);
  }

  return {
    // Keyed, so that a change which a rollback moves by a few frames is still the same change.
    effect: effect<MachineChange<Name>>({ key: (data) => data }),
    create: (id, frame = 0) => ({ id, state: initial, since: frame, readyAt: {} }),
    cooldown,
    enter(machine, to, ctx, subject) {
      checkState("The state to enter", to);
      check("bad_game", "enter's third argument", ctx, aContext);
      const rules = states[to];
      const allowed =
        (rules.from?.includes(machine.state) ?? machine.state !== to) &&
        !cooldown(machine, to, ctx.frame) &&
        (rules.guard?.(subject, ctx) ?? true);
      if (allowed) change(machine, to, ctx, subject);
      return allowed;
    },
    update(machine, ctx, subject) {
      check("bad_game", "update's second argument", ctx, aContext);
      const { frames, next } = states[machine.state];
      if (frames && next && ctx.frame - machine.since >= frames)
        change(machine, next, ctx, subject);
    },
  };
}
