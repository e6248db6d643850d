import type { Fields } from "../state/plain/kinds.ts";
import { type Following, follow, type Glide } from "./follow.ts";
import { longestCorrection, type Motion } from "./jumps.ts";
import { type Collection, isObject, rebuild, type Track } from "./pose.ts";
import { withType } from "./pose-types.ts";
import type { Timing } from "./sampling.ts";
import { candidatesOf, difference, numbersAt, setNumbers, trackOfField } from "./sampling.ts";
import type { EachNode, Node, ObjectNode } from "./spec.ts";

/** What the last draw showed of one object. */
export class Memory implements Motion {
  /** The fractional frame that it was drawn at, and how far behind the local player that was. */
  time = NaN;
  delay = 0;
  /** Its numbers as the timeline then had them, and the error still being faded out. */
  values: number[] | undefined;
  offsets: number[] = [];
  glides: Glide[] = [];
  pace = 0;
  slowing = 1;
  jumpFrame = NaN;
  children = new Map<unknown, Memory>();
}

/** One call of `view`. */
export interface Draw extends Timing, Following {
  /** The first frame that was simulated again since the last draw, or Infinity. */
  readonly revisedFrame: number;
  /** What is left of an error after the time since the last draw, and of an unused pace. */
  readonly decay: number;
  readonly slowing: number;
  /** The highest pace of each kind of object, which stands in for one that has never moved. */
  readonly paces: Map<ObjectNode, number>;
}

/** Whether an error in the numbers is too long to be faded out. */
function isTooFar(node: ObjectNode, error: number[], pace: number, frames: number): boolean {
  const { numbers, measured } = node;
  const squared = error.reduce(
    (sum, gap, i) => (gap && measured.includes(numbers[i]?.name as string) ? sum + gap * gap : sum),
    0,
  );
  return Math.sqrt(squared) > longestCorrection(node, pace, frames);
}

function drawNumbers(
  node: ObjectNode,
  track: Track,
  delay: number,
  memory: Memory,
  draw: Draw,
): number[] {
  const time = draw.time - delay;
  const { pace } = memory;
  memory.slowing = draw.slowing;
  const values = numbersAt(node, track, time, memory) as number[];
  if (memory.pace > pace && memory.pace > (draw.paces.get(node) ?? 0)) {
    draw.paces.set(node, memory.pace);
  }
  // Where the last draw would have put it, had it known what is known now. A new owner's delay
  // is a correction like any other.
  const rehomed = Math.abs(delay - memory.delay) > 1;
  const then = rehomed ? memory.time + memory.delay - delay : memory.time;
  const isRevised = memory.values && (draw.revisedFrame < Infinity || rehomed);
  const better = isRevised ? numbersAt(node, track, then, memory) : undefined;
  const error = better && difference(node, memory.values as number[], better);
  const frames = Math.max(0, then + 1 - draw.revisedFrame) + Math.abs(delay - memory.delay);
  memory.time = time;
  memory.delay = delay;
  memory.values = values;
  // Most objects, on most draws, have nothing to fade.
  if (!(error?.some(Boolean) || memory.offsets.some(Boolean))) return values;
  const snaps = error && isTooFar(node, error, memory.pace || (draw.paces.get(node) ?? 0), frames);
  memory.offsets = values.map((_, i) => {
    const offset = snaps ? 0 : ((memory.offsets[i] ?? 0) + (error?.[i] ?? 0)) * draw.decay;
    return Math.abs(offset) < 1e-9 ? 0 : offset;
  });
  return values.map((value, i) => (memory.offsets[i] ? value + memory.offsets[i] : value));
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
  setNumbers(node, drawn, drawNumbers(node, track, delay, memory, draw));
  const before = memory.children;
  if (node.children.length) memory.children = new Map();
  for (const [name, child] of node.children) {
    const childTrack = trackOfField(track, name);
    const pose = childTrack(Math.ceil(draw.time - delay));
    if (!isObject(pose)) continue;
    const childMemory = before.get(name) ?? new Memory();
    memory.children.set(name, childMemory);
    drawn[name] = drawNode(child, childTrack, pose, delay, childMemory, draw);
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
  const before = memory.children;
  memory.children = new Map();
  const entries: [unknown, unknown][] = [];
  for (const { id, entity, track: own, delay: ownDelay } of candidatesOf(
    node,
    track,
    delay,
    draw,
  )) {
    const entityMemory = before.get(id) ?? new Memory();
    memory.children.set(id, entityMemory);
    if (!entity) {
      entityMemory.values = undefined;
      entityMemory.glides = [];
      continue;
    }
    const { key, pose } = entity;
    const drawn = isObject(pose) && drawObject(node.item, own, pose, ownDelay, entityMemory, draw);
    if (drawn) follow(node, entity, own, drawn, entityMemory.glides, draw);
    entries.push([key, drawn ? withType(drawn) : pose]);
  }
  return rebuild(present, entries);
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
