import { anInteger, anything, aString, checkFields, type Rule } from "../../base/validate.ts";
import type { GameTypes, MessagesIn } from "../../sim/game-types.ts";
import { MAX_PLAYERS } from "../../sim/limits.ts";
import { messageJson } from "../../sim/messages.ts";
import type { Unparsed } from "../../sim/parser.ts";
import type { Named } from "./events.ts";

/** One of the game's `messages`, from the server's own code. */
export type ServerMessage<T extends GameTypes = GameTypes> = {
  /** A player's id, or several. Default: every player and spectator. */
  readonly to?: number | readonly number[];
} & {
  [Name in keyof MessagesIn<T>]: Named<Name, Unparsed<MessagesIn<T>[Name]>>;
}[keyof MessagesIn<T>];

const [, isPlayerId] = anInteger(1);
const aRecipient: Rule = [
  `a player's id, or a list of up to ${MAX_PLAYERS}`,
  (to) => (Array.isArray(to) ? to.length <= MAX_PLAYERS && to.every(isPlayerId) : isPlayerId(to)),
];

/** All that can be checked without the room's game. Returns the data as JSON. @throws `bad_message` */
export function checkServerMessage(message: ServerMessage): string {
  checkFields("bad_message", "message", message, {
    name: aString,
    data: anything,
    // An id that was looked up and not found must not come to mean everyone.
    to: "to" in Object(message) ? aRecipient : anything,
  });
  return messageJson(message.data);
}
