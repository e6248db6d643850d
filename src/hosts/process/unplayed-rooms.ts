import type { RoomStore, UnplayedRoom } from "./store.ts";

/** The rooms that strangers made and no one has played in, oldest first. They may be deleted for space. */
export class UnplayedRooms {
  bytes = 0;
  readonly #store: RoomStore;
  readonly #rooms = new Map<string, UnplayedRoom>();

  constructor(store: RoomStore) {
    this.#store = store;
    for (const [id, room] of store.unplayed.splice(0)) this.#add(id, room);
  }

  [Symbol.iterator](): Iterator<[string, UnplayedRoom]> {
    return this.#rooms.entries();
  }

  made(id: string, room: UnplayedRoom): void {
    this.#add(id, room);
    this.#store.setUnplayed(id, room);
  }

  /** From now on the room is kept for its whole life. */
  played(id: string): void {
    if (this.forget(id)) this.#store.setUnplayed(id, undefined);
  }

  /** Returns whether the room was among them. */
  forget(id: string): boolean {
    this.bytes -= this.#rooms.get(id)?.bytes ?? 0;
    return this.#rooms.delete(id);
  }

  #add(id: string, room: UnplayedRoom): void {
    this.#rooms.set(id, room);
    this.bytes += room.bytes;
  }
}
