// Makes up the poses of frames that were never seen, as those between two updates in state mode.
import type { Fields } from "../state/plain/kinds.ts";
import { distance, longestMove } from "./jumps.ts";
import { type Collection, type Entity, isObject } from "./pose.ts";
import { difference, numbersOf } from "./sampling.ts";
import type { Node, ObjectNode } from "./spec.ts";

/** The frame to make up is `at` frames into the `frames` from one pose to another. */
export interface Gap {
  readonly at: number;
  readonly frames: number;
  /** The pace of an object that has none of its own. */
  paceOf(node: ObjectNode): number | undefined;
}

/** The paces of an object and of those in it, by field name or by id. */
interface Paces {
  readonly pace: number;
  readonly children: ReadonlyMap<unknown, Paces> | undefined;
}

/** What the gap hides is taken for a jump if the way that the object was moving cannot explain it. */
function hidesJump(node: ObjectNode, [before, from, to]: Poses, gap: Gap, own?: Paces): boolean {
  const { frames } = gap;
  const { measured, every } = node;
  const move = distance(measured, from, to) as number;
  if (move <= longestMove(node, own?.pace || (gap.paceOf(node) ?? 0), frames)) return false;
  const lately = ((distance(measured, before, from) ?? Infinity) * every) / frames;
  return move > longestMove(node, lately, frames);
}

/** The poses at both ends of a gap, and the one as many frames before its start. */
type Poses = readonly [before: unknown, from: unknown, to: unknown];

/** What jumps in the gap stays where it was until the gap ends. */
export function tween(node: Node, poses: Poses, gap: Gap, paces?: Paces): unknown {
  const [before, from, to] = poses;
  if (!(isObject(from) && isObject(to))) return from;
  if ("item" in node) {
    const entities = new Map<unknown, Entity>();
    for (const [id, entity] of (from as Collection).entities) {
      const own: Poses = [
        (before as Collection | undefined)?.entities?.get(id)?.pose,
        entity.pose,
        (to as Collection).entities.get(id)?.pose,
      ];
      const pose = tween(node.item, own, gap, paces?.children?.get(id)) as Fields;
      entities.set(id, { ...entity, pose });
    }
    return { ...from, entities };
  }
  const pose: Fields = { ...from };
  if (!hidesJump(node, poses, gap, paces)) {
    const moves = difference(node, numbersOf(node, to), numbersOf(node, from));
    const left = 1 - gap.at / gap.frames;
    node.numbers.forEach(({ name }, i) => {
      if (moves[i]) pose[name] = ((to as Fields)[name] as number) - moves[i] * left;
    });
  }
  for (const [name, child] of node.children) {
    const own = poses.map((it) => (it as Fields | undefined)?.[name]) as unknown as Poses;
    if (name in pose) pose[name] = tween(child, own, gap, paces?.children?.get(name));
  }
  return pose;
}
