// What can have an owner in a cluster, and the name under which the database knows each.

import { utf8 } from "../../base/bytes.ts";
import { digest } from "../../base/digest.ts";

/** The limits by address are spread over this many owners. */
const LIMIT_SHARES = 16;

export type Target =
  | { readonly kind: "room"; readonly id: string }
  /** Each version of the game has a directory of its own, on a process that runs that version. */
  | {
      readonly kind: "queue";
      readonly queue: string;
      readonly region: string;
      readonly version: number;
    }
  | { readonly kind: "limits"; readonly share: number };

export type QueueTarget = Extract<Target, { kind: "queue" }>;

export const limitsOf = (address: string): Target => ({
  kind: "limits",
  share: (digest(utf8(address)) >>> 0) % LIMIT_SHARES,
});

/** No room's id has a slash. */
export function nameOf(target: Target): string {
  if (target.kind === "room") return target.id;
  if (target.kind === "limits") return `limits/${target.share}`;
  return `queue/${target.queue}/${target.region}/${target.version}`;
}

export const isRoomName = (name: string): boolean => !name.includes("/");
