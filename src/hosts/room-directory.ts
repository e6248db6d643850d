import type { Context } from "hono";
import type { Awaitable } from "../base/awaitable.ts";
import type { Hint } from "../protocol/hint.ts";
import type { EventReceipt, ServerEvent } from "../room/match/events.ts";
import type { RoomStatus } from "../room/match/status.ts";
import type { KickReceipt, KickRequest } from "../room/seats/kicks.ts";
import type { Creation } from "../server/http/create-route.ts";
import type { SocketDoor } from "../server/http/socket-routes.ts";
import type { HintStatus } from "../stream/hints.ts";
import type { Uploads } from "./body/uploads.ts";
import type { CreationLimits } from "./creation.ts";
import type { LobbyDoor } from "./lobby/door.ts";

/** How a host reaches its rooms. */
export interface RoomDirectory<Env> extends Omit<SocketDoor, "queueSocket"> {
  readonly uploads: Uploads;
  readonly limits: CreationLimits<Env>;
  readonly lobby: LobbyDoor;
  env(c: Context): Env;
  create(c: Context, creation: Creation): Awaitable<RoomStatus>;
  status(c: Context, roomId: string): RoomStatus | Promise<RoomStatus>;
  replay(c: Context, roomId: string): ReadableStream | Promise<ReadableStream>;
  sendEvent(c: Context, roomId: string, event: ServerEvent): Awaitable<EventReceipt>;
  kick(c: Context, roomId: string, request: KickRequest): KickReceipt | PromiseLike<KickReceipt>;
  sendHint(c: Context, roomId: string, hint: Hint): HintStatus | Promise<HintStatus>;
  delete(c: Context, roomId: string): unknown;
}
