import { fail } from "../base/error.ts";
import {
  aBoolean,
  aFunction,
  anAmount,
  anInteger,
  anObject,
  anything,
  checkFields,
  either,
  optional,
} from "../base/validate.ts";
import { BEAT_MS } from "../protocol/limits.ts";
import { aSeed } from "../room/lifecycle.ts";
import { roomOptionRules } from "../room/options.ts";
import { serverOptionRules } from "../server/options.ts";
import { anyGame, prepare } from "../sim/game.ts";
import type { Game, GameTypes } from "../sim/game-types.ts";
import { agreement } from "./checkers/agreement.ts";
import { boundedQueues } from "./checkers/bounded-queues.ts";
import { convergence } from "./checkers/convergence.ts";
import { deliveries } from "./checkers/deliveries.ts";
import { effects } from "./checkers/effects.ts";
import { events } from "./checkers/events.ts";
import { exactlyOnce } from "./checkers/exactly-once.ts";
import { kicks } from "./checkers/kicks.ts";
import { requests } from "./checkers/requests.ts";
import { results } from "./checkers/results.ts";
import { seats } from "./checkers/seats.ts";
import { serverErrors } from "./checkers/server-errors.ts";
import { planFaults } from "./faults.ts";
import type { SimulateOptions, SimulateResult } from "./types.ts";
import { VirtualWorld } from "./world.ts";

const CHECKERS = [
  agreement,
  exactlyOnce,
  requests,
  events,
  seats,
  kicks,
  deliveries,
  results,
  boundedQueues,
  effects,
  convergence,
  serverErrors,
];
const SETTLE_STEP_MS = 250;
/** Time to notice a dead socket, to wait out a join that was never answered, and to catch up. */
const SETTLE_WITHIN_MS = 30_000;

/** The links turn steady and the players stop, so the match must converge. */
function settle(world: VirtualWorld): void {
  for (const player of world.players) {
    player.playing = false;
    player.link.heal();
  }
  // A page whose match sleeps notices a dead socket only at its next beat.
  const beatMs = world.players.some(({ client }) => client?.mode.simulation.sleep) ? BEAT_MS : 0;
  const untilMs =
    world.timeMs + SETTLE_WITHIN_MS + beatMs + (world.options.room?.spectatorDelayMs ?? 0);
  do world.run(SETTLE_STEP_MS);
  while (world.timeMs < untilMs && !world.players.every((player) => player.settled));
}

/**
 * Plays a match with the real room and real clients in virtual time, over simulated links. The
 * same options give the same run. At the end the players stop, and checkers look for desyncs, lost
 * or doubled input or requests, lost seats, broken bans, unbounded queues, dangling effects, and what the
 * server's own code was not told.
 *
 * @throws `bad_option`, or whatever `script` and `play` throw.
 * @example
 * const { problems } = await simulate(game, { players: 4, link: links.wifi, faults: true });
 * expect(problems).toEqual([]);
 */
export async function simulate<T extends GameTypes>(
  typedGame: Game<T>,
  typedOptions: SimulateOptions<T> = {},
): Promise<SimulateResult<T>> {
  const game = anyGame(typedGame);
  const options = typedOptions as unknown as SimulateOptions;
  checkFields("bad_option", "options", options, {
    seed: optional(aSeed),
    players: optional(either(anInteger(0, 1000), ["a list", Array.isArray])),
    link: optional(anObject),
    durationMs: optional(anAmount(1e10)),
    faults: optional(aBoolean),
    payload: anything,
    room: optional(anObject),
    authorize: optional(aFunction),
    onEnd: optional(aFunction),
    onMessage: optional(aFunction),
    onEffect: serverOptionRules(game).onEffect,
    script: optional(aFunction),
  });
  checkFields("bad_option", "options.room", options.room ?? {}, roomOptionRules(game));
  await prepare(game);

  const {
    script,
    players = script ? 0 : Math.min(2, game.maxPlayers),
    durationMs = script ? 0 : 10_000,
  } = options;
  const world = new VirtualWorld(game, options, CHECKERS);
  for (const player of typeof players === "number"
    ? Array.from({ length: players }, () => ({}))
    : players) {
    world.join(player);
  }
  if ((script?.(world) as unknown) instanceof Promise) {
    fail(
      "bad_option",
      "options.script must not be async: world.run returns when the time has passed.",
    );
  }
  if (options.faults) planFaults(world, durationMs);
  world.run(durationMs);
  settle(world);
  for (const checker of world.checkers) checker.finish?.();
  const result: SimulateResult = {
    ok: !world.problems.size,
    problems: [...world.problems],
    players: world.players,
    logs: world.logs,
    ends: world.ends,
    replay: () => world.server.replay(),
  };
  return result as unknown as SimulateResult<T>;
}
