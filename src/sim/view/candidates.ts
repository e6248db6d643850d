// Which entities of a collection a picture shows, when each is drawn at its owner's time.
import type { Collection, Entity, Track } from "./pose.ts";
import type { EachNode } from "./spec.ts";

/** Where in time a picture stands. */
export interface Timing {
  /** The fractional frame that delays are counted back from. */
  readonly time: number;
  /** Delays that between them reach every frame on which an owner may be drawn. */
  readonly delays: readonly number[];
  delayOf(owner: number): number;
}

/** An entity that a picture may show. */
export interface Candidate {
  readonly id: unknown;
  readonly delay: number;
  /** As it is at its own time; undefined if it has not appeared by then, or is gone. */
  readonly entity: Entity | undefined;
  readonly track: Track;
}

type Entities = Collection["entities"];

/** The entities that a collection has on any frame. Each frame is looked up once. */
export function entitiesOn(track: Track, timing: Timing): (frame: number) => Entities | undefined {
  // A jump is judged by the step after it too, so frames are counted back from past the present.
  const last = Math.ceil(timing.time) + 1;
  const known: (Entities | undefined)[] = [];
  return (frame) => {
    const entities = known[last - frame] ?? (track(frame) as Collection | undefined)?.entities;
    if (frame <= last) known[last - frame] = entities;
    return entities;
  };
}

/** The collection's own frame, and then, newest first, those on which its owners may be drawn. */
function framesOf({ owner }: EachNode, delay: number, { time, delays }: Timing): Set<number> {
  const frameAt = (back: number): number => Math.ceil(time - back);
  // An entity that is gone by now may still be alive at its owner's time.
  const others = owner ? delays.map(frameAt).sort((a, b) => b - a) : [];
  return new Set([frameAt(delay), ...others]);
}

/**
 * Visits each entity of a collection that is itself drawn `delay` frames back, once: with its owner's
 * delay, and as it is at that time. One that `isWanted` refuses on every frame is left out.
 */
export function forEachCandidate(
  node: EachNode,
  entitiesAt: (frame: number) => Entities | undefined,
  delay: number,
  timing: Timing,
  visit: (id: unknown, delay: number, entity: Entity | undefined) => void,
  isWanted: (entity: Entity) => boolean = () => true,
): void {
  const visitOn = (frame: number, id: unknown, entity: Entity): void => {
    const ownDelay = entity.owner === undefined ? delay : timing.delayOf(entity.owner);
    const ownFrame = Math.ceil(timing.time - ownDelay);
    visit(id, ownDelay, ownFrame === frame ? entity : entitiesAt(ownFrame)?.get(id));
  };
  let first: Entities | undefined;
  /** The ids that were visited on the first frame, in order, and those of the other frames. */
  const firstIds: unknown[] = [];
  const otherIds = new Set<unknown>();
  for (const frame of framesOf(node, delay, timing)) {
    const entities = entitiesAt(frame);
    if (!entities || entities === first) continue;
    first ??= entities;
    let next = 0;
    entities.forEach((entity, id) => {
      if (entities === first) {
        if (!isWanted(entity)) return;
        firstIds.push(id);
      } else if (id === firstIds[next] && next < firstIds.length) {
        // Frames hold much the same ids in the same order, and comparing costs less than looking up.
        next++;
        return;
      } else {
        if (!isWanted(entity) || otherIds.has(id)) return;
        const onFirst = first?.get(id);
        if (onFirst && isWanted(onFirst)) return;
        otherIds.add(id);
      }
      visitOn(frame, id, entity);
    });
  }
}

/** The same entities, each with its track. */
export function candidatesOf(
  node: EachNode,
  track: Track,
  delay: number,
  timing: Timing,
): Candidate[] {
  const entitiesAt = entitiesOn(track, timing);
  const candidates: Candidate[] = [];
  forEachCandidate(node, entitiesAt, delay, timing, (id, ownDelay, entity) => {
    candidates.push({ id, delay: ownDelay, entity, track: (at) => entitiesAt(at)?.get(id)?.pose });
  });
  return candidates;
}
