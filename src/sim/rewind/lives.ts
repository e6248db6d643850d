// Whether an entity that a player drew is still the one that the state has. A shot at a life that is
// over must not strike the next one, which has the same key and is somewhere else.
import type { Fields } from "../state/plain/kinds.ts";
import type { Candidate } from "../view/candidates.ts";
import { distance, JUMP_RATIO } from "../view/jumps.ts";
import { type Collection, isObject, type Track } from "../view/pose.ts";
import { trackOfField } from "../view/sampling.ts";
import type { EachNode, Node, ObjectNode } from "../view/spec.ts";

/**
 * By the path of each kind of object, the longest step that any has kept up in this match. The view
 * goes by each entity's own pace, but it costs more to take a move for a jump here.
 */
export type Paces = ReadonlyMap<string, number>;

/** A move is kept up if it lasts this many steps. Two may be a respawn and a kill on the next frame. */
const KEPT_STEPS = 3;

function raisePace(paces: Paces, node: ObjectNode, track: Track, frame: number): Paces {
  const { path, measured, every, teleport, children } = node;
  const known = paces.get(path) ?? 0;
  let pace = teleport === undefined ? Infinity : 0;
  for (let at = frame; at > frame - KEPT_STEPS * every && pace > known; at -= every) {
    pace = Math.min(pace, distance(measured, track(at), track(at - every)) ?? 0);
  }
  let raised = pace > known ? new Map(paces).set(path, pace) : paces;
  for (const [name, child] of children) {
    raised = raisePaces(raised, child, trackOfField(track, name), frame);
  }
  return raised;
}

/** `paces`, or a copy that is raised by the steps that end on `frame`. */
export function raisePaces(paces: Paces, node: Node, track: Track, frame: number): Paces {
  if (!("item" in node)) return raisePace(paces, node, track, frame);
  const entitiesAt = (at: number): Collection["entities"] | undefined =>
    (track(at) as Collection | undefined)?.entities;
  let raised = paces;
  for (const id of entitiesAt(frame)?.keys() ?? []) {
    raised = raisePace(raised, node.item, (at) => entitiesAt(at)?.get(id)?.pose, frame);
  }
  return raised;
}

/** The part of an entity that says where it is. */
interface Place {
  readonly node: ObjectNode;
  readonly names: readonly string[];
  of(pose: unknown): unknown;
}

function namedPlace(node: ObjectNode): Place | undefined {
  if (node.place.length) return { node, names: node.place, of: (pose) => pose };
  for (const [name, child] of node.children) {
    const inner = "item" in child ? undefined : namedPlace(child);
    if (inner) return { ...inner, of: (pose) => inner.of((pose as Fields | undefined)?.[name]) };
  }
  return undefined;
}

/** With no names to go by, a number that leaps may be a reload, so only `teleport` makes it a jump. */
const placeOf = (node: ObjectNode): Place | undefined =>
  namedPlace(node) ??
  (node.teleport === undefined ? undefined : { node, names: node.measured, of: (pose) => pose });

/** Tells of each entity in one picture of a collection whether its life is over. */
export class Lives {
  readonly #place: Place | undefined;
  readonly #pace: number;
  readonly #drawn: Collection;
  readonly #live: Collection | undefined;
  readonly #frame: number;
  readonly #track: Track;
  /** The collection's entities by how many frames ago they were kept, as far as they were asked for. */
  readonly #past: (Collection["entities"] | undefined)[] = [];
  #liveKeys: Set<unknown> | undefined;

  /** `live` is the collection as it is now, in the middle of `frame`. */
  constructor(
    node: EachNode,
    track: Track,
    drawn: Collection,
    live: unknown,
    frame: number,
    paces: Paces,
  ) {
    this.#place = placeOf(node.item);
    this.#pace = paces.get(this.#place?.node.path as string) ?? 0;
    this.#track = track;
    this.#drawn = drawn;
    this.#live = isObject(live) ? (live as Collection) : undefined;
    this.#frame = frame;
  }

  isOver({ id, entity, track, delay }: Candidate): boolean {
    if (!isObject(entity?.pose)) return false;
    const now = this.#live?.entities.get(id)?.pose;
    if (!now) return this.#isTaken(entity.key);
    const drawnFrame = Math.ceil(this.#frame - delay);
    const since: Track = (at) => (at < this.#frame ? track(at) : now);
    let last: unknown = entity.pose;
    for (let at = drawnFrame + 1; at <= this.#frame; at++) {
      const back = this.#frame - at;
      if (back) this.#past[back] ??= (this.#track(at) as Collection | undefined)?.entities;
      const pose = back ? this.#past[back]?.get(id)?.pose : now;
      if (!pose || this.#isJump(id, since, at, last, pose)) return true;
      last = pose;
    }
    return false;
  }

  /** Whether looking a gone entity up by its key would find another. In an array, keys shift anyway. */
  #isTaken(key: unknown): boolean {
    const live = this.#live;
    if (!live || (live.kind === "array" && !live.sparse)) return false;
    this.#liveKeys ??= new Set(
      [...live.entities.values()].flatMap((it) => (it.pose ? [it.key] : [])),
    );
    return this.#liveKeys.has(key);
  }

  #isJump(id: unknown, track: Track, frame: number, from: unknown, to: unknown): boolean {
    if (!this.#place || from === to) return false;
    const { node, names, of } = this.#place;
    const step = distance(names, of(from), of(to)) ?? 0;
    if (node.teleport !== undefined) return step > node.teleport;
    if (step <= JUMP_RATIO * this.#pace) return false;
    // Before an entity appeared, it may have been as fast as any.
    const isAsFast = (at: number): boolean =>
      JUMP_RATIO * (distance(names, of(track(at - 1)), of(track(at))) ?? Infinity) >= step;
    let steps = 1;
    for (let at = frame - 1; steps < KEPT_STEPS && isAsFast(at); at--) steps++;
    for (let at = frame + 1; steps < KEPT_STEPS && isAsFast(at); at++) steps++;
    return steps < KEPT_STEPS && (this.#pace > 0 || this.#spansAll(id, step, of(from)));
  }

  /** Until something has moved, the only scale is how far apart the entities stand. */
  #spansAll(id: unknown, step: number, from: unknown): boolean {
    const { names, of } = this.#place as Place;
    let farthest = 0;
    for (const [other, { pose }] of this.#drawn.entities) {
      if (other === id) continue;
      farthest = Math.max(farthest, distance(names, from, of(pose)) ?? 0);
      if (farthest >= step) return false;
    }
    return farthest > 0;
  }
}
