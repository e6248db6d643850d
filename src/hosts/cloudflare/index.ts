import type { Context, Hono } from "hono";
import { toJson } from "../../base/json.ts";
import { runAtOnce, type Steps } from "../../base/steps.ts";
import { aFunction, either, optional } from "../../base/validate.ts";
import { QueueSet } from "../../matchmaking/queues.ts";
import { normalizeRoomId } from "../../protocol/room-id.ts";
import type { EventReceipt, ServerEvent } from "../../room/match/events.ts";
import { checkKick, type KickReceipt, type KickRequest } from "../../room/seats/kicks.ts";
import { clientAddress } from "../../server/admission/address.ts";
import type { AnyDecision, TypedAuthorize } from "../../server/admission/typed-authorize.ts";
import {
  aLocationHint,
  type CreateRequest,
  type Creation,
  isPlaceName,
  PAYLOAD,
} from "../../server/http/create-route.ts";
import { roomRoutes } from "../../server/http/routes.ts";
import { wrapWebSocket } from "../../server/http/web-socket.ts";
import { countingRepeats } from "../../server/log/repeats.ts";
import { checkEventOfAny, gamesOf } from "../../server/older-games.ts";
import { checkServerOptions, type ServerOptions } from "../../server/options.ts";
import { anyGame } from "../../sim/game.ts";
import type { Game, GameTypes } from "../../sim/game-types.ts";
import { SMALL_BODY_BYTES, Uploads } from "../body/uploads.ts";
import { CreationLimits } from "../creation.ts";
import type { RoomDirectory } from "../room-directory.ts";
import { NEW_HEADER } from "./calls.ts";
import { lobbyDoor } from "./lobby.ts";
import type { Deployment } from "./lobby-object.ts";
import { Objects, type PlacementOptions } from "./objects.ts";
import { type DurableState, upgrade } from "./platform.ts";
import { RoomObject } from "./room-object.ts";
import { runInTurns } from "./turns.ts";

export type * from "../../server/public-types.ts";

export interface RoomWorkerOptions<Env = unknown, T extends GameTypes = GameTypes>
  extends ServerOptions<Env, T>,
    PlacementOptions {}

export interface RoomWorker<Env = unknown, T extends GameTypes = GameTypes> {
  /** The routes. To put middleware before them, mount this under an app of your own. */
  readonly app: Hono;
  /** The Durable Object class. Export it as `Room`, and bind it as `ROOMS`. */
  readonly Room: new (
    state: never,
    env: Env,
  ) => { fetch(request: Request): Promise<Response> };
  /**
   * Applies one of the game's `events` to a room, and resolves once that is durable.
   *
   * @throws `bad_event`, `room_not_found`, `room_ended` or `rate_limited`
   */
  sendEvent(env: Env, roomId: string, event: ServerEvent<T>): Promise<EventReceipt>;
  /**
   * Takes a player's seat away, with `ban` for good, and resolves once that is durable.
   *
   * @throws `player_not_found`, `room_not_found`, `room_ended`, `bad_request` or `rate_limited`
   */
  kick(env: Env, roomId: string, request: KickRequest): Promise<KickReceipt>;
}

/** For the bodies of all requests that an isolate is reading. It has 128 MB in all. */
const UPLOAD_BYTES = 40 << 20;

function* checkedRequest(creation: Creation): Steps<CreateRequest> {
  const request = creation.request();
  yield;
  // Here too, since JSON would silently change some of what the room refuses.
  toJson(PAYLOAD.code, PAYLOAD.what, request.payload, PAYLOAD.maxBytes);
  yield;
  return request;
}

function directory<Env>(deployment: Deployment<Env>): RoomDirectory<Env> {
  const { objects, options } = deployment;
  const ask = async (...call: Parameters<Objects["call"]>) => (await objects.call(...call)).json();
  // Cloudflare sets this header itself, whatever the client sent.
  const address = (c: Context) => clientAddress(c.req.raw.headers, undefined, "CF-Connecting-IP");
  const limits = new CreationLimits(options);
  return {
    uploads: new Uploads(UPLOAD_BYTES),
    limits,
    lobby: lobbyDoor(deployment),
    env: (c) => c.env,
    address,
    upgrade: (_, accept) =>
      upgrade((socket) => {
        socket.accept();
        accept(wrapWebSocket(socket));
      }),
    async socket(c, id) {
      // Only the object knows whether its room exists, and only the worker counts addresses.
      const mayCreate = options.autoCreate === false || limits.allowsJoin(address(c));
      const request = (): Request => {
        const copy = new Request(c.req.raw);
        copy.headers.set(NEW_HEADER, mayCreate ? "" : limits.refusal.message);
        return copy;
      };
      const response = await objects.fetch(c.env, id, request);
      if (response.headers.has(NEW_HEADER)) limits.countJoin(address(c));
      return response;
    },
    async create(c, creation) {
      const run = creation.bytes > SMALL_BODY_BYTES ? runInTurns : runAtOnce;
      const { id, seed, payload, placement, locationHint } = await run(checkedRequest(creation));
      // With its seed chosen here, a retry can tell the room that it made from another's.
      return ask(
        c.env,
        id,
        "create",
        { seed: seed ?? crypto.randomUUID(), payload, placement },
        locationHint,
      );
    },
    status: (c, id) => ask(c.env, id, "status"),
    replay: async (c, id) => (await objects.call(c.env, id, "replay")).body as ReadableStream,
    async sendEvent(c, id, event) {
      if (event.key !== undefined) return ask(c.env, id, "sendEvent", event);
      // With a key of the worker's own, a retry cannot apply the event twice.
      const { frame } = await ask(c.env, id, "sendEvent", { ...event, key: crypto.randomUUID() });
      return { frame, duplicate: false };
    },
    kick: (c, id, request) => ask(c.env, id, "kick", request),
    sendHint: (c, id, hint) => ask(c.env, id, "sendHint", hint),
    delete: (c, id) => ask(c.env, id, "delete"),
  };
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
  const options = { ...given, log: countingRepeats(given) };
  const queues = new QueueSet(game, given.queues);
  const deployment = { game, options, queues, objects: new Objects(options) };
  class Room extends RoomObject<Env> {
    constructor(state: DurableState, env: Env) {
      super(state, env, deployment);
    }
  }
  const rooms = directory(deployment);
  return {
    app: roomRoutes(game, options, rooms),
    Room,
    async kick(env, id, request) {
      checkKick(request);
      return rooms.kick({ env } as Context, normalizeRoomId(id), request);
    },
    async sendEvent(env, id, event) {
      // Here too, since JSON would silently change some of what the room refuses.
      checkEventOfAny(gamesOf(game, options), event as ServerEvent);
      return rooms.sendEvent({ env } as Context, normalizeRoomId(id), event as ServerEvent);
    },
  };
}
