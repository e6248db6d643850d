import { deepFreeze, fromJson } from "../../base/json.ts";
import { constantsOf, type MatchConstants } from "../../sim/constants.ts";
import type { Game } from "../../sim/game-types.ts";

/** A client's, from what `payloadVisibleTo` returned. The game's parser has run in the room. */
export const viewerConstants = (game: Game, json: string): MatchConstants => ({
  ...constantsOf(game, deepFreeze(fromJson(json))),
  partial: true,
});
