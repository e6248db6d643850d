// What the server's own code can do with a room. `serve`'s object and `createWorker`'s both have it.
import type { Bytes } from "../base/bytes.ts";
import { checkFields } from "../base/validate.ts";
import { normalizeRoomId } from "../protocol/room-id.ts";
import type { EventReceipt, ServerEvent } from "../room/match/events.ts";
import type { RoomState } from "../room/match/room-state.ts";
import { checkServerMessage, type ServerMessage } from "../room/match/server-message.ts";
import type { RoomStatus } from "../room/match/status.ts";
import type { KickReceipt, KickRequest } from "../room/seats/kicks.ts";
import type { GameTypes } from "../sim/game-types.ts";
import { checkReplayRange, type ReplayRange } from "../storage/export-replay.ts";
import type { Deployment } from "./deployment.ts";
import type { RoomCalls } from "./host.ts";
import { NEW_ROOM_FIELDS, type NewRoomOptions, newRoomOf } from "./new-room.ts";
import { checkEventOfAny } from "./older-games.ts";

/** On Cloudflare each method takes the worker's `env` first, which is `Before`. */
export interface RoomApi<T extends GameTypes = GameTypes, Before extends unknown[] = []> {
  /**
   * Makes a room, without asking `authorize`, and resolves once it is durable.
   *
   * @throws `room_exists`, `bad_payload`, `bad_request`, `bad_room_id`, `game_error` or `server_full`
   */
  createRoom(...args: [...Before, options?: NewRoomOptions]): Promise<RoomStatus>;
  /**
   * Applies one of the game's `events` to a room, and resolves once that is durable.
   *
   * @throws `bad_event`, `room_not_found`, `room_ended` or `rate_limited`
   */
  sendEvent(...args: [...Before, roomId: string, event: ServerEvent<T>]): Promise<EventReceipt>;
  /**
   * Takes a player's seat away, with `ban` for good, and resolves once that is durable.
   *
   * @throws `player_not_found`, `room_not_found`, `room_ended`, `bad_request` or `rate_limited`
   */
  kick(...args: [...Before, roomId: string, request: KickRequest]): Promise<KickReceipt>;
  /**
   * Sends one of the game's `messages` to some players, or to everyone. It passes the game's parser,
   * and neither `messageVisibleTo` nor `onMessage`.
   *
   * @throws `bad_message`, `player_not_found`, `room_not_found`, `room_ended` or `rate_limited`
   */
  sendMessage(...args: [...Before, roomId: string, message: ServerMessage<T>]): Promise<void>;
  /**
   * A room's whole state on its newest frame, with each player's `userId`. It is for admins alone.
   *
   * @throws `room_not_found`, or `bad_request` for a state of over 2 MiB.
   */
  getState(...args: [...Before, roomId: string]): Promise<RoomState>;
  /**
   * A room's replay file, or a clip of it. Read it to its end, or cancel it.
   *
   * @throws `room_not_found`, `replay_unavailable`, `bad_request` or `rate_limited`
   */
  getReplay(
    ...args: [...Before, roomId: string, clip?: ReplayRange]
  ): Promise<ReadableStream<Bytes>>;
}

/** @internal */
export const roomApi = <Env>({ games, options }: Deployment<Env>, rooms: RoomCalls): RoomApi => ({
  async createRoom(asked = {}) {
    checkFields("bad_request", "options", asked, NEW_ROOM_FIELDS);
    const { id = crypto.randomUUID() } = asked;
    const argument = newRoomOf(options, asked, false);
    return rooms.call(normalizeRoomId(id), { name: "create", argument });
  },
  async sendEvent(id, event) {
    // Before it travels, since JSON would silently change some of what the room refuses.
    checkEventOfAny(games, event);
    return rooms.call(normalizeRoomId(id), { name: "event", argument: event });
  },
  async kick(id, argument) {
    // Without the `userId`, since a program may pass this on to the player who asked for the kick.
    const { playerId } = await rooms.call(normalizeRoomId(id), { name: "kick", argument });
    return { playerId };
  },
  async sendMessage(id, argument) {
    checkServerMessage(argument);
    await rooms.call(normalizeRoomId(id), { name: "message", argument });
  },
  getState: async (id) => rooms.call(normalizeRoomId(id), { name: "state", argument: null }),
  async getReplay(id, argument = {}) {
    checkReplayRange(argument);
    return rooms.call(normalizeRoomId(id), { name: "replay", argument });
  },
});
