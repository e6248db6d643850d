import type { Hono } from "hono";
import { fail } from "../../base/error.ts";
import { checkFields, optional } from "../../base/validate.ts";
import { normalizeRoomId } from "../../protocol/room-id.ts";
import { checkEvent, type EventReceipt, type ServerEvent } from "../../room/match/events.ts";
import { anyGame } from "../../sim/game.ts";
import type { Game, GameTypes } from "../../sim/game-types.ts";
import { clientAddress } from "../address.ts";
import { aLocationHint, type LocationHint } from "../create-request.ts";
import { errorOf } from "../http-errors.ts";
import { type ServerOptions, serverOptionRules } from "../options.ts";
import { type RoomDirectory, roomRoutes } from "../routes.ts";
import { wrapWebSocket } from "../upgrade.ts";
import { type DurableNamespace, type DurableState, upgrade } from "./platform.ts";
import { CALL_HEADER, type CALLS, ROOM_HEADER, RoomObject } from "./room-object.ts";

export type * from "../public-types.ts";

export interface RoomWorkerOptions<Env = unknown> extends ServerOptions<Env> {
  /** Where new rooms go, unless `POST /rooms` says. Default: near whoever names the room first. */
  locationHint?: LocationHint;
  /** Keeps rooms within a jurisdiction. Changing it later puts stored rooms out of reach. */
  jurisdiction?: "eu" | "fedramp";
}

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
}

/** The worker's way to its Durable Objects. */
class Objects<Env> {
  readonly #options: RoomWorkerOptions<Env>;

  constructor(options: RoomWorkerOptions<Env>) {
    this.#options = options;
  }

  async fetch(env: unknown, id: string, request: Request, hint?: LocationHint): Promise<Response> {
    const { jurisdiction, locationHint } = this.#options;
    const binding: DurableNamespace =
      Object(env).ROOMS ??
      fail(
        "server_error",
        'The worker has no ROOMS binding. Bind the Durable Object class "Room" in wrangler.toml.',
      );
    const rooms = jurisdiction ? binding.jurisdiction(jurisdiction) : binding;
    request.headers.set(ROOM_HEADER, encodeURIComponent(id));
    const stub = rooms.get(rooms.idFromName(id), { locationHint: hint ?? locationHint });
    const response = await stub.fetch(request);
    if (response.status >= 400) throw await errorOf(response);
    return response;
  }

  call(
    env: unknown,
    id: string,
    name: keyof typeof CALLS,
    argument: unknown = null,
    hint?: LocationHint,
  ): Promise<Response> {
    const init = {
      method: "POST",
      headers: { [CALL_HEADER]: name },
      body: JSON.stringify(argument),
    };
    return this.fetch(env, id, new Request("https://room/", init), hint);
  }
}

function directory<Env>(objects: Objects<Env>): RoomDirectory<Env> {
  const ask = async (...call: Parameters<Objects<Env>["call"]>) =>
    (await objects.call(...call)).json();
  return {
    env: (c) => c.env,
    // Cloudflare sets this header itself, whatever the client sent.
    address: (c) => clientAddress(c.req.raw.headers, undefined, "CF-Connecting-IP"),
    upgrade: (_, accept) =>
      upgrade((socket) => {
        socket.accept();
        accept(wrapWebSocket(socket));
      }),
    socket: (c, id) => objects.fetch(c.env, id, new Request(c.req.raw)),
    create: (c, { id, seed, payload, locationHint }) =>
      ask(c.env, id, "create", { seed, payload }, locationHint),
    status: (c, id) => ask(c.env, id, "status"),
    replay: async (c, id) => (await objects.call(c.env, id, "replay")).body as ReadableStream,
    sendEvent: (c, id, event) => ask(c.env, id, "sendEvent", event),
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
export function createWorker<T extends GameTypes, Env = unknown>(
  typedGame: Game<T>,
  options: RoomWorkerOptions<Env> = {},
): RoomWorker<Env, T> {
  const game = anyGame(typedGame);
  checkFields("bad_option", "options", options, {
    ...serverOptionRules(game),
    locationHint: optional(aLocationHint),
    jurisdiction: optional(['"eu" or "fedramp"', (value) => value === "eu" || value === "fedramp"]),
  });
  class Room extends RoomObject<Env> {
    constructor(state: DurableState, env: Env) {
      super(state, env, game, options);
    }
  }
  const objects = new Objects(options);
  return {
    app: roomRoutes(game, options, directory(objects)),
    Room,
    async sendEvent(env, id, event) {
      // Here too, since JSON would silently change some of what the room refuses.
      checkEvent(game, event as ServerEvent);
      return (await objects.call(env, normalizeRoomId(id), "sendEvent", event)).json();
    },
  };
}
