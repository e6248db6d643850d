import type { Hono } from "hono";
import { aFunction, either, optional } from "../../base/validate.ts";
import type { AnyDecision, TypedAuthorize } from "../../server/admission/typed-authorize.ts";
import { type RoomApi, roomApi } from "../../server/api.ts";
import { deploymentOf } from "../../server/deployment.ts";
import { roomRoutes } from "../../server/http/routes.ts";
import { aLocationHint, isPlaceName } from "../../server/location-hint.ts";
import { countingRepeats } from "../../server/log/repeats.ts";
import { checkServerOptions, type ServerOptions } from "../../server/options.ts";
import { anyGame } from "../../sim/game.ts";
import type { Game, GameTypes } from "../../sim/game-types.ts";
import { DurableObject } from "./durable-object.ts";
import { Cloudflare } from "./host.ts";
import type { PlacementOptions } from "./namespace.ts";
import type { DurableState } from "./platform.ts";

export type * from "../../server/public-types.ts";

export interface RoomWorkerOptions<Env = unknown, T extends GameTypes = GameTypes>
  extends ServerOptions<Env, T>,
    PlacementOptions {}

export interface RoomWorker<Env = unknown, T extends GameTypes = GameTypes>
  extends RoomApi<T, [env: Env]> {
  /** The routes. Middleware that `use` adds runs before them. */
  readonly app: Hono;
  /** The Durable Object class. Export it as `Room`, and bind it as `ROOMS`. */
  readonly Room: new (
    state: never,
    env: Env,
  ) => { fetch(request: Request): Promise<Response> };
}

/**
 * Hosts a game on Cloudflare Workers, with one Durable Object for each room.
 *
 * @throws `bad_option`
 * @example
 * export const { app, Room } = createWorker(game);
 * export default app;
 */
export function createWorker<
  T extends GameTypes,
  Env = unknown,
  Answer extends AnyDecision = AnyDecision,
>(
  typedGame: Game<T>,
  typedOptions?: Omit<RoomWorkerOptions<Env, NoInfer<T>>, "authorize"> &
    TypedAuthorize<Env, NoInfer<T>["data"], Answer>,
): RoomWorker<Env, T> {
  const game = anyGame(typedGame);
  const given = (typedOptions ?? {}) as RoomWorkerOptions<Env>;
  checkServerOptions(game, given, {
    locationHint: optional(either(aLocationHint, aFunction)),
    jurisdiction: optional(['a jurisdiction\'s name, such as "eu" or "fedramp"', isPlaceName]),
  });
  const deployment = deploymentOf(game, { ...given, log: countingRepeats(given) });
  const cloudflare = new Cloudflare(deployment, given);
  class Room extends DurableObject<Env> {
    constructor(state: DurableState, env: Env) {
      super(state, env, cloudflare);
    }
  }
  const apiOf = (env: Env) => roomApi(deployment, cloudflare.hostOf(env).rooms);
  return {
    app: roomRoutes(deployment, cloudflare),
    Room,
    createRoom: (env, options) => apiOf(env).createRoom(options),
    sendEvent: (env, id, event) => apiOf(env).sendEvent(id, event as never),
    kick: (env, id, request) => apiOf(env).kick(id, request),
    sendMessage: (env, id, message) => apiOf(env).sendMessage(id, message as never),
    getState: (env, id) => apiOf(env).getState(id),
    getReplay: (env, id, clip) => apiOf(env).getReplay(id, clip),
  };
}
