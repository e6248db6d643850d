// Makes the tree of a state, which may hold an object twice, or be very deep.
import { MAX_RECURSION, mayBeEndless } from "../../../sim/state/plain/check.ts";
import { REFERENCE } from "../../../sim/state/plain/kinds.ts";
import { packRows, Rows } from "./packed-table.ts";
import type { Rounding } from "./precision.ts";
import {
  asGraph,
  type Branch,
  GRAPH,
  isBranch,
  ROOT_LABEL,
  rootOf,
  type StoreAdapter,
  sameItems,
  type Tree,
} from "./tree.ts";
import { branch, type Contents, idOf, MAX_PATH_STEPS, TreeMaker } from "./tree-maker.ts";

/** What a capture can learn from others of the same frame, and what it must leave out. */
export interface Source {
  /** A pass begins. It knows that these objects have more than one place. */
  begin(shared: ReadonlySet<object>): void;
  /** What goes into the tree for an object: mostly the object itself. */
  replace(value: object): object | undefined;
  /** Whether this pass has given the object a place before; undefined if the source cannot tell. */
  meetsAgain(value: object): boolean | undefined;
  /** The object's tree, if there is a shorter way to it than a walk. */
  treeOf(value: object, old: Tree, rounding: Rounding): Branch | undefined;
  /** What to walk, if not the object's own contents. */
  contentsOf(value: object): Contents | Rows | undefined;
}

/** A source's trees are at most this deep, and are taken only where they end above `MAX_RECURSION`. */
export const MAX_SOURCE_DEPTH = 32;

/**
 * `state` as a tree that shares what it can with `previous`.
 *
 * @throws `bad_state`, naming the path.
 */
export function capture(
  state: unknown,
  previous: Tree,
  adapter: StoreAdapter,
  rounding: Rounding,
  source?: Source,
): Tree {
  const shared = new Set<object>();
  const pass = (): Tree => new Pass(adapter, shared, source).run(state, previous, rounding);
  const tree = pass();
  // An object turns out to be shared only after it has been put in its first place.
  return shared.size ? pass() : tree;
}

/** An object that has a place of its own in a graph. */
interface Entry {
  readonly label: Tree;
  /** Of the first place that it was found in. */
  readonly rounding: Rounding;
  /** The start of the path to it, for errors. */
  readonly path: readonly unknown[];
}

/** Adds to `shared` each object that it meets twice. The tree is right only if they were all there. */
class Pass extends TreeMaker {
  readonly #shared: Set<object>;
  readonly #knowsShared: boolean;
  readonly #source: Source | undefined;
  readonly #met = new Set<object>();
  readonly #entries = new Map<object, Entry>();
  #labels: Set<unknown> | undefined;
  #spareLabel = 0;
  /** `path` goes on from here. */
  #entryPath: readonly unknown[] = [];

  constructor(adapter: StoreAdapter, shared: Set<object>, source: Source | undefined) {
    super(adapter);
    this.#shared = shared;
    this.#knowsShared = shared.size > 0;
    this.#source = source;
  }

  run(state: unknown, previous: Tree, rounding: Rounding): Tree {
    if (typeof state !== "object" || !state) return this.visit(state, previous, rounding);
    const entries = this.#entries;
    this.#source?.begin(this.#shared);
    this.#meetsAgain(state);
    entries.set(state, { label: ROOT_LABEL, rounding, path: [] });
    const root = this.visitObject(state, rootOf(previous), rounding);
    if (entries.size === 1 && !this.#knowsShared) return root;

    const base = asGraph(previous);
    const olds = new Map(base.keys?.map((label, i) => [label, base.items[i]]));
    const items = [root];
    for (const [value, entry] of entries) {
      if (value === state) continue;
      this.#entryPath = entry.path;
      items.push(this.visitObject(value, olds.get(entry.label), entry.rounding));
    }
    const keys = [...entries.values()].map(({ label }) => label);
    return branch(base, GRAPH, sameItems(keys, base.keys) ? base.keys : keys, items);
  }

  protected override visitChild(found: object, old: Tree, rounding: Rounding): Tree {
    const value = this.#source ? this.#source.replace(found) : found;
    if (!value) return undefined;
    if (!this.#isApart(value)) return this.visitObject(value, old, rounding);
    return this.#knowsShared || !this.#shared.has(value) ? this.#refer(value, old, rounding) : null;
  }

  protected override visitObject(value: object, old: Tree, rounding: Rounding): Tree {
    const source = this.#source;
    if (!source) return super.visitObject(value, old, rounding);
    const fits = this.path.length < MAX_RECURSION - 2 * MAX_SOURCE_DEPTH;
    const tree = fits && source.treeOf(value, old, rounding);
    if (tree) return tree;
    const contents = source.contentsOf(value);
    if (!contents) return super.visitObject(value, old, rounding);
    return contents instanceof Rows
      ? packRows(contents, old, rounding)
      : this.visitContents(contents, old, rounding);
  }

  protected override shownPath(): unknown[] {
    return [...this.#entryPath, ...this.path].slice(0, MAX_PATH_STEPS);
  }

  #meetsAgain(value: object): boolean {
    return this.#source?.meetsAgain(value) ?? this.#met.size === this.#met.add(value).size;
  }

  /** Whether an object goes into the graph, and not where it was found. */
  #isApart(value: object): boolean {
    if (this.#knowsShared ? this.#shared.has(value) : this.#meetsAgain(value)) {
      this.#shared.add(value);
      return true;
    }
    const depth = this.path.length;
    if (mayBeEndless(value, depth)) this.refuse("an object whose getters may never end");
    return depth >= MAX_RECURSION && !this.inPart;
  }

  #refer(value: object, old: Tree, rounding: Rounding): Branch {
    let entry = this.#entries.get(value);
    if (!entry) {
      this.#labels ??= new Set();
      // An entity's id stays its label while others come and go.
      let label = idOf(value);
      if (typeof label !== "string" && !Number.isInteger(label)) label = --this.#spareLabel;
      while (this.#labels.has(label)) label = --this.#spareLabel;
      this.#labels.add(label);
      entry = { label: label as Tree, rounding, path: this.shownPath() };
      this.#entries.set(value, entry);
    }
    const base = isBranch(old) && old.kind === REFERENCE ? old : undefined;
    return branch(base, REFERENCE, undefined, [entry.label]);
  }
}
