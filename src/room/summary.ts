import type { Meta } from "../storage/documents.ts";
import { heldSeats } from "../storage/stored-meta.ts";
import type { Match } from "./match/match.ts";

/** A room at a glance, for an admin. */
export interface RoomSummary {
  readonly id: string;
  /** As in a room's status. `unreadable`: its storage is damaged, or from a later release. */
  readonly status: "running" | "sleeping" | "ended" | "unreadable";
  /** Of a room that is running, and of a match that has ended. */
  readonly frame?: number;
  readonly endedAtMs?: number;
  /** The queue that made the room, if one did, and its region. */
  readonly queue?: string;
  readonly region?: string;
  /** The seats that are held, without bots. */
  readonly players: readonly { id: number; userId?: string; connected: boolean }[];
  readonly spectators: number;
}

/** `match` is that of a room that is running. All else comes from `meta`, so no game code runs. */
export function summaryOf(id: string, meta: Meta | undefined, match?: Match): RoomSummary {
  if (!meta) return { id, status: "unreadable", players: [], spectators: 0 };
  const { end, placement: { queue, region } = {} } = meta;
  return {
    id,
    status: end ? "ended" : match && !match.sleep.asleep ? "running" : "sleeping",
    ...(match && { frame: match.simulation.frame }),
    ...(end && { frame: end.frame, endedAtMs: Math.floor(end.atMs) }),
    ...(queue && { queue }),
    ...(region && { region }),
    players: heldSeats(meta).map(({ id: playerId, userId }) => ({
      id: playerId,
      ...(userId !== undefined && { userId }),
      connected: !!match?.seats.get(playerId)?.connected,
    })),
    spectators: match?.connections.spectators ?? 0,
  };
}
