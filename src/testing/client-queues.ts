// What waits inside a client. Only checkers ask, so a page does not carry these.
import type { Client } from "../client-sdk/client.ts";
import { asksToSleep } from "../sim/sleep.ts";

/** Of inputs or of frames. */
export const longestQueueOf = ({ parts: [{ outbox }, receiver] }: Client): number =>
  Math.max(outbox.entries.length, receiver?.buffer.length ?? 0);

/** Whether all that the player did has been applied or dropped. */
export const isAtRest = ({
  mode,
  parts: [{ outbox, shots, sampler, requests }],
}: Client): boolean =>
  outbox.entries.every(({ renews }) => renews) &&
  !shots.length &&
  !requests.pending.length &&
  !sampler.commands.length &&
  // A button that changed while the match slept waits for it to wake.
  (asksToSleep(mode.simulation) || !sampler.backlog.some(Math.trunc));
