// A double click calls `quickMatch` twice, and must not match a page against itself.
import type { ClientRoom } from "../../client-sdk/types.ts";
import type { Waiting } from "../../protocol/lobby.ts";

/** A seat can be found between two clicks. A call that comes later than this wants another match. */
const DOUBLE_CLICK_MS = 1000;

export interface Searcher {
  readonly signal?: AbortSignal | undefined;
  readonly onWaiting?: ((waiting: Waiting) => void) | undefined;
}

/** One search, which all its callers hear of and any of them can abort. */
class Search {
  readonly #stopping = new AbortController();
  readonly #listeners = new Set<Searcher["onWaiting"]>();
  readonly #finding: Promise<ClientRoom>;
  #found: { readonly room: ClientRoom; readonly atMs: number } | undefined;

  constructor(find: (searcher: Searcher) => Promise<ClientRoom>) {
    const onWaiting = (waiting: Waiting): void => {
      for (const listener of this.#listeners) listener?.(waiting);
    };
    this.#finding = find({ signal: this.#stopping.signal, onWaiting });
    this.#finding.then(
      (room) => {
        this.#found = { room, atMs: performance.now() };
      },
      () => this.#stopping.abort(),
    );
  }

  get isOver(): boolean {
    if (!this.#found) return this.#stopping.signal.aborted;
    const { room, atMs } = this.#found;
    return room.status === "closed" || performance.now() - atMs > DOUBLE_CLICK_MS;
  }

  share({ signal, onWaiting }: Searcher): Promise<ClientRoom> {
    const stop = (): void => this.#stopping.abort(signal?.reason);
    signal?.addEventListener("abort", stop);
    this.#listeners.add(onWaiting);
    return this.#finding.finally(() => signal?.removeEventListener("abort", stop));
  }
}

const searches = new Map<string, Search>();

/** Joins the search that goes by `name`, or starts it with `find`. */
export function searchOnce(
  name: string,
  searcher: Searcher,
  find: (searcher: Searcher) => Promise<ClientRoom>,
): Promise<ClientRoom> {
  if (searcher.signal?.aborted) return find(searcher);
  for (const [other, { isOver }] of searches) if (isOver) searches.delete(other);
  const search = searches.get(name) ?? new Search(find);
  searches.set(name, search);
  return search.share(searcher);
}
