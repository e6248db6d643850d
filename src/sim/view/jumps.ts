// Tells a jump, such as a respawn, from a move. A game may give the length that divides them.
// Otherwise lengths have no scale but the way that the entity has been moving.
import { numberOf } from "./numbers.ts";
import { isObject, type Track } from "./pose.ts";
import type { ObjectNode } from "./spec.ts";

/** A step is a jump if it is this many times the pace. */
export const JUMP_RATIO = 8;
/** A step this much shorter than the pace is the last creep of something that has stopped. */
const CREEP_RATIO = 64;

/** What is known of how an object moves. */
export interface Motion {
  /** The longest step that it has kept up. */
  pace: number;
  /** What the pace is multiplied by at each look, while the object moves more slowly. */
  readonly slowing: number;
  /** The frame of its last jump. It stays one, whatever later frames show. */
  jumpFrame: number;
}

/** The square of the distance between two poses, in these numbers. */
export function squaredDistance(names: readonly string[], a: object, b: object): number {
  let squared = 0;
  for (let i = 0; i < names.length; i++) {
    const name = names[i] as string;
    const gap = numberOf(a, name) - numberOf(b, name);
    if (Number.isFinite(gap)) squared += gap * gap;
  }
  return squared;
}

/** Undefined if either pose is missing. */
export const distance = (names: readonly string[], a: unknown, b: unknown): number | undefined =>
  isObject(a) && isObject(b) ? Math.sqrt(squaredDistance(names, a, b)) : undefined;

/** Whether the step that ends on `frame`, between these poses, is a jump. `motion` learns from it. */
export function isJump(
  { measured, teleport, every }: ObjectNode,
  track: Track,
  frame: number,
  from: object,
  to: object,
  motion: Motion,
): boolean {
  const squared = squaredDistance(measured, to, from);
  if (teleport !== undefined && squared > teleport * teleport) return true;
  const length = Math.sqrt(squared);
  const { pace } = motion;
  if (frame === motion.jumpFrame) return true;
  if (length <= 2 * pace) {
    if (length > pace / CREEP_RATIO) motion.pace = Math.max(length, pace * motion.slowing);
    return false;
  }
  // After a seek or a snapshot the first pose stands in for those before it, and tells of no rest.
  const earlier = track(frame - 2 * every);
  const before = earlier === from ? undefined : distance(measured, earlier, from);
  const after = distance(measured, to, track(frame + every));
  motion.pace = Math.max(pace, Math.min(length, Math.max(before ?? 0, after ?? 0)));
  // What has just appeared, such as a shot, may well be fast.
  if (teleport !== undefined || before === undefined) return false;
  if (length > JUMP_RATIO * motion.pace) motion.jumpFrame = frame;
  return frame === motion.jumpFrame;
}

/** The longest correction that is no jump, when the last `frames` have been simulated again. */
export const longestCorrection = (node: ObjectNode, pace: number, frames: number): number =>
  // At worst the object went the other way for all that time.
  node.teleport ?? pace * (JUMP_RATIO + (2 * frames) / node.every);

/** The longest move over `frames` that can hold no jump, for an object that may keep up `pace`. */
export function longestMove({ teleport, every }: ObjectNode, pace: number, frames: number): number {
  const otherSteps = (frames - 1) * Math.min(pace / every, teleport ?? Infinity);
  return (otherSteps || 0) + (teleport ?? JUMP_RATIO * pace);
}
