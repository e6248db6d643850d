import type { Context, Game, Player } from "./game-types.ts";
import type { InputField } from "./input/fields.ts";
import { roundSteps, stepsOf } from "./input/steps.ts";
import { type Member, updateMember } from "./roster.ts";

export const isPlayedByBot = ({ bots }: Game, { bot, connected }: Player): boolean | undefined =>
  bots && (bot || (bots.takeOver && !connected));

/** The member with the input that the game's bot gives it on this frame. */
export function playBot(game: Game, state: unknown, member: Member, ctx: Context): Member {
  const { bots, layout } = game;
  const input = bots?.play(state, member.player, ctx);
  if (!input) return member;
  const values = [...layout.release(member.values)];
  for (const [i, steps] of stepsOf(layout, input)) {
    values[i] = roundSteps(layout.fields[i] as InputField, steps);
  }
  return updateMember(game, member, member.player.connected, values);
}
