// A state cut down to what one viewer is near: for `visibleTo` to read, and for a capture to go by.
import type { Located } from "../../../sim/interest/entities.ts";
import { ARRAY, BARE_OBJECT, define, type Fields, MAP } from "../../../sim/state/plain/kinds.ts";
import type { Section } from "../../../sim/state/slab/section.ts";
import type { Store } from "../../../sim/state/store.ts";
import type { SharedTrees } from "../room/shared-trees.ts";
import { capture, type Source } from "../wire/capture.ts";
import { Rows } from "../wire/packed-table.ts";
import { Rounding } from "../wire/precision.ts";
import { adapterFor, slabIn, wrapSection } from "../wire/store-adapter.ts";
import {
  type Branch,
  build,
  type StoreAdapter,
  sameItems,
  type Tree,
  type Wrapped,
} from "../wire/tree.ts";
import { type Contents, open } from "../wire/tree-maker.ts";
import { type Entities, TABLE, UNSHAREABLE } from "./entities.ts";
import type { Selection } from "./selection.ts";
import type { Sight } from "./sights.ts";
import { StandIn } from "./stand-in.ts";

const EXACT = /* @__PURE__ */ Rounding.of(undefined);

/** One collection, cut down. */
interface Cut {
  readonly of: Entities;
  readonly selection: Selection;
  readonly standIn: StandIn;
  /** Made when first needed. */
  items?: Set<unknown>;
  /** Of a table that was read: where its rows were put. */
  section?: Section | undefined;
}

/** An object on the way to a collection, and the shallow copy that leads to the cut one. */
interface Holder {
  readonly real: object;
  readonly copy: Fields;
}

const emptyOf = (kind: number): object =>
  kind === MAP ? new Map() : kind === ARRAY ? [] : kind === BARE_OBJECT ? Object.create(null) : {};

function fill(empty: object, { entities }: Selection): object {
  for (const { key, item } of entities) {
    if (empty instanceof Map) empty.set(key, item);
    else if (Array.isArray(empty)) empty.push(item);
    else define(empty as Fields, key as string, item);
  }
  return empty;
}

/** Whether a filter has left a collection as it was filled. */
function isIntact({ of, selection, standIn: { filled } }: Cut): boolean {
  if (!filled) return true;
  const items = selection.entities.map(({ item }) => item);
  if (filled instanceof Map) {
    return sameItems([...filled.keys()], selection.keys) && sameItems([...filled.values()], items);
  }
  return of.kind === ARRAY && sameItems(filled as unknown[], items);
}

export class CutState implements Source {
  /** Shares all with the room's state but the collections, and the objects that hold those. */
  readonly state: unknown;
  readonly #store: Store;
  readonly #trees: SharedTrees;
  readonly #cuts: Cut[] = [];
  readonly #holders: Holder[] = [];

  constructor(
    store: Store,
    trees: SharedTrees,
    state: unknown,
    located: readonly Located[],
    sight: Sight,
  ) {
    this.#store = store;
    this.#trees = trees;
    sight.held.forEach((held, i) => {
      if (held) this.#cut(state as Fields, (located[i] as Located).path, held.of, held.selection);
    });
    this.state = typeof state === "object" && state ? this.#standInFor(state) : state;
  }

