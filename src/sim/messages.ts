// The game's say in its messages. They are in no frame, so none of this may change the state.
import { fail } from "../base/error.ts";
import { toJson } from "../base/json.ts";
import type { Game, Player } from "./game-types.ts";
import { MAX_CHAT_BYTES } from "./limits.ts";
import { parse } from "./parser.ts";
import { runApart } from "./run-apart.ts";
import type { Simulation } from "./simulation.ts";

/** Player ids, and null for the spectators. */
export type Audience = ReadonlySet<number | null>;

/** @throws `bad_message` */
export const messageJson = (data: unknown): string =>
  toJson("bad_message", "The message's data", data, MAX_CHAT_BYTES);

/** What the game's parser makes of `json`, as JSON again. @throws `bad_message` */
export function parseMessage({ messages }: Game, name: string, json: string): string {
  const what = `message ${JSON.stringify(`${name}`.slice(0, 64))}`;
  if (!Object.hasOwn(messages, name)) {
    fail("bad_message", `The game has no ${what}. Declare it in game.messages.`);
  }
  return messageJson(parse("bad_message", `the ${what}`, messages[name], json));
}

/** All who could be sent a message. */
export const viewersOf = ({ roster }: Simulation): (Player | null)[] => [
  ...roster.flatMap(({ player }) => (player.bot ? [] : player)),
  null,
];

/** @throws `game_error` */
export function audienceOf(
  simulation: Simulation,
  message: { name: string; data: unknown; from: Player },
): Audience {
  const { game, state, constants } = simulation;
  const sees = (to: Player | null): boolean =>
    !game.messageVisibleTo ||
    game.messageVisibleTo(state, to, message as never, constants.level) === true;
  const viewers = runApart(simulation, "message", () => viewersOf(simulation).filter(sees));
  return new Set(viewers.map((to) => to?.id ?? null));
}
