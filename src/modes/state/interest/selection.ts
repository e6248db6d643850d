// Which entities of one collection a viewer holds. One comes in when it is near the viewer's area,
// and stays until it has left a wider one, so that nothing flickers at the edge.
import { type Area, isNear, widened } from "../../../sim/interest/near.ts";
import { MAP } from "../../../sim/state/plain/kinds.ts";
import { ADD, CHANGE, SEEK } from "../wire/delta.ts";
import { type Edit, writeEdits } from "../wire/edits.ts";
import { type Branch, hasKeys, type Tree } from "../wire/tree.ts";
import { isEqual, type KnownChanges, writeDelta } from "../wire/write-delta.ts";
import { compareEntities, type Entities, type Entity, TABLE } from "./entities.ts";

/** Some entities of a collection, in order, and as the branch that a capture of them would give. */
export class Selection implements Branch {
  readonly kind: number;
  readonly entities: readonly Entity[];
  readonly items: readonly Tree[];
  #keys: Tree[] | undefined;

  constructor(of: Entities, entities: readonly Entity[], items: readonly Tree[]) {
    this.kind = of.kind === TABLE ? MAP : of.kind;
    this.entities = entities;
    this.items = items;
  }

  get keys(): readonly Tree[] {
    this.#keys ??= this.entities.map(({ key }) => key);
    return this.#keys;
  }

  /** Where the entity is, or would go. */
  placeOf(entity: Entity): number {
    const { entities } = this;
    let low = 0;
    for (let high = entities.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (compareEntities(entities[middle] as Entity, entity) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** By its key, since an entity that a rollback took away and brought back is another object. */
  has(entity: Entity): boolean {
    const found = this.entities[this.placeOf(entity)];
    return !!found && !compareEntities(found, entity);
  }
}

/** Selects by a search of the whole area. */
export function select(
  of: Entities,
  area: Area | null,
  wasHeld: (entity: Entity) => boolean,
): Selection {
  const outer = area && widened(area);
  const isHeld = (it: Entity): boolean =>
    isNear(area as Area, it) || (isNear(outer as Area, it) && wasHeld(it));
  const entities = outer ? of.search(outer).filter(isHeld).sort(compareEntities) : [];
  const items = entities.map((entity) => of.treeOf(entity));
  return new Selection(of, entities, items);
}

interface EntityEdit extends Edit {
  readonly entity: Entity;
}

const inOrder = (a: EntityEdit, b: EntityEdit): number =>
  a.place - b.place || compareEntities(a.entity, b.entity);

/** Adds the edit, if any, of the entity at `place`. It stays while it is near `outer`. */
function review(
  edits: EntityEdit[],
  of: Entities,
  held: Selection,
  place: number,
  outer: Area,
): void {
  const entity = held.entities[place] as Entity;
  entity.foundIn = of.searches;
  if (entity.scan !== of.scan || !isNear(outer, entity)) edits.push({ kind: SEEK, place, entity });
  else if (of.hasChanged(entity)) edits.push({ kind: CHANGE, place, entity });
}

/** Where much changes, looking at all that is in sight costs less than finding the changes. */
function editsOfAll(of: Entities, held: Selection, to: Area): EntityEdit[] {
  const outer = widened(to);
  const edits: EntityEdit[] = [];
  for (let place = 0; place < held.entities.length; place++) review(edits, of, held, place, outer);
  const { length } = edits;
  for (const entity of of.search(to)) {
    if (entity.foundIn === of.searches || !isNear(to, entity)) continue;
    edits.push({ kind: ADD, place: held.placeOf(entity), entity });
  }
  return edits.length > length ? edits.sort(inOrder) : edits;
}

/** Looks at what changed nearby, and along the edges if they have moved. */
function editsOfChanges(of: Entities, held: Selection, from: Area, to: Area): EntityEdit[] {
  const outerFrom = widened(from);
  const outerTo = widened(to);
  const edits: EntityEdit[] = [];
  const judge = (entity: Entity): void => {
    if (entity.foundIn === of.searches) return;
    entity.foundIn = of.searches;
    const place = held.placeOf(entity);
    if (held.entities[place] === entity) review(edits, of, held, place, outerTo);
    else if (entity.scan === of.scan && isNear(to, entity))
      edits.push({ kind: ADD, place, entity });
  };
  for (const { entity } of of.searchDepartures(outerFrom)) judge(entity);
  for (const entity of of.searchArrivals(to)) judge(entity);
  const moved = distance(from, to);
  if (moved || from.radius !== to.radius) {
    for (const it of of.search(to, from.radius - moved)) if (!isNear(from, it)) judge(it);
    for (const it of of.search(outerFrom, outerTo.radius - moved))
      if (!isNear(outerTo, it)) judge(it);
  }
  return edits.sort(inOrder);
}

function edited(of: Entities, held: Selection, edits: readonly EntityEdit[]): Selection {
  let { length } = held.items;
  for (const { kind } of edits) length += kind === ADD ? 1 : kind === SEEK ? -1 : 0;
  const entities = new Array<Entity>(length);
  const items = new Array<Tree>(length);
  const { entities: oldEntities, items: olds } = held;
  for (let i = 0, at = 0, next = 0; i < length; next++) {
    const edit = edits[next];
    for (const end = edit ? edit.place : olds.length; at < end; i++, at++) {
      entities[i] = oldEntities[at] as Entity;
      items[i] = olds[at];
    }
    if (!edit) break;
    if (edit.kind !== ADD) at++;
    if (edit.kind === SEEK) continue;
    entities[i] = edit.entity;
    items[i++] = of.treeOf(edit.entity);
  }
  return new Selection(of, entities, items);
}

function distance(from: Area, to: Area): number {
  const dz = (to.z ?? 0) - (from.z ?? 0);
  return Math.sqrt((to.x - from.x) ** 2 + (to.y - from.y) ** 2 + dz * dz);
}

/** Whether a search along the edge costs less than one of the whole area. */
export const overlapMostly = (from: Area, to: Area): boolean =>
  distance(from, to) <= from.radius && (from.z === undefined) === (to.z === undefined);

/** Selects from `held`, which is of the scan before and the area `from`, and adds the delta to `known`. */
export function reselect(
  of: Entities,
  held: Selection,
  from: Area,
  to: Area,
  known: KnownChanges,
): Selection {
  of.searches++;
  const edits = of.isBusy ? editsOfAll(of, held, to) : editsOfChanges(of, held, from, to);
  if (!edits.length) return held;
  const next = edited(of, held, edits);
  const { rounding } = of;
  const { kind, entities, items } = next;
  // An array's keys are not sent, so what goes and comes in one may leave it as it was.
  const mayBeEqual = !hasKeys(kind) && edits.every((edit) => edit.kind !== CHANGE);
  if (mayBeEqual && isEqual({ kind, keys: undefined, items: held.items }, next)) return next;
  known.set(next, {
    base: held,
    rounding,
    write: (writer) =>
      writeEdits(writer, edits, items.length, ({ kind: edit, place, entity }, i) => {
        if (edit === CHANGE) return of.writeChange(writer, entity, held.items[place]);
        if (hasKeys(kind)) writeDelta(writer, entities[i - 1]?.key, entity.key, rounding);
        writeDelta(writer, items[i - 1], items[i], of.roundingOf(entity));
      }),
  });
  return next;
}
