import type { Fields } from "../state/plain-kinds.ts";
import { type Entity, EntityMap } from "./pose.ts";
import type { EachNode, Node, ObjectNode } from "./spec.ts";

/** The pose of one object or collection on any frame; nothing where it does not exist. */
export type Track = (frame: number) => unknown;

/** What the last draw showed of one object. */
export class Memory {
  /** The fractional frame that it was drawn at, and how far behind the local player that was. */
  time = NaN;
  delay = 0;
  /** Its numbers as the timeline then had them, and the error still being faded out. */
  values: number[] | undefined;
  offsets: number[] = [];
  children = new Map<unknown, Memory>();
}

/** One call of `view`. */
export interface Draw {
  /** Where the local player is drawn. */
  readonly time: number;
  /** Whether a frame was simulated again since the last draw. */
  readonly revised: boolean;
  /** What is left of an error after the time since the last draw. */
  readonly decay: number;
  /** Every remote player's delay. */
  readonly delays: readonly number[];
  delayOf(owner: number): number;
}

const TURN = 2 * Math.PI;

/** `a - b`, field by field, the short way round for angles. Undefined if that is a teleport. */
export function difference(node: ObjectNode, a: number[], b: number[]): number[] | undefined {
  let squared = 0;
  // q and -q are one rotation, and the nearer of the two is the short way round.
  const flips = node.quaternion && a.reduce((dot, n, i) => dot + n * (b[i] as number), 0) < 0;
  const gaps = node.numbers.map(({ angle }, i) => {
    const gap = (a[i] as number) - (flips ? -1 : 1) * (b[i] as number);
    if (!Number.isFinite(gap)) return 0;
    if (angle) return gap - TURN * Math.round(gap / TURN);
    squared += gap * gap;
    return gap;
  });
  return squared > node.teleport * node.teleport ? undefined : gaps;
}

function numbersOn(node: ObjectNode, track: Track, frame: number): number[] | undefined {
  const pose = track(frame) as Fields | undefined;
  return pose ? node.numbers.map(({ name }) => pose[name] as number) : undefined;
}

/** Between two frames. What has just spawned or teleported is where it has arrived. */
function numbersAt(node: ObjectNode, track: Track, time: number): number[] | undefined {
  const { every } = node;
  const past = time - (every - 1);
  const frame = Math.ceil(past / every) * every;
  const to = numbersOn(node, track, frame) ?? numbersOn(node, track, Math.ceil(time));
  const from = numbersOn(node, track, frame - every);
  const left = (frame - past) / every;
  const step = to && from && difference(node, to, from);
  return step ? to.map((value, i) => (step[i] ? value - step[i] * left : value)) : to;
}

function drawNumbers(
  node: ObjectNode,
  track: Track,
  delay: number,
  memory: Memory,
  draw: Draw,
): number[] {
  const time = draw.time - delay;
  const values = numbersAt(node, track, time) as number[];
  // Where the last draw would have put it, had it known what is known now. A new owner's delay
  // is a correction like any other.
  const rehomed = Math.abs(delay - memory.delay) > 1;
  const then = rehomed ? memory.time + memory.delay - delay : memory.time;
  const better =
    memory.values && (draw.revised || rehomed) ? numbersAt(node, track, then) : undefined;
  const error = better && difference(node, memory.values as number[], better);
  const snaps = better && !error;
  memory.offsets = values.map((_, i) => {
    const offset = snaps ? 0 : ((memory.offsets[i] ?? 0) + (error?.[i] ?? 0)) * draw.decay;
    return Math.abs(offset) < 1e-9 ? 0 : offset;
  });
  Object.assign(memory, { time, delay, values });
  const drawn = values.map((value, i) => (memory.offsets[i] ? value + memory.offsets[i] : value));
  if (!node.quaternion) return drawn;
  const length = Math.hypot(...drawn) || 1;
  return drawn.map((value) => value / length);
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
  drawNumbers(node, track, delay, memory, draw).forEach((value, i) => {
    if (typeof value === "number") drawn[node.numbers[i]?.name as string] = value;
  });
  const before = memory.children;
  if (node.children.length) memory.children = new Map();
  for (const [name, child] of node.children) {
    const childTrack: Track = (frame) => (track(frame) as Fields | undefined)?.[name];
    const pose = childTrack(Math.ceil(draw.time - delay));
    if (typeof pose !== "object" || !pose) continue;
    const childMemory = before.get(name) ?? new Memory();
    memory.children.set(name, childMemory);
    drawn[name] = drawNode(child, childTrack, pose, delay, childMemory, draw);
  }
  return drawn;
}

function drawEach(
  node: EachNode,
  track: Track,
  present: EntityMap,
  delay: number,
  memory: Memory,
  draw: Draw,
): unknown {
  // An entity that is gone by now may still be alive at its owner's time.
  const pastFrames = new Set(
    node.owner ? draw.delays.map((past) => Math.ceil(draw.time - past)) : [],
  );
  const before = memory.children;
  memory.children = new Map();
  const entries: [unknown, unknown][] = [];
  for (const entities of [present, ...[...pastFrames].sort((a, b) => b - a).map(track)]) {
    if (!(entities instanceof EntityMap)) continue;
    for (const [id, { owner }] of entities) {
      if (memory.children.has(id)) continue;
      const entityMemory = before.get(id) ?? new Memory();
      memory.children.set(id, entityMemory);
      const entityAt = (frame: number): Entity | undefined =>
        (track(frame) as EntityMap | undefined)?.get(id);
      const entityDelay = typeof owner === "number" ? draw.delayOf(owner) : delay;
      const entity = entityAt(Math.ceil(draw.time - entityDelay));
      if (!entity) {
        entityMemory.values = undefined;
        continue;
      }
      const { key, pose } = entity;
      const poseAt: Track = (frame) => entityAt(frame)?.pose;
      const isObject = typeof pose === "object" && pose;
      entries.push([
        key,
        isObject ? drawObject(node.item, poseAt, pose, entityDelay, entityMemory, draw) : pose,
      ]);
    }
  }
  return present.rebuild(entries);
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
    ? drawEach(node, track, pose as EntityMap, delay, memory, draw)
    : drawObject(node, track, pose as Fields, delay, memory, draw);
}
