import type { Place } from "../interest/near.ts";
import type { Fields } from "../state/plain/kinds.ts";
import { entitiesOn, forEachCandidate, type Timing } from "./candidates.ts";
import { type Fading, fadedNumbers, type Memory } from "./fading.ts";
import type { Focus } from "./focus.ts";
import { type Following, follow } from "./follow.ts";
import { type Collection, type Entity, isObject, rebuild, type Track } from "./pose.ts";
import { withType } from "./pose-types.ts";
import { setNumbers, trackOfField } from "./sampling.ts";
import type { EachNode, Node, ObjectNode } from "./spec.ts";

/** One call of `view`. */
export interface Draw extends Timing, Following, Fading {
  readonly focus: Focus | undefined;
}

function drawObject(
  node: ObjectNode,
  track: Track,
  base: Fields,
  delay: number,
  memory: Memory,
  draw: Draw,
): Fields {
  const drawn = { ...base };
  setNumbers(node, drawn, fadedNumbers(node, track, delay, memory, draw));
  if (!node.children.length) return drawn;
  for (const [name, child] of node.children) {
    const childTrack = trackOfField(track, name);
    const pose = childTrack(Math.ceil(draw.time - delay));
    if (isObject(pose))
      drawn[name] = drawNode(child, childTrack, pose, delay, memory.childAt(name), draw);
    else memory.children?.delete(name);
  }
  return drawn;
}

function drawEach(
  node: EachNode,
  track: Track,
  present: Collection,
  delay: number,
  memory: Memory,
  draw: Draw,
): unknown {
  const entitiesAt = entitiesOn(track, draw);
  const edge = draw.focus?.edgeOf(node.path);
  const entries: [unknown, unknown][] = [];
  // The most common kind is filled as it is drawn, which spares a pair for each entity.
  const map = present.kind === "map" ? new Map() : undefined;
  const draws = ++memory.draws;
  let count = 0;
  // One track serves each entity in turn.
  let ownId: unknown;
  let ownFrame = 0;
  let ownPose: unknown;
  const own: Track = (at) => (at === ownFrame ? ownPose : entitiesAt(at)?.get(ownId)?.pose);
  const visit = (id: unknown, ownDelay: number, entity: Entity | undefined): void => {
    const ownMemory = memory.childAt(id);
    ownMemory.draws = draws;
    count++;
    if (!entity) {
      ownMemory.time = NaN;
      ownMemory.glides = undefined;
      ownMemory.isShown = false;
      return;
    }
    const { key, pose } = entity;
    ownId = id;
    ownFrame = Math.ceil(draw.time - ownDelay);
    ownPose = pose;
    const drawn = isObject(pose) && drawObject(node.item, own, pose, ownDelay, ownMemory, draw);
    if (drawn && node.inputs) {
      ownMemory.glides ??= [];
      follow(node, entity, own, drawn, ownMemory.glides, draw);
    }
    const item = drawn ? withType(drawn) : pose;
    ownMemory.isShown = !edge || edge.shows(item, key, ownMemory.isShown);
    if (!ownMemory.isShown) return;
    if (map) map.set(key, item);
    else entries.push([key, item]);
  };
  const isWanted = edge && (({ place }: Entity) => edge.mayShow(place as Place));
  forEachCandidate(node, entitiesAt, delay, draw, visit, isWanted);
  const { children } = memory;
  if (children && children.size > count) {
    for (const [id, child] of children) if (child.draws !== draws) children.delete(id);
  }
  return map ?? rebuild(present, entries);
}

export function drawNode(
  node: Node,
  track: Track,
  pose: object,
  delay: number,
  memory: Memory,
  draw: Draw,
): unknown {
  return "item" in node
    ? drawEach(node, track, pose as Collection, delay, memory, draw)
    : withType(drawObject(node, track, pose as Fields, delay, memory, draw));
}
