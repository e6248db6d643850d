import type { Context } from "hono";
import { messageOf, RollroomError } from "../../sim/error.ts";
import { anyGame, prepare } from "../../sim/game.ts";
import type { Game, GameTypes } from "../../sim/game-types.ts";
import { anInteger, checkFields, optional } from "../../sim/rules.ts";
import { SERVER_OPTIONS, type ServerOptions, writeLog } from "../options.ts";
import { roomRoutes } from "../routes.ts";
import { type Accept, refusing } from "../upgrade.ts";
import { type RoomCaps, Rooms } from "./rooms.ts";
import type { Bindings, Listen } from "./runtime.ts";
import { LISTEN_OPTIONS, type ListenOptions, type Server, startServer } from "./server.ts";
import { openSqliteStore } from "./sqlite-store.ts";
import { MemoryStore } from "./store.ts";

export interface ServeOptions extends ServerOptions<undefined>, ListenOptions, RoomCaps {
  /** Where rooms are stored, by one process at a time. Without it they live in memory. */
  dataDir?: string | undefined;
}

/** Over an hour of an action game with eight players. */
const MEMORY_REPLAY_BYTES = 4 << 20;

export const upgrade = (c: Context, accept: Accept): Response =>
  (c.env as Bindings).upgrade(accept);

/** The request without its connection, which some runtimes take away at the upgrade. */
export const detach = ({ url, headers }: Request): Request => new Request(url, { headers });

export async function serveOn<T extends GameTypes>(
  listen: Listen,
  typedGame: Game<T>,
  options: ServeOptions,
): Promise<Server> {
  const game = anyGame(typedGame);
  checkFields("bad_option", "options", options, {
    ...SERVER_OPTIONS,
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

  const routes = roomRoutes(options, {
    env: () => undefined,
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
    delete: (_, id) => rooms.get(id).delete(),
  });
  return startServer(listen, options, routes, () => rooms.close());
}
