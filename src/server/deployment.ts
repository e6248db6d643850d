import { QueueSet } from "../matchmaking/queues.ts";
import type { Game } from "../sim/game-types.ts";
import { gamesOf } from "./older-games.ts";
import type { ServerOptions } from "./options.ts";

/** What all the rooms and queues of one server share. */
export interface Deployment<Env = unknown> {
  readonly game: Game;
  /** The current game, and then the older ones. */
  readonly games: readonly Game[];
  readonly options: ServerOptions<Env>;
  readonly queues: QueueSet;
}

/** @throws `bad_option` */
export const deploymentOf = <Env>(game: Game, options: ServerOptions<Env>): Deployment<Env> => ({
  game,
  games: gamesOf(game, options),
  options,
  queues: new QueueSet(game, options.queues),
});
