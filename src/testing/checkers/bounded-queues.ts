import { framesIn, MAX_UNSETTLED_MS } from "../../protocol/limits.ts";
import { MAX_UNSENT_BYTES } from "../../stream/limits.ts";
import { longestQueueOf } from "../client-queues.ts";
import type { MakeChecker } from "./checker.ts";

/** Nothing piles up without end: not in the room, not in a client, and not in a socket. */
export const boundedQueues: MakeChecker = (world, report) => ({
  sample() {
    const limit = framesIn(MAX_UNSETTLED_MS, world.server.game.tickRate);
    const seats = world.server.runner?.room.life.match?.seats.all ?? [];
    if (seats.some(({ queued }) => queued > limit)) report("A seat's queue is over its limit.");
    for (const { name, client, connection } of world.players) {
      if (client && longestQueueOf(client) > limit) report(`${name}'s queue is over its limit.`);
      if ((connection?.down.bytesInFlight ?? 0) > MAX_UNSENT_BYTES)
        report(`${name}'s socket is over its limit.`);
    }
  },
});
