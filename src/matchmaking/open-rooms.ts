/** Finds the fullest room with enough free seats, in a time that does not grow with the rooms. */
export class OpenRooms<Room> {
  /** For each version of the game and each region, the rooms by how many seats they have free. */
  readonly #versions = new Map<number, Map<string, Room[][]>>();
  readonly #places = new Map<Room, { readonly bucket: Room[]; index: number }>();

  /** Files a room anew. With no free seats it is left out. */
  set(room: Room, version: number, region: string, free: number): void {
    this.delete(room);
    if (free < 1) return;
    const regions = this.#versions.get(version) ?? new Map<string, Room[][]>();
    const buckets = regions.get(region) ?? [];
    this.#versions.set(version, regions.set(region, buckets));
    const bucket = buckets[free] ?? [];
    buckets[free] = bucket;
    this.#places.set(room, { bucket, index: bucket.push(room) - 1 });
  }

  delete(room: Room): void {
    const place = this.#places.get(room);
    if (!place) return;
    const last = place.bucket.pop() as Room;
    if (last !== room) {
      place.bucket[place.index] = last;
      this.#places.set(last, place);
    }
    this.#places.delete(room);
  }

  /** A room in `region` if there is one, and else in any. */
  fullest(seats: number, version: number, region: string): Room | undefined {
    const byRegion = this.#versions.get(version);
    if (!byRegion) return undefined;
    const pick = (regions: Room[][][]): Room | undefined => {
      const most = Math.max(0, ...regions.map((buckets) => buckets.length));
      for (let free = seats; free < most; free++) {
        for (const buckets of regions) if (buckets[free]?.length) return buckets[free]?.at(-1);
      }
      return undefined;
    };
    return pick([byRegion.get(region) ?? []]) ?? pick([...byRegion.values()]);
  }
}
