import { aBoolean, checkFields, optional } from "../../base/validate.ts";
import { facadeOf } from "../../client-sdk/facade.ts";
import { parseConstants } from "../../sim/constants.ts";
import { anyGame, prepare } from "../../sim/game.ts";
import type { Game, GameTypes } from "../../sim/game-types.ts";
import { playableSegments, recordedGame } from "../../storage/replay/playable.ts";
import { openReplay, type ReplayBytes } from "../../storage/replay/read.ts";
import { aFrame, aPlayerId, aSpeed, Player } from "./player.ts";
import type { ReplayOptions, ReplayPlayer } from "./types.ts";

export type { ReplayBytes, ReplayOptions, ReplayPlayer };

const FIELDS = [
  "level",
  "playerId",
  "frame",
  "state",
  "players",
  "commands",
  "firstFrame",
  "lastFrame",
  "truncated",
  "desyncFrame",
  "error",
] as const;
const METHODS = ["view", "onEffect", "seek", "step", "watchAs", "close"] as const;

/**
 * Opens a replay to be watched. Draw it as you draw a room.
 *
 * @throws `bad_replay` for a damaged file; `game_mismatch`, `version_mismatch`, `input_mismatch`
 * or `protocol_mismatch` for one that another game recorded; `bad_option` or `game_error`.
 * @example
 * const response = await fetch("/rooms/friday/replay");
 * const player = await playReplay(game, await response.arrayBuffer());
 * requestAnimationFrame(function loop() {
 *   draw(player.view());
 *   requestAnimationFrame(loop);
 * });
 */
export async function playReplay<T extends GameTypes>(
  typedGame: Game<T>,
  bytes: ReplayBytes,
  options: ReplayOptions = {},
): Promise<ReplayPlayer<T>> {
  checkFields("bad_option", "options", options, {
    frame: optional(aFrame),
    paused: optional(aBoolean),
    speed: optional(aSpeed),
    playerId: optional(aPlayerId),
  });
  const file = await openReplay(bytes);
  await prepare(anyGame(typedGame));
  const game = recordedGame(anyGame(typedGame), file);
  const segments = playableSegments(game, file);
  const player = new Player(
    game,
    parseConstants(game, file.header.payload),
    segments,
    file.truncated,
  );
  player.paused = options.paused ?? false;
  player.speed = options.speed ?? 1;
  await player.goTo(options.frame ?? 0, options.playerId ?? null);
  const settings = {
    get paused() {
      return player.paused;
    },
    set paused(paused) {
      player.paused = paused;
    },
    get speed() {
      return player.speed;
    },
    set speed(speed) {
      player.speed = speed;
    },
  };
  const shown: ReplayPlayer = facadeOf(player, FIELDS, METHODS, settings);
  return shown as unknown as ReplayPlayer<T>;
}
export { type DesyncReport, reportDesyncs } from "./desync-report.ts";
