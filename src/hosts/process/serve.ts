import type { Context } from "hono";
import { messageOf, RollroomError } from "../../base/error.ts";
import { anInteger, checkFields, optional } from "../../base/validate.ts";
import { normalizeRoomId } from "../../protocol/room-id.ts";
import type { EventReceipt, ServerEvent } from "../../room/match/events.ts";
import { anyGame, prepare } from "../../sim/game.ts";
import type { Game, GameTypes } from "../../sim/game-types.ts";
import type { Accept } from "../../stream/transport.ts";
import { clientAddress } from "../address.ts";
import { type LogOptions, writeLog } from "../log.ts";
import { type ServerOptions, serverOptionRules } from "../options.ts";
import { roomRoutes } from "../routes.ts";
import { refusing } from "../upgrade.ts";
import { type RoomCaps, Rooms } from "./rooms.ts";
import type { Bindings, Listen } from "./runtime.ts";
import { LISTEN_OPTIONS, type ListenOptions, type Server, startServer } from "./server.ts";
import { openSqliteStore } from "./sqlite-store.ts";
import { MemoryStore } from "./store.ts";

export interface ServeOptions extends ServerOptions<undefined>, ListenOptions, RoomCaps {
  /** Where rooms are stored, by one process at a time. Without it they live in memory. */
  dataDir?: string | undefined;
}

export interface RoomServer<T extends GameTypes = GameTypes> extends Server {
  /**
   * Applies one of the game's `events` to a room, and resolves once that is durable.
   *
   * @throws `bad_event`, `room_not_found`, `room_ended` or `rate_limited`
   */
  sendEvent(roomId: string, event: ServerEvent<T>): Promise<EventReceipt>;
}

/** Over an hour of an action game with eight players. */
const MEMORY_REPLAY_BYTES = 4 << 20;

export const upgrade = (c: Context, accept: Accept): Response =>
  (c.env as Bindings).upgrade(accept);

/** Gives each request's client address, and says once if an undeclared proxy hides it. */
export function addresses(options: ListenOptions & LogOptions): (c: Context) => string | undefined {
  let warned = false;
  return (c) => {
    const peer = (c.env as Bindings).peer();
    const address = clientAddress(c.req.raw.headers, peer, options.trustProxy);
    if (peer && !address && !warned) {
      warned = true;
      const message =
        "Requests come through a proxy, so limits by address are off. Set trustProxy.";
      writeLog(options, { level: "warn", event: "proxy_undeclared", roomId: "", message });
    }
    return address;
  };
}

/** The request without its connection, which some runtimes take away at the upgrade. */
export const detach = ({ url, headers }: Request): Request => new Request(url, { headers });

export async function serveOn<T extends GameTypes>(
  listen: Listen,
  typedGame: Game<T>,
  options: ServeOptions,
): Promise<RoomServer<T>> {
  const game = anyGame(typedGame);
  checkFields("bad_option", "options", options, {
    ...serverOptionRules(game),
    ...LISTEN_OPTIONS,
    dataDir: optional([
      "a folder's path",
      (value) => typeof value === "string" && value.trim() !== "",
    ]),
    maxRooms: optional(anInteger(1)),
    maxStoredRooms: optional(anInteger(1)),
  });
  await prepare(game);
  const { dataDir, maxRooms = 1000, maxStoredRooms = dataDir ? 100_000 : 10_000 } = options;
  const store = dataDir ? await openSqliteStore(dataDir) : new MemoryStore();
  const { maxReplayBytes = dataDir ? undefined : MEMORY_REPLAY_BYTES } = options;
  const rooms = new Rooms(game, { ...options, maxRooms, maxStoredRooms, maxReplayBytes }, store);

  const routes = roomRoutes(game, options, {
    env: () => undefined,
    address: addresses(options),
    upgrade,
    socket(c, roomId) {
      const request = detach(c.req.raw);
      return upgrade(c, (socket) => {
        try {
          return rooms.get(roomId).connect(socket, request);
        } catch (thrown) {
          if (thrown instanceof RollroomError) return refusing(thrown)(socket);
          writeLog(options, {
            level: "error",
            event: "server_error",
            roomId,
            message: messageOf(thrown),
          });
          return refusing(new RollroomError("server_error", "The room did not load."))(socket);
        }
      });
    },
    create: (_, request) => rooms.get(request.id).create(request),
    status: (_, id) => rooms.get(id).status(),
    replay: (_, id) => rooms.get(id).replay(),
    sendEvent: (_, id, event) => rooms.get(id).sendEvent(event),
    sendHint: (_, id, hint) => rooms.get(id).sendHint(hint),
    delete: (_, id) => rooms.get(id).delete(),
  });
  return {
    ...(await startServer(listen, options, routes, () => rooms.close())),
    sendEvent: async (id, event) => rooms.get(normalizeRoomId(id)).sendEvent(event as ServerEvent),
  };
}
