import type { Area, Place } from "../../../sim/interest/near.ts";

/** Beyond this many cells from the origin, a cell's number would lose too much to rounding. */
const MAX_CELL = 2 ** 24;
/** A place that is wider than this many cells is offered to every search. */
const MAX_RADIUS_CELLS = 4;
const BUCKETS_PER_PLACE = 4;
/** Of a cell. It keeps rounding from losing a place on a border. */
const SLACK = 1e-6;

/** One axis of a grid. Its cells wrap around, so that a world of any size takes few buckets. */
class Axis {
  min = MAX_CELL;
  max = -MAX_CELL;
  /** How many cells there are before they wrap: a power of two. */
  size = 1;

  include(at: number): void {
    const cell = Math.floor(at) | 0;
    if (cell < this.min) this.min = cell;
    if (cell > this.max) this.max = cell;
  }

  /** The first cell that is in use, from `at` on. */
  first(at: number): number {
    return Math.max(this.min, Math.floor(at)) | 0;
  }

  last(at: number): number {
    return Math.min(this.max, Math.floor(at)) | 0;
  }
}

/** How far the nearest and the furthest point of a cell are from `centre`, along one axis. */
const nearest = (cell: number, centre: number): number =>
  Math.max(0, cell - centre, centre - cell - 1);
const furthest = (cell: number, centre: number): number =>
  Math.max(centre - cell, cell + 1 - centre);

/** Places sorted into square or cubic cells, for as long as none of them moves. Lengths are in cells. */
export class Grid<T extends Place> {
  readonly #scale: number;
  readonly #x = new Axis();
  readonly #y = new Axis();
  readonly #z = new Axis();
  /** Those that fit no cell. */
  readonly #wide: T[] = [];
  /** By bucket. A row of cells is a stretch of it. */
  readonly #sorted: T[];
  /** The x, y, z and radius of each of those, side by side, so that a search reads few objects. */
  readonly #numbers: Float64Array;
  /** Where each bucket starts in `#sorted`. */
  readonly #starts: Int32Array;
  readonly #hasDepth: boolean;
  readonly #maxRadius: number;

