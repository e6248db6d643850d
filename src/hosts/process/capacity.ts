import { RollroomError } from "../../base/error.ts";
import type { RoomStore, UnplayedRoom } from "./store.ts";

/** What the rooms that strangers made, and no one has played in, may take together. */
const MAX_STRANGERS_BYTES = 256 << 20;
/** For this long a new room gives way to no large one, so that its players have time to come. */
const NEW_ROOM_MS = 60_000;

export interface StorageCaps {
  readonly maxStoredRooms: number;
  readonly maxStoredBytes: number;
}

/** Keeps the store within its caps. Rooms that strangers made and no one played in give way first. */
export class StorageBudget {
  readonly #store: RoomStore;
  readonly #caps: StorageCaps;
  readonly #evict: (id: string) => boolean;
  readonly #unplayed = new Map<string, UnplayedRoom>();
  /** The strangers' rooms among them, oldest first. */
  readonly #strangers = new Map<string, UnplayedRoom>();
  #unplayedBytes = 0;
  #strangersBytes = 0;

  /** `evict` erases a room, or returns false if someone is at its door. */
  constructor(store: RoomStore, caps: StorageCaps, evict: (id: string) => boolean) {
    this.#store = store;
    this.#caps = caps;
    this.#evict = evict;
    for (const [id, room] of store.unplayed.splice(0)) this.#add(id, room);
  }

  /** Unplayed rooms take as much as is left free, or a good part of what strangers may have. */
  get crowded(): boolean {
    const { maxStoredRooms, maxStoredBytes } = this.#caps;
    return (
      this.#unplayed.size >= maxStoredRooms - this.#store.size ||
      this.#unplayedBytes >= Math.min(MAX_STRANGERS_BYTES / 4, maxStoredBytes - this.#store.bytes)
    );
  }

  made(id: string, room: UnplayedRoom): void {
    this.#add(id, room);
    this.#store.setUnplayed(id, room);
  }

  /** From now on the room is kept for its whole life. */
  played(id: string): void {
    if (this.forget(id)) this.#store.setUnplayed(id, undefined);
  }

  /** Returns whether the room was unplayed. */
  forget(id: string): boolean {
    const room = this.#unplayed.get(id);
    if (!room) return false;
    this.#unplayed.delete(id);
    this.#unplayedBytes -= room.bytes;
    if (this.#strangers.delete(id)) this.#strangersBytes -= room.bytes;
    return true;
  }

  /** Makes space for one more room, or gives the refusal. */
  makeSpace(nowMs: number, largeAndByStranger = false): RollroomError | undefined {
    let refusal = this.#refusal(largeAndByStranger);
    for (const [id, { madeAtMs }] of refusal ? this.#strangers : []) {
      if (largeAndByStranger && nowMs - madeAtMs < NEW_ROOM_MS) break;
      if (this.#evict(id)) refusal = this.#refusal(largeAndByStranger);
      if (!refusal) break;
    }
    return refusal ? new RollroomError("server_full", `The server stores ${refusal}.`) : undefined;
  }

  #refusal(largeAndByStranger: boolean): string | undefined {
    const { maxStoredRooms, maxStoredBytes } = this.#caps;
    const later = "Try again later, or";
    if (this.#store.size >= maxStoredRooms) {
      return `its ${maxStoredRooms} rooms. ${later} raise maxStoredRooms`;
    }
    if (this.#store.bytes >= maxStoredBytes) {
      return `its ${maxStoredBytes} bytes of rooms. ${later} raise maxStoredBytes`;
    }
    if (largeAndByStranger && this.#strangersBytes >= MAX_STRANGERS_BYTES) {
      return `${MAX_STRANGERS_BYTES} bytes of rooms that no one has played in. ${later} have authorize ask for a token`;
    }
    return undefined;
  }

  #add(id: string, room: UnplayedRoom): void {
    this.#unplayed.set(id, room);
    this.#unplayedBytes += room.bytes;
    if (!room.byStranger) return;
    this.#strangers.set(id, room);
    this.#strangersBytes += room.bytes;
  }
}
