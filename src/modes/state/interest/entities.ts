// The room's record of one collection that `interest` names: where its entities are, and which of
// them changed. It is brought up to date once for all viewers.
import { appendPart, Writer } from "../../../base/bytes.ts";
import { fail } from "../../../base/error.ts";
import { forEachEntity, type Located } from "../../../sim/interest/entities.ts";
import type { Area, Place } from "../../../sim/interest/near.ts";
import { ARRAY, BARE_OBJECT, kindOf, MAP, OBJECT } from "../../../sim/state/plain/kinds.ts";
import { isTable } from "../../../sim/state/slab/cursor.ts";
import { slotOf } from "../../../sim/state/slab/section.ts";
import type { Node, SharedTrees } from "../room/shared-trees.ts";
import type { Rounding } from "../wire/precision.ts";
import { type Branch, isBranch, isSame, NO_ITEM, type Tree } from "../wire/tree.ts";
import { idOf } from "../wire/tree-maker.ts";
import { writeDelta } from "../wire/write-delta.ts";
import { Grid } from "./grid.ts";

export const TABLE = -1;
/** Stands for the tree of an entity that shares an object, which may differ from viewer to viewer. */
export const UNSHAREABLE = NO_ITEM;

/** An entity's place on one scan. */
class Spot implements Place {
  x = NaN;
  y = NaN;
  z: number | undefined = undefined;
  radius = 0;

  moveTo({ x, y, z, radius = 0 }: Place): this {
    this.x = x;
    this.y = y;
    this.z = z;
    this.radius = radius;
    return this;
  }

  isAt({ x, y, z, radius = 0 }: Place): boolean {
    return x === this.x && y === this.y && z === this.z && radius === this.radius;
  }
}

export class Entity extends Spot {
  /** The same on every frame. It is the entity's own, and tells nothing of the others. */
  readonly key: Tree;
  /** Orders entities before their keys do. */
  readonly rank: number;
  /** What an entity of an array has for an id, if it is the first with that. */
  id: unknown = undefined;
  item: unknown = undefined;
  /** Of the item that `tree` was made from. */
  node: Node | undefined = undefined;
  /** The last scan that found it, and where: its position in the collection and among the entities. */
  scan = 0;
  index = 0;
  order = 0;
  /** The last scan on which it was captured. A viewer can hold it only if that is the last. */
  capturedIn = -1;
  tree: Tree = undefined;
  /** Whether that capture found another tree than the one before. */
  hasChanged = false;
  /** Where the delta between those lies, once a viewer has needed it. */
  deltaStart = 0;
  deltaEnd = 0;
  /** For the search that is going on. */
  foundIn = 0;

  constructor(key: Tree, rank: number) {
    super();
    this.key = key;
    this.rank = Number.isFinite(rank) ? rank : 0;
  }
}

/** Where an entity was, before it changed. */
class Departure extends Spot {
  readonly entity: Entity;

  constructor(entity: Entity) {
    super();
    this.entity = entity;
    this.moveTo(entity);
  }
}

/**
 * The order in which viewers hold entities. The room's own would betray those that are far, as when
 * the last of an array takes the place of one that is gone.
 */
export function compareEntities(a: Entity, b: Entity): number {
  if (a.rank !== b.rank) return a.rank - b.rank;
  if (a.key === b.key) return 0;
  const [first, second] = [a.key, b.key].map((key) => `${key} ${typeof key}`) as [string, string];
  return first < second ? -1 : +(first > second);
}

function idInArray(item: unknown): number | string | null {
  const id = typeof item === "object" ? idOf(item) : undefined;
  return typeof id === "number" || typeof id === "string" ? id : null;
}

/** An index would change with entities that are far. So one with no id is known by its place. */
export const nameInArray = (item: unknown, { x, y, z, radius = 0 }: Place): number | string =>
  idInArray(item) ?? `at ${x} ${y} ${z} ${radius}`;

/** A tag of plain/kinds.ts, or `TABLE`. */
export function kindOfCollection({ name }: Located, collection: object): number {
  const kind = isTable(collection) ? TABLE : kindOf(collection);
  return [TABLE, MAP, ARRAY, OBJECT, BARE_OBJECT].includes(kind as number)
    ? (kind as number)
    : fail("bad_game", `In state mode, ${name} cannot name an instance of a class.`);
}

/** How many cells of a grid make a viewer's radius. */
const CELLS_PER_RADIUS = { all: 4, changes: 1 };

