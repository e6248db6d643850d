// Lets the viewers of one frame share the work of capturing it, and of encoding what changed.
//
// Only the room's own objects are shared, since a filter must not change them. One that a filter made
// may be the same object for the next viewer, with other fields.

import { mayBeEndless } from "../../../sim/state/plain/check.ts";
import {
  ARRAY,
  fieldOf,
  kindOf,
  MAP,
  OBJECT,
  SET,
  TYPED_ARRAY,
} from "../../../sim/state/plain/kinds.ts";
import type { Section } from "../../../sim/state/slab/section.ts";
import type { Store } from "../../../sim/state/store.ts";
import { MAX_SOURCE_DEPTH, type Source } from "../wire/capture.ts";
import { Chunks } from "../wire/chunks.ts";
import { PackedTable } from "../wire/packed-table.ts";
import type { Rounding } from "../wire/precision.ts";
import { adapterFor, fieldValuesOf, wrapSection } from "../wire/store-adapter.ts";
import { type Branch, isBranch, isSame, type Tree } from "../wire/tree.ts";
import { TreeMaker } from "../wire/tree-maker.ts";
import { isEqual, type KnownChanges, writeDelta } from "../wire/write-delta.ts";

/** What is known of one object of the room's state. */
export class Node {
  readonly object: object;
  /** The last walk that found it, and which set the fields up to `rounding`. */
  walk = 0;
  order = 0;
  parent: Node | undefined = undefined;
  depth = 0;
  /** The state holds it in more than one place. */
  isShared = false;
  /** Nothing below it is shared or deep, so its tree is the same for every viewer. */
  isClosed = true;
  /** It is a plain object of primitives, which are as they were on the walk before. */
  isStill = false;
  /** The keys and values of such an object, in turn. */
  fields: unknown[] = [];
  /** Set once `tree` is of this walk's frame. */
  rounding: Rounding | undefined = undefined;
  tree: Branch | undefined = undefined;
  /** The last pass of a capture that gave it a place. */
  metIn = 0;
  /** The last that took its tree, and so met all below it. */
  takenIn = 0;
  /** The last that met something below it by another way. */
  enteredIn = 0;

  constructor(object: object) {
    this.object = object;
  }
}

/** Finding an object costs about as much as capturing this many leaves. A few are not worth counting. */
const LEAVES_PER_FIND = 2;
const FREE_FINDS = 64;

function leavesOf(tree: Tree): number {
  if (tree instanceof PackedTable) return tree.cells.length;
  return isBranch(tree) ? tree.items.reduce<number>((sum, item) => sum + leavesOf(item), 0) : 1;
}

function markOpen(from: Node | undefined): void {
  for (let node = from; node?.isClosed; node = node.parent) node.isClosed = false;
}

/** The trees of the objects in one frame of the room's state, each made when it is first asked for. */
export class SharedTrees implements Source {
  /** Of this frame alone. */
  readonly known: KnownChanges = new Map();
  /** What finding this frame's objects cost, less what sharing has saved, in leaves of a tree. */
  unpaid = 0;
  /** For closed objects. */
  maker: TreeMaker;
  readonly #store: Store;
  /** Kept from frame to frame, since most objects stay, and finding costs less than adding. */
  readonly #nodes = new Map<object, Node>();
  readonly #sections = new Map<Section, object>();
  readonly #chunks = new Chunks();
  #found: Node[] = [];
  #lastFound: Node[] = [];
  /** The place in that list of the object that is likely to be found next. */
  #expected = 0;
  #walk = 0;
  #pass = 0;
  /** A capture asks about one object several times in a row. */
  #asked: object | undefined;
  #answer: Node | undefined;

  constructor(store: Store) {
    this.#store = store;
    this.maker = new TreeMaker(adapterFor(store));
  }

