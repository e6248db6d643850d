// What waits inside a client. Only checkers ask, so a page does not carry these.
import type { Client } from "../client-sdk/client.ts";

/** Of inputs or of frames. */
export const longestQueueOf = ({ parts: [{ outbox }, receiver] }: Client): number =>
  Math.max(outbox.entries.length, receiver?.buffer.length ?? 0);

/** Whether all that the player did has been applied or dropped. */
export const isAtRest = ({ parts: [{ outbox, shots, sampler, requests }] }: Client): boolean =>
  outbox.entries.every(({ renews }) => renews) &&
  !shots.length &&
  !requests.pending.length &&
  !sampler.commands.length &&
  !sampler.backlog.some(Math.trunc);