export class Entities {
  readonly kind: number;
  /** Where the collection stands in the state. */
  readonly rounding: Rounding;
  collection: object = [];
  /** How many scans there have been. */
  scan = 0;
  /** How many searches have marked what they found. */
  searches = 0;
  /** Whether a capture since the last scan gave `UNSHAREABLE`. */
  hasUnshareable = false;
  /** Of a table. */
  names: readonly string[] = [];
  columns: readonly ArrayLike<number>[] = [];
  readonly #located: Located;
  readonly #trees: SharedTrees;
  readonly #byKey = new Map<unknown, Entity>();
  readonly #deltas = new Writer();
  #all: Entity[] = [];
  /** Those that came, moved or changed on the last scan. */
  #arrivals: Entity[] = [];
  /** Those that went, moved or changed, of all that a viewer may hold. */
  #departures: Departure[] = [];
  #grids: { all?: Grid<Entity>; arrivals?: Grid<Entity>; departures?: Grid<Departure> } = {};
  /** The radii of the searches since the last scan, and the median of those before. */
  readonly #radii: number[] = [];
  #usual = 0;
  #items: Set<unknown> | undefined;
  /** Entities mostly have the same fields, and can share one list of them. */
  #lastTree: Tree;

  constructor(located: Located, kind: number, rounding: Rounding, trees: SharedTrees) {
    this.#located = located;
    this.kind = kind;
    this.rounding = rounding;
    this.#trees = trees;
  }

