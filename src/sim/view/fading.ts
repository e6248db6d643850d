// Fades out the error that a rollback shows in what was drawn, unless it is long enough to be a jump.
import type { Glide } from "./follow.ts";
import { longestCorrection, type Motion } from "./jumps.ts";
import type { Track } from "./pose.ts";
import { difference, numbersAt } from "./sampling.ts";
import type { ObjectNode } from "./spec.ts";

/** An error below this is gone. */
const NEGLIGIBLE = 1e-9;

/** What the last draw showed of one object. */
export class Memory implements Motion {
  /** The fractional frame that it was drawn at, NaN if it was not, and how far behind the local player. */
  time = NaN;
  delay = 0;
  /** Its numbers as the timeline then had them, and while there is one, the error still being faded out. */
  readonly values: number[] = [];
  offsets: number[] | undefined = undefined;
  glides: Glide[] | undefined = undefined;
  pace = 0;
  slowing = 1;
  jumpFrame = NaN;
  /** By field name or by id. */
  children: Map<unknown, Memory> | undefined = undefined;
  /** How many times its collection had been drawn when it was last a part of that. */
  draws = 0;
  /** Whether the last draw found it near enough to show. */
  isShown = false;

  childAt(key: unknown): Memory {
    this.children ??= new Map();
    let child = this.children.get(key);
    if (!child) {
      child = new Memory();
      this.children.set(key, child);
    }
    return child;
  }
}

/** What fading needs of one call of `view`. */
export interface Fading {
  /** The fractional frame that delays are counted back from. */
  readonly time: number;
  /** The first frame that was simulated again since the last draw, or Infinity. */
  readonly revisedFrame: number;
  /** The poses of the frames before this one are as the last draw had them. */
  readonly changedFrame: number;
  /** What is left of an error after the time since the last draw, and of an unused pace. */
  readonly decay: number;
  readonly slowing: number;
  /** The highest pace of each kind of object, which stands in for one that has never moved. */
  readonly paces: Map<ObjectNode, number>;
}

/** Reused, since a draw has thousands of objects. */
const before: number[] = [];
const better: number[] = [];
const error: number[] = [];

/** Whether the error is too long to be faded out. */
function isTooFar(node: ObjectNode, pace: number, frames: number): boolean {
  const { numbers, measured } = node;
  let squared = 0;
  for (let i = 0; i < numbers.length; i++) {
    const gap = error[i];
    if (gap && measured.includes(numbers[i]?.name as string)) squared += gap * gap;
  }
  return Math.sqrt(squared) > longestCorrection(node, pace, frames);
}

/** The numbers to draw for an object that is `delay` frames back. They hold until its next draw. */
export function fadedNumbers(
  node: ObjectNode,
  track: Track,
  delay: number,
  memory: Memory,
  draw: Fading,
): readonly number[] {
  const { length } = node.numbers;
  const { pace, values } = memory;
  const shift = Math.abs(delay - memory.delay);
  // A new owner's delay is a correction like any other.
  const then = shift > 1 ? memory.time + memory.delay - delay : memory.time;
  const isRevised = Math.ceil(then) >= (shift > 1 ? -Infinity : draw.changedFrame);
  for (let i = 0; isRevised && i < length; i++) before[i] = values[i] as number;
  memory.time = draw.time - delay;
  memory.delay = delay;
  memory.slowing = draw.slowing;
  numbersAt(node, track, memory.time, memory, values);
  if (memory.pace > pace && memory.pace > (draw.paces.get(node) ?? 0)) {
    draw.paces.set(node, memory.pace);
  }
  let isWrong = false;
  // Where the last draw would have put it, had it known what is known now.
  if (isRevised && numbersAt(node, track, then, memory, better)) {
    difference(node, before, better, error);
    for (let i = 0; i < length; i++) isWrong ||= error[i] !== 0;
  }
  // Most objects, on most draws, have nothing to fade.
  if (!(isWrong || memory.offsets)) return values;
  const frames = Math.max(0, then + 1 - draw.revisedFrame) + shift;
  if (isWrong && isTooFar(node, memory.pace || (draw.paces.get(node) ?? 0), frames)) {
    memory.offsets = undefined;
    return values;
  }
  const offsets = memory.offsets ?? [];
  const faded = values.slice();
  memory.offsets = undefined;
  for (let i = 0; i < length; i++) {
    const offset = ((offsets[i] ?? 0) + (isWrong ? (error[i] as number) : 0)) * draw.decay;
    offsets[i] = Math.abs(offset) < NEGLIGIBLE ? 0 : offset;
    if (!offsets[i]) continue;
    faded[i] = (values[i] as number) + offset;
    memory.offsets = offsets;
  }
  return faded;
}
