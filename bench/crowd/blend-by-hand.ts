import type { Cell, State } from "../../examples/blobs/rules/world.ts";

/** The floor for `view()`: a Map of blended copies, with no delays, no jumps and no fading. */
export class BlendByHand {
  #ms = 0;
  #cells = 0;

  get msPerCell(): number {
    return this.#ms / this.#cells;
  }

  draw(from: State, to: State, share = 0.5): void {
    const startMs = performance.now();
    const drawn = new Map<number, Cell>();
    for (const [id, cell] of to.cells) {
      const old = from.cells.get(id) ?? cell;
      drawn.set(id, {
        ...cell,
        x: old.x + (cell.x - old.x) * share,
        y: old.y + (cell.y - old.y) * share,
        radius: old.radius + (cell.radius - old.radius) * share,
      });
    }
    this.#ms += performance.now() - startMs;
    this.#cells += drawn.size;
  }
}
