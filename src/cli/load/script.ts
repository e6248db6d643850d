// What light clients press, worked out beforehand by a page's own sampler.
import { fail, messageOf } from "../../base/error.ts";
import {
  anInteger,
  anObject,
  anything,
  aString,
  checkFields,
  optional,
} from "../../base/validate.ts";
import { commandOf } from "../../client-sdk/input/actions.ts";
import { Sampler } from "../../client-sdk/input/sampler.ts";
import { framesIn } from "../../protocol/limits.ts";
import type { InputMessage } from "../../protocol/upstream.ts";
import type { Game } from "../../sim/game-types.ts";
import { patchBetween } from "../../sim/input/layout.ts";
import type { Random } from "../../sim/math/random.ts";
import { randomInput } from "../../testing/bot.ts";

const MAX_SCRIPT_MS = 3_600_000;
const RANDOM_STEPS = 500;
/** About three changes a second, as a person makes. */
const RANDOM_WAIT_MS = [50, 600] as const;

type Input = Pick<InputMessage, "patch" | "commands">;

/** What a player sends, if anything, on each frame from their join on. */
export type Script = (frame: number) => Input | undefined;

interface Step {
  readonly input?: object;
  readonly command?: string;
  readonly data?: unknown;
  readonly waitMs?: number;
}

const STEP_RULES = {
  input: optional(anObject),
  command: optional(aString),
  data: anything,
  waitMs: optional(anInteger(0, MAX_SCRIPT_MS)),
};

/** The steps, over and over. Each takes at least a frame. @throws `bad_option` */
export function scriptOf(game: Game, steps: unknown, name: string): Script {
  if (!Array.isArray(steps) || !steps.length) {
    fail(
      "bad_option",
      `${name} must be a list of steps, such as [{ "input": {}, "waitMs": 500 }].`,
    );
  }
  const { tickRate, layout } = game;
  const sampler = new Sampler(game, () => fail("bad_input", "It is more than a player can send."));
  const inputs: (Input | undefined)[] = [];
  for (const [index, step] of steps.entries()) {
    try {
      checkFields("bad_option", "step", step, STEP_RULES);
      const { input, command, data, waitMs = 0 } = step as Step;
      if (input) sampler.set(input);
      if (command !== undefined) sampler.command(commandOf(game, command.trim(), data));
      const end = inputs.length + Math.max(1, framesIn(waitMs, tickRate));
      if (end > framesIn(MAX_SCRIPT_MS, tickRate)) fail("bad_option", "It ends after an hour.");
      for (let frame = inputs.length; frame < end; frame++) {
        // The first always goes, to undo what the last step left held.
        const sample = sampler.sample((1000 * frame) / tickRate, frame, !frame);
        const patch = sample && patchBetween(layout.neutral, sample.values);
        inputs.push(patch && { patch, commands: sample.commands });
      }
    } catch (thrown) {
      fail("bad_option", `Step ${index + 1} of ${name}: ${messageOf(thrown)}`);
    }
  }
  return (frame) => inputs[frame % inputs.length];
}

/** Makes each player's script: a few minutes of random input, from a random place. */
export function randomScripts(game: Game, random: Random): () => Script {
  const steps = Array.from({ length: RANDOM_STEPS }, () => ({
    input: randomInput(game.input, random),
    waitMs: random.int(...RANDOM_WAIT_MS),
  }));
  const script = scriptOf(game, steps, "the random input");
  return () => {
    const start = random.int(0, 1 << 20);
    return (frame) => script(start + frame);
  };
}
