import { fromJson } from "../../base/json.ts";
import type { RoomContext } from "../context.ts";
import type { RoomFigures } from "../figures.ts";
import type { RejectedEvent } from "./events.ts";
import type { Match } from "./match.ts";

/** The body of `GET /rooms/:id`. */
export interface RoomStatus {
  readonly id: string;
  /** `sleeping`: no frames are made, because no one is connected or because the game asked. */
  readonly status: "running" | "sleeping" | "ended";
  /** Set if the game asked, by `ctx.sleep`. */
  readonly asleepForMs?: number;
  readonly epoch: number;
  /** The newest committed frame. */
  readonly frame: number;
  /** The frame that the clock has reached, which with a late window may be past `frame`. */
  readonly head: number;
  readonly maxPlayers: number;
  readonly players: readonly {
    id: number;
    slot: number;
    connected: boolean;
    /** Not in state mode. */
    data?: unknown;
    /** Only for an admin, over HTTP. */
    userId?: string;
  }[];
  /** In a game with `bots`: how many have a seat. They are not among `players`. */
  readonly bots?: number;
  readonly spectators: number;
  /** What the game passed to `ctx.end`. */
  readonly result?: unknown;
  /** What the game last passed to `ctx.setListing`. */
  readonly listing?: unknown;
  /** The server events that made the game throw, if any did. */
  readonly rejectedEvents?: readonly RejectedEvent[];
  /** Over HTTP, only an admin gets these. */
  readonly figures: RoomFigures;
}

export function statusOf(id: string, room: RoomContext, match: Match, epoch: number): RoomStatus {
  const { frame, result, listing, roster } = match.simulation;
  const { rejected } = match.events;
  const { asleep, elapsedMs } = match.sleep;
  return {
    id,
    status: match.ended ? "ended" : match.running && !asleep ? "running" : "sleeping",
    ...(asleep && { asleepForMs: Math.max(0, Math.round(elapsedMs)) }),
    epoch,
    frame,
    head: match.ended ? frame : match.clock.head,
    maxPlayers: room.game.maxPlayers,
    players: match.seats.all
      .filter((seat) => !seat.gone)
      .map(({ id, slot, connected, json }) => ({
        id,
        slot,
        connected,
        data: room.game.mode.hidesState ? undefined : fromJson(json),
      })),
    ...(room.game.bots && { bots: roster.filter(({ player }) => player.bot).length }),
    ...(rejected.length > 0 && { rejectedEvents: rejected }),
    spectators: match.connections.spectators,
    result: fromJson(result ?? ""),
    ...(listing && { listing: fromJson(listing) }),
    figures: { ...room.figures },
  };
}
