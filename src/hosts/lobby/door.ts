import type { Context } from "hono";
import type { Awaitable } from "../../base/awaitable.ts";
import type { PageRequest } from "../../matchmaking/pages.ts";
import type { Queue, QueueSet } from "../../matchmaking/queues.ts";
import type { RoomPage } from "../../protocol/lobby.ts";
import type { LobbyAnswer, LobbyCall } from "../../room/reservations/calls.ts";

/** How a host reaches its queues, and its rooms on their behalf. */
export interface LobbyDoor {
  readonly queues: QueueSet;
  socket(c: Context, queue: Queue, region: string): Response | Promise<Response>;
  list(c: Context, queue: Queue, region: string, request: PageRequest): Promise<RoomPage>;
  /** `region` is where a room should go, if the call makes it. */
  call<Call extends LobbyCall>(
    c: Context,
    roomId: string,
    call: Call,
    region?: string,
  ): Awaitable<LobbyAnswer<Call>>;
  /** As `Guesses.allow`, with one count for the whole host. */
  allowGuess(c: Context, address: string, isWrong: boolean): Awaitable<boolean>;
}
