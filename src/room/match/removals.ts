import { fail, RollroomError } from "../../base/error.ts";
import type { Simulation } from "../../sim/simulation.ts";
import type { Peer } from "../../stream/peer.ts";
import type { Players } from "../backend/players.ts";
import type { RoomContext } from "../context.ts";
import { MAX_BANS } from "../limits.ts";
import {
  type AdminKickReceipt,
  bannedError,
  type KickRequest,
  type Kicks,
  kickedError,
} from "../seats/kicks.ts";
import type { Seats } from "../seats/seats.ts";
import type { Connections } from "./connections.ts";

const TOO_MANY_BANS = `The room has its ${MAX_BANS} bans. Refuse the user in authorize instead.`;

/** Carries out kicks, for the game and for the server. The player leaves on the next frame. */
export class Removals {
  readonly #room: RoomContext;
  readonly #seats: Seats;
  readonly #kicks: Kicks;
  readonly #players: Players;
  readonly #connections: Connections;
  readonly #untold = new Map<Peer, RollroomError>();

  constructor(
    room: RoomContext,
    seats: Seats,
    kicks: Kicks,
    players: Players,
    connections: Connections,
  ) {
    this.#room = room;
    this.#seats = seats;
    this.#kicks = kicks;
    this.#players = players;
    this.#connections = connections;
  }

  /** @throws `player_not_found` or `rate_limited`, having changed nothing. */
  byServer(request: KickRequest): AdminKickReceipt {
    if (request.ban && !this.#kicks.canBan) fail("rate_limited", TOO_MANY_BANS);
    return (
      this.#remove(request, "server") ??
      fail("player_not_found", "No such player has a seat in this room.")
    );
  }

  /** Returns whether anything changed. A game may name the same player on many frames. */
  byGame({ kicks, roster }: Simulation): boolean {
    let changed = false;
    for (const { playerId, reason, ban } of kicks) {
      if (roster.some(({ player }) => player.bot && player.id === playerId)) {
        this.#seats.dismissBot(playerId);
        changed = true;
        continue;
      }
      const canBan = this.#kicks.canBan;
      const request = { playerId, reason: `${reason ?? ""}`, ban: !!ban && canBan };
      const receipt = this.#remove(request, "game");
      if (receipt && ban && !canBan) {
        this.#room.log("error", "ban_dropped", { playerId, message: TOO_MANY_BANS });
      }
      changed ||= !!receipt;
    }
    return changed;
  }

  /** Call it after the write, so that no one hears of a kick which a crash then undoes. */
  tell(): void {
    for (const [peer, error] of this.#untold) peer.close(error);
    this.#untold.clear();
  }

  #remove(
    { playerId, userId, reason, ban }: KickRequest,
    by: string,
  ): AdminKickReceipt | undefined {
    const held = this.#seats.all.filter((it) => !it.expelled);
    const named = held.find((it) => it.id === playerId);
    // Someone who has left can still be banned.
    const person = named ?? (userId === undefined ? this.#players.find(playerId) : { userId });
    // A ban is for the user, who may have left the seat that was named and taken another.
    const user = ban ? person?.userId : userId;
    const seats = held.filter((it) => it === named || (user !== undefined && it.userId === user));
    const seat = seats.at(-1);
    const who = seat ?? person;
    if (!who || !(seat || ban)) return undefined;
    if (!seat && this.#kicks.isBanned(who))
      return by === "server" ? { playerId: null, userId: who.userId } : undefined;
    const kicked = this.#kicks.add(who, reason, ban);
    for (const each of seats) {
      if (each.peer) this.#untold.set(each.peer, kickedError(kicked));
      each.expel();
    }
    if (ban && who.userId !== undefined) {
      // A relay's spectators reconnect by themselves, and it asks the room about each.
      const again = new RollroomError("restarting", "The room's spectators must be let in again.");
      for (const peer of this.#connections.watchersFor(who.userId)) {
        this.#untold.set(peer, peer.hello?.relays ? again : bannedError(kicked));
      }
    }
    const receipt = { playerId: seat?.id ?? null, userId: who.userId };
    this.#room.log("info", "kicked", { ...receipt, by, ban: !!ban });
    return receipt;
  }
}
