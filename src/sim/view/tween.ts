import type { Fields } from "../state/plain/kinds.ts";
import type { Collection, Entity } from "./pose.ts";
import { difference } from "./sampling.ts";
import type { Node } from "./spec.ts";

/** The pose of a frame that was never seen, `at` frames into the `frames` from one pose to another. */
export function tween(node: Node, from: unknown, to: unknown, at: number, frames: number): unknown {
  if (typeof from !== "object" || typeof to !== "object" || !from || !to) return from;
  if ("item" in node) {
    const entities = new Map<unknown, Entity>();
    for (const [id, entity] of (from as Collection).entities) {
      const next = (to as Collection).entities.get(id)?.pose;
      entities.set(id, {
        ...entity,
        pose: tween(node.item, entity.pose, next, at, frames) as Fields,
      });
    }
    return { ...from, entities };
  }
  const pose: Fields = { ...from };
  const numbersOf = (fields: object): number[] =>
    node.numbers.map(({ name }) => (fields as Fields)[name] as number);
  const moves = difference(
    { ...node, teleport: node.teleport * frames },
    numbersOf(to),
    numbersOf(from),
  );
  node.numbers.forEach(({ name }, i) => {
    if (moves?.[i]) pose[name] = ((to as Fields)[name] as number) - moves[i] * (1 - at / frames);
  });
  for (const [name, child] of node.children) {
    if (name in pose) pose[name] = tween(child, pose[name], (to as Fields)[name], at, frames);
  }
  return pose;
}