  constructor(places: readonly T[], cellSize: number) {
    const scale = 1 / cellSize;
    const [x, y, z] = [this.#x, this.#y, this.#z];
    const hasDepth = places.some((place) => place.z !== undefined);
    const fitting: T[] = [];
    let maxRadius = 0;
    for (const place of places) {
      const radius = (place.radius ?? 0) * scale;
      const depth = place.z ?? (hasDepth ? Infinity : 0);
      const extent = (Math.abs(place.x) + Math.abs(place.y) + Math.abs(depth)) * scale;
      if (radius >= 0 && radius <= MAX_RADIUS_CELLS && extent < MAX_CELL) {
        fitting.push(place);
        if (radius > maxRadius) maxRadius = radius;
        x.include(place.x * scale);
        y.include(place.y * scale);
        z.include(depth * scale);
      } else this.#wide.push(place);
    }
    for (let buckets = 1; buckets < BUCKETS_PER_PLACE * fitting.length; buckets *= 2) {
      const wrapping = [x, y, z].filter((axis) => axis.size <= axis.max - axis.min);
      const [shortest] = wrapping.sort((a, b) => a.size - b.size);
      if (shortest) shortest.size *= 2;
    }
    this.#scale = scale;
    this.#hasDepth = hasDepth;
    this.#maxRadius = maxRadius;
    this.#sorted = fitting.slice();
    this.#numbers = new Float64Array(4 * fitting.length);
    this.#starts = new Int32Array(x.size * y.size * z.size + 1);
    this.#sort(fitting);
  }

  /**
   * Gives each place that is near the area, once, and a few that are not. It leaves out most that
   * are also near a smaller area with the same middle, whose radius is `hole`.
   */
  search(area: Area, hole = -Infinity): T[] {
    const x = this.#x;
    const y = this.#y;
    const z = this.#z;
    const scale = this.#scale;
    const found = this.#wide.slice();
    const outer = area.radius * scale + SLACK;
    const inner = hole * scale - SLACK;
    const reach = outer + this.#maxRadius;
    const isRound = this.#hasDepth && area.z !== undefined;
    const atX = area.x * scale;
    const atY = area.y * scale;
    const atZ = isRound ? area.z * scale : 0;
    if (!(Math.abs(atX) + Math.abs(atY) + Math.abs(atZ) + Math.abs(reach) < MAX_CELL)) {
      return found.concat(this.#sorted);
    }
    const firstY = y.first(atY - reach);
    const firstZ = isRound ? z.first(atZ - reach) : z.min;
    const rows = y.last(atY + reach) - firstY + 1;
    const layers = (isRound ? z.last(atZ + reach) : z.max) - firstZ + 1;
    // A search that wraps around meets a bucket as several cells, and cannot go by their shape.
    const wraps = rows > y.size || (isRound && layers > z.size);
    const numbers = this.#numbers;
    const starts = this.#starts;
    for (let cellZ = firstZ; cellZ < firstZ + Math.min(layers, z.size); cellZ++) {
      const nearZ = isRound ? nearest(cellZ, atZ) : 0;
      const farZ = isRound ? furthest(cellZ, atZ) : 0;
      for (let cellY = firstY; cellY < firstY + Math.min(rows, y.size); cellY++) {
        const half = wraps ? reach ** 2 : reach ** 2 - nearest(cellY, atY) ** 2 - nearZ ** 2;
        if (half < 0) continue;
        const first = x.first(atX - Math.sqrt(half));
        const cells = x.last(atX + Math.sqrt(half)) - first + 1;
        const end = first + Math.min(cells, x.size);
        const skips = inner > 0 && !wraps && cells <= x.size;
        const gap = skips ? inner ** 2 - furthest(cellY, atY) ** 2 - farZ ** 2 : 0;
        const gapStart = gap > 1 ? x.first(atX - Math.sqrt(gap) + 1) : end;
        const gapEnd = gap > 1 ? x.last(atX + Math.sqrt(gap)) : end;
        const row = this.#rowAt(cellY, cellZ);
        for (let cell = first; cell < end; ) {
          if (cell >= gapStart && cell < gapEnd) cell = gapEnd;
          const from = cell & (x.size - 1);
          const count = Math.min(
            (cell < gapStart ? Math.min(gapStart, end) : end) - cell,
            x.size - from,
          );
          if (count <= 0) break;
          cell += count;
          for (
            let i = starts[row + from] as number, stop = starts[row + from + count] as number;
            i < stop;
            i++
          ) {
            const dx = (numbers[4 * i] as number) - atX;
            const dy = (numbers[4 * i + 1] as number) - atY;
            const dz = isRound ? (numbers[4 * i + 2] as number) - atZ : 0;
            const radius = numbers[4 * i + 3] as number;
            const squared = dx * dx + dy * dy + dz * dz;
            const isInHole = inner > 0 && squared < (inner + radius) * (inner + radius);
            if (!isInHole && squared <= (outer + radius) * (outer + radius))
              found.push(this.#sorted[i] as T);
          }
        }
      }
    }
    return found;
  }

  #rowAt(cellY: number, cellZ: number): number {
    const rows = this.#y.size;
    return ((cellZ & (this.#z.size - 1)) * rows + (cellY & (rows - 1))) * this.#x.size;
  }

  /** A counting sort. */
  #sort(places: readonly T[]): void {
    const scale = this.#scale;
    const starts = this.#starts;
    const numbers = this.#numbers;
    const buckets = new Int32Array(places.length);
    for (let i = 0; i < places.length; i++) {
      const { x, y, z = 0 } = places[i] as T;
      const row = this.#rowAt(Math.floor(y * scale) | 0, Math.floor(z * scale) | 0);
      const bucket = row + (Math.floor(x * scale) & (this.#x.size - 1));
      buckets[i] = bucket;
      (starts[bucket] as number)++;
    }
    for (let i = 1; i < starts.length; i++) (starts[i] as number) += starts[i - 1] as number;
    for (let i = 0; i < places.length; i++) {
      const place = places[i] as T;
      const at = --(starts[buckets[i] as number] as number);
      this.#sorted[at] = place;
      numbers[4 * at] = place.x * scale;
      numbers[4 * at + 1] = place.y * scale;
      numbers[4 * at + 2] = (place.z ?? 0) * scale;
      numbers[4 * at + 3] = (place.radius ?? 0) * scale;
    }
  }
}
