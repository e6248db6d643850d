import { FEATURE_GAMES } from "./features.ts";
import { game } from "./game.ts";
import { OPTIONS } from "./story.ts";
import { turns, turnsOptions } from "./turns.ts";

/** The game and the server's options for "turns", "turns-backend-down", one of FEATURE_GAMES, or "". */
export const servedFor = (kind) =>
  kind.startsWith("turns")
    ? [turns, turnsOptions(kind !== "turns")]
    : [FEATURE_GAMES[kind] ?? game, OPTIONS];
