// What the commands that send players to a server have in common.
import { fail } from "../base/error.ts";
import { prepare } from "../sim/game.ts";
import type { Game } from "../sim/game-types.ts";
import { checkpointOf, Generator, type Random } from "../sim/math/random.ts";
import { playerDataFor } from "../testing/sync/data.ts";
import { OPTIONS, oneOf, spelling } from "./check/settings.ts";
import type { Arguments, Option } from "./command.ts";
import { GAME_FILES, loadGame, usualGameFile } from "./load-game.ts";

export const MAX_SECONDS = 1_000_000;

export const PLAYER_OPTIONS: Record<string, Option> = {
  game: {
    value: "FILE",
    help: `The game that the server runs. Default: ${GAME_FILES.join(", ")}.`,
  },
  "player-data": OPTIONS["player-data"] as Option,
};

/** The game, ready to use, and a source of the JSON that its players join with. */
export async function playersOf(
  args: Arguments,
): Promise<{ game: Game; random: Random; playerData(): string }> {
  const game = await loadGame(
    args.options.game?.at(-1) ??
      usualGameFile() ??
      fail("bad_option", "Players need the game, as pages do. Name its file with --game."),
  );
  await prepare(game);
  const random = new Generator().restore(checkpointOf(`${Math.random()}`));
  const given = { playerData: oneOf("--player-data", args.options["player-data"]) };
  return { game, random, playerData: playerDataFor(game, given, random, spelling) };
}