  /** Runs game code. */
  update(collection: object): void {
    const scan = ++this.scan;
    const before = this.#all;
    const all: Entity[] = [];
    const repeats = new Map<unknown, number>();
    this.collection = collection;
    this.hasUnshareable = false;
    this.#deltas.length = 0;
    this.#arrivals = [];
    this.#departures = [];
    this.#items = undefined;
    if (isTable(collection)) {
      this.names = this.names.length ? this.names : Object.keys(collection.columns);
      this.columns = Object.values(collection.columns);
    }
    let next = 0;
    forEachEntity(this.#located, collection, (place, item, key, index) => {
      if (Number.isNaN(place.x) || Number.isNaN(place.y)) return;
      const entity = this.#identify(before[next], place, item, key, repeats);
      if (entity.scan) next = entity.order + 1;
      entity.scan = scan;
      entity.index = index;
      entity.order = all.push(entity) - 1;
      this.#notice(entity, place, item);
    });
    for (const entity of this.#byKey.size > all.length ? before : []) {
      if (entity.scan === scan) continue;
      this.#byKey.delete(entity.key);
      if (entity.capturedIn === scan - 1) this.#departures.push(new Departure(entity));
    }
    this.#all = all;
    const isStill = !this.#arrivals.length && all.length === before.length;
    this.#grids = isStill && this.#grids.all ? { all: this.#grids.all } : {};
    const radii = this.#radii.splice(0);
    this.#usual = Float64Array.from(radii).sort()[radii.length >> 1] ?? this.#usual;
  }

  /** Whether a fair share of the entities changed on the last scan. */
  get isBusy(): boolean {
    return this.#departures.length > this.#all.length / 4;
  }

  /** These three give all that are near the area, and others. See {@link Grid.search}. */
  search(area: Area, hole?: number): Entity[] {
    const radius = this.#usualRadius(area);
    this.#grids.all ??= new Grid(this.#all, radius / CELLS_PER_RADIUS.all);
    return this.#grids.all.search(area, hole);
  }

  searchArrivals(area: Area): Entity[] {
    const radius = this.#usualRadius(area);
    this.#grids.arrivals ??= new Grid(this.#arrivals, radius / CELLS_PER_RADIUS.changes);
    return this.#grids.arrivals.search(area);
  }

  searchDepartures(area: Area): Departure[] {
    const radius = this.#usualRadius(area);
    this.#grids.departures ??= new Grid(this.#departures, radius / CELLS_PER_RADIUS.changes);
    return this.#grids.departures.search(area);
  }

  roundingOf({ key }: Entity): Rounding {
    return this.kind === OBJECT || this.kind === BARE_OBJECT
      ? this.rounding.under(key)
      : this.rounding;
  }

  treeOf(entity: Entity): Tree {
    if (entity.capturedIn !== this.scan) {
      const tree = this.#capture(entity);
      entity.hasChanged = !Object.is(tree, entity.tree);
      entity.tree = tree;
      entity.capturedIn = this.scan;
      entity.deltaEnd = 0;
    }
    return entity.tree;
  }

  /** Of an entity that was captured on the scan before. */
  hasChanged(entity: Entity): boolean {
    if (entity.capturedIn !== this.scan) this.treeOf(entity);
    return entity.hasChanged;
  }

  /** Copies the delta of a changed entity, which is encoded once. `old` is its tree on the scan before. */
  writeChange(writer: Writer, entity: Entity, old: Tree): void {
    const deltas = this.#deltas;
    if (!entity.deltaEnd) {
      entity.deltaStart = deltas.length;
      writeDelta(deltas, old, entity.tree, this.roundingOf(entity));
      entity.deltaEnd = deltas.length;
    }
    appendPart(writer, deltas, entity.deltaStart, entity.deltaEnd);
  }

  /** All that the collection holds, with a place or not. */
  get items(): ReadonlySet<unknown> {
    const { collection } = this;
    this.#items ??= new Set(
      collection instanceof Map ? collection.values() : Object.values(collection),
    );
    return this.#items;
  }

  #usualRadius({ radius }: Area): number {
    if (radius > 0 && radius < Infinity) this.#radii.push(radius);
    this.#usual ||= this.#radii[0] ?? 0;
    return this.#usual || 1;
  }

  /** `expected` follows the last entity that was found, and is mostly the one. */
  #identify(
    expected: Entity | undefined,
    place: Place,
    item: unknown,
    key: unknown,
    repeats: Map<unknown, number>,
  ): Entity {
    const isFree = !!expected && expected.scan !== this.scan;
    if (this.kind !== ARRAY) {
      if (isFree && expected.key === key) return expected;
      if (isBranch(key as Tree)) {
        fail("bad_game", `In state mode, ${this.#located.name} needs keys that are not objects.`);
      }
      const rank = typeof key === "number" ? key : 0;
      return this.#entityAt(key as Tree, this.kind === TABLE ? slotOf(rank) : rank);
    }
    const id = idInArray(item);
    if (isFree && expected.id === id && (id !== null || expected.isAt(place))) return expected;
    const name = nameInArray(item, place);
    const rank = id === null ? place.x : typeof id === "number" ? id : 0;
    const entity = this.#entityAt(name, rank);
    entity.id = id;
    if (entity.scan !== this.scan) return entity;
    const count = (repeats.get(name) ?? 0) + 1;
    repeats.set(name, count);
    return this.#entityAt(`repeat ${count} of ${typeof name} ${name}`, rank);
  }

  #entityAt(key: Tree, rank: number): Entity {
    let entity = this.#byKey.get(key);
    if (!entity) {
      entity = new Entity(key, rank);
      this.#byKey.set(key, entity);
    }
    return entity;
  }

  #notice(entity: Entity, place: Place, item: unknown): void {
    const mayBeHeld = entity.capturedIn === this.scan - 1;
    entity.item = item;
    // One that no viewer has needed is not even compared.
    if (entity.isAt(place) && (!mayBeHeld || !this.hasChanged(entity))) return;
    if (mayBeHeld) this.#departures.push(new Departure(entity));
    this.#arrivals.push(entity.moveTo(place));
  }

  #capture(entity: Entity): Tree {
    if (this.kind === TABLE) return this.#captureRow(entity);
    const { item } = entity;
    if (typeof item === "object") {
      const last = entity.node;
      const isKnown = last?.object === item && this.#trees.has(last);
      const node = isKnown ? last : this.#trees.nodeOf(item as object);
      const isAlone = !!node?.isClosed && !node.isShared;
      entity.node = isAlone ? node : undefined;
      this.hasUnshareable ||= !isAlone;
      if (!isAlone) return UNSHAREABLE;
      if (isKnown && last.isStill && entity.capturedIn === this.scan - 1) return entity.tree;
    }
    const rounding = this.roundingOf(entity);
    this.#lastTree = this.#trees.maker.visit(item, entity.tree ?? this.#lastTree, rounding);
    return this.#lastTree;
  }

  #captureRow({ index, tree }: Entity): Branch {
    const { names, columns, rounding } = this;
    const olds = (tree as Branch | undefined)?.items;
    let items = olds ? undefined : ([] as Tree[]);
    for (let i = 0; i < names.length; i++) {
      const cell = rounding.under(names[i]).round(columns[i]?.[index] as number);
      if (olds && isSame(cell, olds[i])) continue;
      items ??= olds?.slice() as Tree[];
      items[i] = cell;
    }
    return items ? { kind: OBJECT, keys: names, items } : (tree as Branch);
  }
}
