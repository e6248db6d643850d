import { firstWhere } from "../base/search.ts";

/** Room ids in order, so that a page can go on after any id, also one that has since gone. */
export class SortedIds {
  readonly #ids: string[] = [];

  add(id: string): void {
    this.#ids.splice(this.#indexAfter(id), 0, id);
  }

  delete(id: string): void {
    this.#ids.splice(this.#indexAfter(id) - 1, 1);
  }

  after(id: string, count: number): string[] {
    const start = this.#indexAfter(id);
    return this.#ids.slice(start, start + count);
  }

  #indexAfter(id: string): number {
    return firstWhere(this.#ids, (other) => other > id);
  }
}
