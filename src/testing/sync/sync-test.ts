import { anInteger, anObject, anything, checkFields, optional } from "../../base/validate.ts";
import { aSeed } from "../../room/lifecycle.ts";
import { anyGame, prepare } from "../../sim/game.ts";
import type { Game, GameTypes } from "../../sim/game-types.ts";
import type { Spelling } from "./data.ts";
import { MAX_FRAMES, Trial } from "./trial.ts";
import type { SyncTestOptions, SyncTestResult } from "./types.ts";

const spelling: Spelling = {
  payload: "options.payload",
  playerData: "options.playerData",
  named: (kind, name) => `options.${kind}s.${name}`,
};

/**
 * Plays seeded random input, with joins, leaves and lost connections. On every frame it compares a
 * run that was never copied with one rolled back and simulated again, and with one restored from
 * bytes. A game that throws fails the test.
 *
 * @throws `bad_option`, also if a parser refuses the data given; `game_error` if `load` fails.
 * @example
 * const { failure } = await syncTest(game, { commands: { build: (random) => random.int(0, 8) } });
 * expect(failure?.message).toBeUndefined();
 */
export async function syncTest<T extends GameTypes>(
  typedGame: Game<T>,
  typedOptions: SyncTestOptions<T> = {},
): Promise<SyncTestResult> {
  const game = anyGame(typedGame);
  const options = typedOptions as SyncTestOptions;
  checkFields("bad_option", "options", options, {
    seed: optional(aSeed),
    frames: optional(anInteger(1, MAX_FRAMES)),
    players: optional(anInteger(1, game.maxPlayers)),
    payload: anything,
    playerData: anything,
    commands: optional(anObject),
    events: optional(anObject),
  });
  await prepare(game);
  return new Trial(game, options, { spelling }).run();
}