  /** `seen` is what a filter made of `state`. */
  capture(seen: unknown, previous: Tree, rounding: Rounding): Tree {
    const { wrap, unwrap } = adapterFor(this.#store, seen);
    const adapter: StoreAdapter = { wrap: (it) => this.#wrapSlab(it) ?? wrap(it), unwrap };
    return capture(seen, previous, adapter, rounding, this);
  }

  /** A state of its own, in which nothing leads to an entity that is far. */
  copy(value = this.state): unknown {
    return build(this.capture(value, undefined, EXACT), adapterFor(this.#store));
  }

  begin(shared: ReadonlySet<object>): void {
    this.#trees.begin(shared);
  }

  /** What points at the room's collection gets the cut one, and what points at a far entity nothing. */
  replace(value: object): object | undefined {
    const node = this.#trees.nodeOf(value);
    if (!node) return value;
    const parent = node.parent?.object;
    const mayBeEntity = node.isShared || this.#cuts.some(({ of }) => of.collection === parent);
    return mayBeEntity && this.#isFar(value) ? undefined : this.#standInFor(value);
  }

  meetsAgain(value: object): boolean | undefined {
    return this.#trees.meetsAgain(value);
  }

  treeOf(value: object, old: Tree, rounding: Rounding): Branch | undefined {
    const cut = this.#cutAt(value);
    if (!cut) return this.#trees.treeOf(value, old, rounding);
    const { of, selection } = cut;
    if (of.hasUnshareable && selection.items.includes(UNSHAREABLE)) return undefined;
    if (rounding !== of.rounding || !isIntact(cut)) return undefined;
    const node = this.#trees.nodeOf(of.collection);
    return !node || this.#trees.take(node) ? selection : undefined;
  }

  contentsOf(value: object): Contents | Rows | undefined {
    const cut = this.#cutAt(value);
    if (!cut) return undefined;
    const { of, selection, section, standIn } = cut;
    const { kind, keys, entities } = selection;
    if (section) return wrapSection(section) as Rows;
    if (of.kind !== TABLE) {
      const isAsCut = isIntact(cut);
      return isAsCut
        ? { kind, keys, items: entities.map(({ item }) => item) }
        : open(standIn.filled as object, kind);
    }
    const rows = new Rows(of.names, of.columns);
    for (const { key, index } of entities) {
      rows.handles.push(key as number);
      rows.places.push(index);
    }
    return rows;
  }

  #cut(state: Fields, path: readonly string[], of: Entities, selection: Selection): void {
    let holder: Holder | undefined;
    const standIn = new StandIn(emptyOf(of.kind), (empty) =>
      of.kind === TABLE
        ? this.#fillTable(cut, holder as Holder, path.at(-1) as string)
        : fill(empty, selection),
    );
    const cut: Cut = { of, selection, standIn };
    this.#cuts.push(cut);
    let real = state;
    path.forEach((field, i) => {
      holder = this.#holderOf(real);
      real = real[field] as Fields;
      holder.copy[field] = i < path.length - 1 ? this.#holderOf(real).copy : standIn.proxy;
    });
  }

  #holderOf(real: object): Holder {
    let holder = this.#holders.find((it) => it.real === real);
    if (!holder) {
      holder = { real, copy: Object.setPrototypeOf({ ...real }, Object.getPrototypeOf(real)) };
      this.#holders.push(holder);
    }
    return holder;
  }

  #fillTable(cut: Cut, holder: Holder, name: string): object {
    const slab = this.copy(holder.copy) as Fields;
    cut.section = slabIn(this.#store, slab)?.[1].find(({ layout }) => layout.name === name);
    return slab[name] as object;
  }

  #wrapSlab(value: object): Wrapped | undefined {
    const holder = this.#holders.find(({ copy }) => copy === value);
    const slab = holder && slabIn(this.#store, holder.real);
    if (!slab) return undefined;
    const wrap = (section: Section): unknown => {
      const field = holder.copy[section.layout.name] as object;
      return this.#cutAt(field) ? field : this.#trees.wrapSection(section);
    };
    return [slab[0], slab[1].map(wrap)];
  }

  #cutAt(proxy: object): Cut | undefined {
    for (const cut of this.#cuts) if (cut.standIn.proxy === proxy) return cut;
    return undefined;
  }

  #standInFor(value: object): object {
    for (const { of, standIn } of this.#cuts) if (of.collection === value) return standIn.proxy;
    for (const { real, copy } of this.#holders) if (real === value) return copy;
    return value;
  }

  #isFar(value: object): boolean {
    const homes = this.#cuts.filter(({ of }) => of.kind !== TABLE && of.items.has(value));
    for (const cut of homes) cut.items ??= new Set(cut.selection.entities.map(({ item }) => item));
    return homes.length > 0 && !homes.some(({ items }) => items?.has(value));
  }
}