  /** Goes on to another frame, and finds the objects of its state. */
  open(state: unknown): void {
    this.#walk++;
    this.#asked = undefined;
    this.known.clear();
    this.#sections.clear();
    this.maker = new TreeMaker(adapterFor(this.#store));
    this.#lastFound = this.#found;
    this.#expected = 0;
    const found: Node[] = [];
    this.#found = found;
    this.#find(state, undefined);
    // Some stores capture the root in a way of its own.
    markOpen(found[0]);
    for (let i = 0; i < found.length; i++) this.#findBelow(found[i] as Node, state);
    this.unpaid = LEAVES_PER_FIND * (found.length - FREE_FINDS);
    if (this.#nodes.size === found.length) return;
    for (const node of this.#lastFound)
      if (node.walk !== this.#walk) this.#nodes.delete(node.object);
  }

  has(node: Node): boolean {
    return node.walk === this.#walk;
  }

  /** A section of a slab that is cut down elsewhere. Its rows are packed once. */
  wrapSection(section: Section): object {
    const wrapped = this.#sections.get(section) ?? wrapSection(section);
    this.#sections.set(section, wrapped);
    return wrapped;
  }

  nodeOf(value: object): Node | undefined {
    if (value !== this.#asked) {
      this.#asked = value;
      this.#answer = this.#nodes.get(value);
    }
    return this.#answer;
  }

  begin(shared: ReadonlySet<object>): void {
    this.#pass++;
    for (const value of shared) this.#enter(this.nodeOf(value));
  }

  replace(value: object): object {
    return value;
  }

  meetsAgain(value: object): boolean | undefined {
    const node = this.nodeOf(value);
    if (!node) return undefined;
    const pass = this.#pass;
    if (node.metIn === pass) return true;
    node.metIn = pass;
    for (let at = node; !at.isShared && at.parent && at.parent.enteredIn !== pass; at = at.parent) {
      if (at.parent.takenIn === pass) return true;
    }
    this.#enter(node);
    return false;
  }

  treeOf(value: object, old: Tree, rounding: Rounding): Branch | undefined {
    const node = this.nodeOf(value);
    if (!node?.isClosed || (node.rounding && node.rounding !== rounding) || !this.take(node)) {
      return undefined;
    }
    if (!node.rounding) {
      node.tree = this.maker.visit(value, node.tree ?? old, rounding) as Branch;
      node.rounding = rounding;
    } else {
      if (this.unpaid > 0) this.unpaid -= leavesOf(node.tree);
      if (node.tree !== old && isBranch(old)) this.#share(old, node.tree as Branch, rounding);
    }
    return node.tree;
  }

  contentsOf(): undefined {
    return undefined;
  }

  /** Whether this pass may take all that is below `node` unseen, as it then must. */
  take(node: Node): boolean {
    if (node.enteredIn === this.#pass) return false;
    node.takenIn = this.#pass;
    return true;
  }

  /** Not before a second viewer asks, so that what only one sees costs no more for it. */
  #share(base: Branch, next: Branch, rounding: Rounding): void {
    if (this.known.get(next)?.base === base || isEqual(base, next)) return;
    const bytes = this.#chunks.write((writer) => writeDelta(writer, base, next, rounding));
    this.known.set(next, { base, rounding, write: (writer) => writer.raw(bytes) });
  }

  /** No object above this one can be taken whole any more. Those above a shared one never could. */
  #enter(node: Node | undefined): void {
    for (let at = node; at?.parent && !at.isShared && at.parent.enteredIn !== this.#pass; ) {
      at = at.parent;
      at.enteredIn = this.#pass;
    }
  }

  #findBelow(node: Node, root: unknown): void {
    const { object } = node;
    const kind = kindOf(object);
    if (node.depth > MAX_SOURCE_DEPTH && mayBeEndless(object, node.depth)) return;
    node.isStill = kind === OBJECT && object !== root && this.#findInFields(node);
    if (node.isStill) return;
    node.rounding = undefined;
    if (kind === OBJECT && object !== root) return;
    if (kind === ARRAY || kind === SET) {
      for (const item of object as unknown[]) this.#find(item, node);
    } else if (kind === MAP) {
      (object as Map<unknown, unknown>).forEach((item, key) => {
        this.#find(key, node);
        this.#find(item, node);
      });
    } else if (kind === undefined || kind < TYPED_ARRAY) {
      for (const item of fieldValuesOf(this.#store, root, object)) this.#find(item, node);
    }
  }

  /** Whether the object is still. Its own list of fields lies nearer in memory than its tree does. */
  #findInFields(node: Node): boolean {
    const { object, fields } = node;
    let isStill = true;
    let i = 0;
    for (const key in object) {
      const value = fieldOf(object, key);
      const isObject = typeof value === "object" && value !== null;
      if (isObject) this.#find(value, node);
      if (isObject || fields[i] !== key || !isSame(value, fields[i + 1])) {
        isStill = false;
        fields[i] = key;
        fields[i + 1] = value;
      }
      i += 2;
    }
    if (i === fields.length) return isStill;
    fields.length = i;
    return false;
  }

  #find(value: unknown, parent: Node | undefined): void {
    if (typeof value !== "object" || !value) return;
    // Most objects follow the one that they followed on the last walk.
    let node = this.#lastFound[this.#expected];
    if (node?.object !== value) node = this.#nodes.get(value);
    if (!node) {
      node = new Node(value);
      this.#nodes.set(value, node);
    }
    if (node.walk === this.#walk) {
      node.isShared = true;
      markOpen(node.parent);
      markOpen(parent);
      return;
    }
    if (node.walk) this.#expected = node.order + 1;
    node.walk = this.#walk;
    node.parent = parent;
    node.depth = parent ? parent.depth + 1 : 0;
    node.isShared = false;
    node.isClosed = true;
    node.order = this.#found.push(node) - 1;
    if (node.depth > MAX_SOURCE_DEPTH) markOpen(node);
  }
}
