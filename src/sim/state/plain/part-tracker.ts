// Frees the parts that game code takes out of a plain state.
//
// Searching a large state on every frame would cost as much as copying it. So a tracker remembers
// the path to each part, and searches again only when a path no longer leads to its part, when the
// game has called a store's `create`, or when enough frames have passed to pay for the search. The
// last of these finds a part that the game made with `new` and put in a new place.

import type { PartTracker, Store } from "../store.ts";
import { findParts, follow, type Path, type TypeFinder } from "./part-search.ts";

/** How many values of a state may be searched in each frame, on average, without a cause. */
const SEARCH_VALUES_PER_FRAME = 128;

const trackedDisposers = /* @__PURE__ */ new WeakSet<object>();
const disposed = /* @__PURE__ */ new WeakSet<object>();
let creations = 0;

/** Wraps a store's `dispose`, so that trackers know which parts the game has freed itself. */
export function trackDisposal<S>(dispose: (state: S) => void): (state: S) => void {
  const tracked = (state: S): void => {
    disposed.add(Object(state));
    dispose(state);
  };
  trackedDisposers.add(tracked);
  return tracked;
}

/** A store's `create` passes its result through this. A pool may hand out a disposed part again. */
export function noteCreated<S>(state: S): S {
  creations++;
  disposed.delete(state as object);
  return state;
}

/** A store written by hand is not tracked: nothing would show that the game had called its `dispose`. */
export const isTracked = (store: Store): boolean => trackedDisposers.has(store.dispose as object);

type Parts = Map<object, { readonly store: Store; readonly path: Path | undefined }>;

function disposeOnce(parts: Parts): void {
  for (const [part, { store }] of parts) if (!disposed.has(part)) store.dispose?.(part);
}

class Tracker implements PartTracker {
  readonly #root: unknown;
  readonly #registry: TypeFinder;
  #parts: Parts = new Map();
  #seenCreations = creations;
  #framesToSearch = 0;

  constructor(root: unknown, registry: TypeFinder) {
    this.#root = root;
    this.#registry = registry;
  }

  begin(): void {
    this.#seenCreations = creations;
    this.#framesToSearch--;
  }

  disposeDropped(): void {
    if (this.#framesToSearch > 0 && this.#seenCreations === creations && this.#pathsHold()) return;
    const before = this.#parts;
    this.search();
    for (const part of this.#parts.keys()) before.delete(part);
    disposeOnce(before);
  }

  disposeRest(): void {
    disposeOnce(this.#parts);
  }

  forCopy(copy: unknown): PartTracker {
    const tracker = new Tracker(copy, this.#registry);
    tracker.#framesToSearch = this.#framesToSearch;
    for (const place of this.#parts.values()) {
      // A path through a Set, or through a Map's key that is an object, does not hold in a copy.
      const part = follow(copy, place.path) as object | undefined;
      if (!part || this.#registry.find(part, copy)?.store !== place.store)
        return new Tracker(copy, this.#registry).search();
      disposed.delete(part);
      tracker.#parts.set(part, place);
    }
    return tracker;
  }

  search(): this {
    const parts: Parts = new Map();
    const size = findParts(this.#root, this.#registry, (part, store, path) => {
      if (!isTracked(store)) return;
      if (!this.#parts.has(part)) disposed.delete(part);
      parts.set(part, { store, path });
    });
    this.#parts = parts;
    this.#seenCreations = creations;
    this.#framesToSearch = Math.floor(size / SEARCH_VALUES_PER_FRAME);
    return this;
  }

  #pathsHold(): boolean {
    for (const [part, { path }] of this.#parts) if (follow(this.#root, path) !== part) return false;
    return true;
  }
}

export const trackParts = (root: unknown, registry: TypeFinder): PartTracker =>
  new Tracker(root, registry).search();
