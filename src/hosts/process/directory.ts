import { RollroomError } from "../../base/error.ts";
import { refusing } from "../../server/http/web-socket.ts";
import type { ServerOptions } from "../../server/options.ts";
import { Uploads } from "../body/uploads.ts";
import { CreationLimits } from "../creation.ts";
import type { RoomDirectory } from "../room-directory.ts";
import type { Lobby } from "./lobby.ts";
import { addresses, detach, upgrade } from "./requests.ts";
import type { Rooms } from "./rooms.ts";
import type { ListenOptions } from "./server.ts";
import type { RoomStore } from "./store.ts";

/** For the bodies of all requests that a process is reading or has yet to handle. */
const UPLOAD_BYTES = 128 << 20;

/** How the routes reach the rooms of this process. */
export function directory(
  rooms: Rooms,
  store: RoomStore,
  lobby: Lobby,
  options: ServerOptions<undefined> & ListenOptions,
): RoomDirectory<undefined> {
  const address = addresses(options);
  const limits = new CreationLimits(options, () => rooms.budget.crowded);
  return {
    uploads: new Uploads(UPLOAD_BYTES),
    limits,
    lobby: lobby.door(address),
    env: () => undefined,
    address,
    upgrade,
    trouble: () => store.trouble?.(),
    async socket(c, roomId) {
      const [request, from] = [detach(c.req.raw), address(c)];
      const runner = await rooms.use(roomId, (loaded) => loaded);
      if (!runner.exists && options.autoCreate !== false) {
        if (!limits.allowsJoin(from)) throw limits.refusal;
        limits.countJoin(from);
      }
      return upgrade(c, (socket) => {
        try {
          // Again, since the runner may have been unloaded while the socket opened.
          return rooms.get(roomId).connect(socket, request);
        } catch (thrown) {
          const failed = new RollroomError("server_error", "The room did not load.");
          return refusing(thrown instanceof RollroomError ? thrown : failed)(socket);
        }
      });
    },
    create: (_, creation) => rooms.create(creation),
    status: (_, id) => rooms.use(id, (runner) => runner.status()),
    replay: (_, id) => rooms.use(id, (runner) => runner.replay()),
    sendEvent: (_, id, event) => rooms.use(id, (runner) => runner.sendEvent(event)),
    kick: (_, id, request) => rooms.use(id, (runner) => runner.kick(request)),
    sendHint: (_, id, hint) => rooms.use(id, (runner) => runner.sendHint(hint)),
    delete: (_, id) => rooms.delete(id),
  };
}
