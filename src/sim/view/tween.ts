import type { Fields } from "../state/plain-kinds.ts";
import { difference } from "./drawing.ts";
import { Crowd } from "./pose.ts";
import type { Node } from "./spec.ts";

/** The pose of a frame that was never seen, `at` frames into the `frames` from one pose to another. */
export function tween(node: Node, from: unknown, to: unknown, at: number, frames: number): unknown {
  if (typeof from !== "object" || typeof to !== "object" || !from || !to) return from;
  if ("item" in node) {
    const crowd = new Crowd();
    crowd.rebuild = (from as Crowd).rebuild;
    for (const [id, entity] of from as Crowd) {
      const pose = tween(node.item, entity.pose, (to as Crowd).get(id)?.pose, at, frames) as Fields;
      crowd.set(id, { ...entity, pose });
    }
    return crowd;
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
