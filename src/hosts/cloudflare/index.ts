import type { Context, Hono } from "hono";
import type { RoomStatus } from "../../room/status.ts";
import { fail } from "../../sim/error.ts";
import { anyGame } from "../../sim/game.ts";
import type { Game, GameTypes } from "../../sim/game-types.ts";
import { checkFields, optional } from "../../sim/rules.ts";
import { aLocationHint, type LocationHint } from "../create-request.ts";
import { errorOf } from "../http-errors.ts";
import { SERVER_OPTIONS, type ServerOptions } from "../options.ts";
import { type RoomDirectory, roomRoutes } from "../routes.ts";
import { wrapWebSocket } from "../upgrade.ts";
import { type DurableNamespace, type DurableState, upgrade } from "./platform.ts";
import { REPLAY_HEADER, ROOM_HEADER, RoomObject } from "./room-object.ts";

export type * from "../public-types.ts";

export interface WorkerOptions<Env = unknown> extends ServerOptions<Env> {
  /** Where new rooms go, unless `POST /rooms` says. Default: near whoever names the room first. */
  locationHint?: LocationHint;
  /** Keeps rooms within a jurisdiction. Changing it later puts stored rooms out of reach. */
  jurisdiction?: "eu" | "fedramp";
}

export interface Worker<Env = unknown> {
  /** The routes. To put middleware before them, mount this under an app of your own. */
  readonly app: Hono;
  /** The Durable Object class. Export it as `Room`, and bind it as `ROOMS`. */
  readonly Room: new (
    state: never,
    env: Env,
  ) => { fetch(request: Request): Promise<Response> };
}

function directory<Env>(options: WorkerOptions<Env>): RoomDirectory<Env> {
  async function call(
    c: Context,
    id: string,
    request: Request,
    hint?: LocationHint,
  ): Promise<Response> {
    const binding: DurableNamespace =
      c.env?.ROOMS ??
      fail(
        "server_error",
        'The worker has no ROOMS binding. Bind the Durable Object class "Room" in wrangler.toml.',
      );
    const rooms = options.jurisdiction ? binding.jurisdiction(options.jurisdiction) : binding;
    request.headers.set(ROOM_HEADER, encodeURIComponent(id));
    const stub = rooms.get(rooms.idFromName(id), { locationHint: hint ?? options.locationHint });
    const response = await stub.fetch(request);
    if (response.status >= 400) throw await errorOf(response);
    return response;
  }
  const ask = async (
    c: Context,
    id: string,
    init: RequestInit,
    hint?: LocationHint,
  ): Promise<RoomStatus> => (await call(c, id, new Request(c.req.url, init), hint)).json();

  return {
    env: (c) => c.env,
    upgrade: (_, accept) =>
      upgrade((socket) => {
        socket.accept();
        accept(wrapWebSocket(socket));
      }),
    socket: (c, id) => call(c, id, new Request(c.req.raw)),
    create: (c, { id, seed, payload, locationHint }) =>
      ask(c, id, { method: "POST", body: JSON.stringify({ seed, payload }) }, locationHint),
    status: (c, id) => ask(c, id, {}),
    async replay(c, id) {
      const request = new Request(c.req.url, { headers: { [REPLAY_HEADER]: "1" } });
      return (await call(c, id, request)).body as ReadableStream;
    },
    delete: (c, id) => ask(c, id, { method: "DELETE" }),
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
  options: WorkerOptions<Env> = {},
): Worker<Env> {
  const game = anyGame(typedGame);
  checkFields("bad_option", "options", options, {
    ...SERVER_OPTIONS,
    locationHint: optional(aLocationHint),
    jurisdiction: optional(['"eu" or "fedramp"', (value) => value === "eu" || value === "fedramp"]),
  });
  class Room extends RoomObject<Env> {
    constructor(state: DurableState, env: Env) {
      super(state, env, game, options);
    }
  }
  return { app: roomRoutes(options, directory(options)), Room };
}
