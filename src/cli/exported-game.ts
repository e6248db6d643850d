import { fail } from "../base/error.ts";
import type { Game } from "../sim/game-types.ts";

/** The game among a module's exports: the default one, or else the only one. Runs on any engine. */
export function exportedGame(exports: Record<string, unknown>, file: string): Game {
  const isGame = (value: unknown): value is Game => !!Object(value).layout;
  if (isGame(exports.default)) return exports.default;
  // A CommonJS module's exports arrive as its default one.
  const games = new Set(Object.values({ ...Object(exports.default), ...exports }).filter(isGame));
  if (games.size !== 1) {
    const count = games.size ? `${games.size} games` : "no game";
    fail("bad_game", `${file} exports ${count}. Write: export default defineGame({ ... }).`);
  }
  return [...games][0] as Game;
}
