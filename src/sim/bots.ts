import type { Context, Game, Player } from "./game-types.ts";
import type { InputField } from "./input/fields.ts";
import type { Values } from "./input/layout.ts";
import { roundSteps, stepsOf } from "./input/steps.ts";
import type { Member } from "./roster.ts";

export const isPlayedByBot = ({ bots }: Game, { bot, connected }: Player): boolean | undefined =>
  bots && (bot || (bots.takeOver && !connected));

/** The input that the game's bot gives a member on this frame. */
export function botValues(game: Game, state: unknown, member: Member, ctx: Context): Values {
  const { bots, layout } = game;
  const input = bots?.play(state, member.player, ctx);
  if (!input) return member.values;
  const values = [...layout.release(member.values)];
  for (const [i, steps] of stepsOf(layout, input)) {
    values[i] = roundSteps(layout.fields[i] as InputField, steps);
  }
  return values.every((value, i) => value === member.values[i]) ? member.values : values;
}
