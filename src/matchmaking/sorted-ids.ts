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

  after(id: string, count: number, isWanted: (id: string) => boolean): string[] {
    const found: string[] = [];
    for (let i = this.#indexAfter(id); i < this.#ids.length && found.length < count; i++) {
      if (isWanted(this.#ids[i] as string)) found.push(this.#ids[i] as string);
    }
    return found;
  }

  #indexAfter(id: string): number {
    return firstWhere(this.#ids, (other) => other > id);
  }
}
