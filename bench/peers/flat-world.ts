import {
  type Entity,
  type EntityColumns,
  makeEntities,
  makePlayers,
  moveRow,
  PLAYERS,
  type PointColumns,
  stepColumns,
} from "./workload.ts";

/** The workload in one buffer that holds nothing else, as one would write it with no library. */
export class FlatWorld {
  readonly bytes: Uint8Array;
  readonly #count: number;
  readonly #players: PointColumns;
  readonly #entities: EntityColumns;

  constructor(count: number) {
    const buffer = new ArrayBuffer(8 * PLAYERS + 17 * count);
    let offset = 0;
    const floats = (length: number): Float32Array => {
      offset += 4 * length;
      return new Float32Array(buffer, offset - 4 * length, length);
    };
    this.bytes = new Uint8Array(buffer);
    this.#count = count;
    this.#players = { x: floats(PLAYERS), y: floats(PLAYERS) };
    this.#entities = {
      x: floats(count),
      y: floats(count),
      vx: floats(count),
      vy: floats(count),
      hp: new Uint8Array(buffer, offset, count),
    };
    makePlayers().forEach(({ x, y }, row) => {
      this.#players.x[row] = x;
      this.#players.y[row] = y;
    });
    makeEntities(count).forEach((entity, row) => {
      for (const name of Object.keys(entity) as (keyof Entity)[]) {
        this.#entities[name][row] = entity[name];
      }
    });
  }

  step(directions: ArrayLike<number>): void {
    for (let p = 0; p < PLAYERS; p++) moveRow(this.#players, p, directions[p] as number);
    stepColumns(this.#entities, this.#count, this.#players);
  }
}
