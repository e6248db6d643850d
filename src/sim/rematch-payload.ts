import { fromJson, toJson } from "../base/json.ts";
import { parsePayload } from "./constants.ts";
import { MAX_PAYLOAD_BYTES } from "./limits.ts";
import { runApart } from "./run-apart.ts";
import type { Simulation } from "./simulation.ts";

/**
 * The JSON that a match which has ended chooses for its rematch, if it chooses any.
 *
 * @throws `game_error`, also if the game's own parser refuses it.
 */
export function rematchPayloadOf(simulation: Simulation): string | undefined {
  const { game, state, result, constants } = simulation;
  if (!game.rematchPayload || result === null) return undefined;
  return runApart(simulation, "rematch", () => {
    const next = game.rematchPayload?.(state, {
      payload: constants.payload,
      result: fromJson(result),
    });
    if (next === undefined) return undefined;
    const json = toJson("bad_payload", "What rematchPayload returned", next, MAX_PAYLOAD_BYTES);
    parsePayload(game, json);
    return json;
  });
}
