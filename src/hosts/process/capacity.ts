import { fail } from "../../base/error.ts";
import type { Demand } from "../../room/calls.ts";
import type { Room } from "../../room/room.ts";
import { SMALL_BODY_BYTES } from "../../server/http/body.ts";
import type { LoadedRooms } from "./loaded-rooms.ts";
import { now } from "./scheduler.ts";
import type { RoomStore } from "./store.ts";
import type { UnplayedRooms } from "./unplayed-rooms.ts";

export interface RoomCaps {
  /** Rooms that may run at once. Default: 1,000. */
  maxRooms?: number;
  /** Rooms that the strangers at one address may play in at once, and as many to watch. Default: a quarter of `maxRooms`, and at least 16. */
  maxRoomsPerAddress?: number;
  /** Rooms that may exist, empty ones included. Default: 100,000, or 10,000 in memory. */
  maxStoredRooms?: number;
  /**
   * What the payloads and states of open rooms may take, by an estimate. Default: 2 GiB, or half
   * of the heap on Node and Deno if that is less.
   */
  maxMemoryBytes?: number;
  /** What stored rooms may take before no more are made. Default: 16 GiB, or 2 GiB in memory. */
  maxStoredBytes?: number;
}

/** @internal What the rooms that strangers made, and no one has played in, may take together. */
export const MAX_STRANGERS_BYTES = 256 << 20;
/** For this long a new room gives way to no large one, so that its players have time to come. */
const NEW_ROOM_MS = 60_000;

interface Usage {
  readonly loaded: LoadedRooms;
  readonly store: RoomStore;
  readonly unplayed: UnplayedRooms;
  /** Erases a room, unless it is in use. */
  evict(id: string): void;
}

function full(what: string, remedy: string): never {
  fail("server_full", `The server ${what}. Try again later, or ${remedy}.`);
}

/** @internal The one check that a process makes before it lets a call or a join at a room. */
export class Capacity {
  /** While set, no room is made. */
  draining = false;
  readonly #caps: Required<RoomCaps>;
  readonly #usage: Usage;

  constructor(caps: Required<RoomCaps>, usage: Usage) {
    this.#caps = caps;
    this.#usage = usage;
  }

  /** Unloads or deletes other rooms where that makes space. @throws `server_full` or `restarting` */
  check(room: Room, { create, opens, runsFor }: Demand): void {
    const { maxRooms, maxMemoryBytes } = this.#caps;
    const { loaded } = this.#usage;
    const creates = !!create && !room.exists;
    if (creates && this.draining) {
      fail("restarting", "The server is about to stop, and makes no new rooms.");
    }
    const takesMemory = creates || (opens && room.exists && !room.opened);
    if (takesMemory && !loaded.shrinkTo(maxMemoryBytes, room.id)) {
      full(`holds its ${maxMemoryBytes} bytes of open rooms`, "raise maxMemoryBytes");
    }
    if (creates)
      this.#makeSpace(!create.vouchedFor && (create.payload ?? "").length > SMALL_BODY_BYTES);
    // Newcomers cannot take all there is, so that whoever has a seat gets back in.
    const mostRunning = runsFor === "seatOwner" ? 2 * maxRooms : maxRooms;
    if (
      (creates || (runsFor && room.exists && !room.running)) &&
      loaded.running.size >= mostRunning
    ) {
      full(`runs its ${maxRooms} rooms`, "raise maxRooms");
    }
  }

  #makeSpace(isLargeAndByStranger: boolean): void {
    const { unplayed, evict } = this.#usage;
    for (const [id, { madeAtMs }] of unplayed) {
      const isTooNew = isLargeAndByStranger && now() - madeAtMs < NEW_ROOM_MS;
      if (isTooNew || !this.#shortage(isLargeAndByStranger)) break;
      evict(id);
    }
    const shortage = this.#shortage(isLargeAndByStranger);
    if (shortage) full(...shortage);
  }

  #shortage(isLargeAndByStranger: boolean): [what: string, remedy: string] | undefined {
    const { maxStoredRooms, maxStoredBytes } = this.#caps;
    const { store, unplayed } = this.#usage;
    if (store.size >= maxStoredRooms) {
      return [`stores its ${maxStoredRooms} rooms`, "raise maxStoredRooms"];
    }
    if (store.bytes >= maxStoredBytes) {
      return [`stores its ${maxStoredBytes} bytes of rooms`, "raise maxStoredBytes"];
    }
    if (!isLargeAndByStranger || unplayed.bytes < MAX_STRANGERS_BYTES) return undefined;
    const what = `stores ${MAX_STRANGERS_BYTES} bytes of rooms that no one has played in`;
    return [what, "have authorize give a userId"];
  }
}
