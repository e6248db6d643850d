// What the poses of a run of frames say about a moment between two of them. The view draws with
// these, and lag compensation rewinds with them, which is why the two agree.
import type { Fields } from "../state/plain/kinds.ts";
import { isJump, type Motion } from "./jumps.ts";
import { type Collection, type Entity, isObject, type Track } from "./pose.ts";
import type { EachNode, ObjectNode } from "./spec.ts";

/** Where in time a picture stands. */
export interface Timing {
  /** The fractional frame that delays are counted back from. */
  readonly time: number;
  /** Every delay that an owner may have. */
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

const TURN = 2 * Math.PI;

/** `a - b`, the short way round for an angle. */
export const gapBetween = (a: number, b: number, angle: boolean): number =>
  angle ? a - b - TURN * Math.round((a - b) / TURN) : a - b;

export const trackOfField =
  (track: Track, name: string): Track =>
  (frame) =>
    (track(frame) as Fields | undefined)?.[name];

/** `a - b`, field by field, the short way round for angles. */
export function difference(node: ObjectNode, a: number[], b: number[]): number[] {
  // q and -q are one rotation, and the nearer of the two is the short way round.
  const flips = node.quaternion && a.reduce((dot, n, i) => dot + n * (b[i] as number), 0) < 0;
  return node.numbers.map(({ angle }, i) => {
    const gap = gapBetween(a[i] as number, (flips ? -1 : 1) * (b[i] as number), angle);
    return Number.isFinite(gap) ? gap : 0;
  });
}

export const numbersOf = (node: ObjectNode, pose: unknown): number[] =>
  node.numbers.map(({ name }) => (pose as Fields)[name] as number);

/** The numbers between two frames. What has just spawned or jumped is where it has arrived. */
export function numbersAt(
  node: ObjectNode,
  track: Track,
  time: number,
  motion: Motion,
): number[] | undefined {
  const { every } = node;
  const past = time - (every - 1);
  const frame = Math.ceil(past / every) * every;
  const to = track(frame) || track(Math.ceil(time));
  if (!to) return undefined;
  const numbers = numbersOf(node, to);
  const from = track(frame - every);
  if (!from || isJump(node, track, frame, from, to, motion)) return numbers;
  const left = (frame - past) / every;
  const step = difference(node, numbers, numbersOf(node, from));
  for (let i = 0; i < step.length; i++) {
    if (step[i]) numbers[i] = (numbers[i] as number) - (step[i] as number) * left;
  }
  return numbers;
}

/** Writes blended numbers into `fields`. A blend of two rotations is made one again. */
export function setNumbers(node: ObjectNode, fields: Fields, numbers: number[]): void {
  const length = node.quaternion && Math.hypot(...numbers);
  node.numbers.forEach(({ name }, i) => {
    const value = numbers[i];
    if (typeof value === "number") fields[name] = length ? value / length : value;
  });
}

/** The entities of a collection that is itself drawn `delay` frames back, each at its owner's time. */
export function candidatesOf(
  node: EachNode,
  track: Track,
  delay: number,
  timing: Timing,
): Candidate[] {
  const frameAt = (back: number): number => Math.ceil(timing.time - back);
  // An entity that is gone by now may still be alive at its owner's time.
  const others = node.owner ? timing.delays.map(frameAt).sort((a, b) => b - a) : [];
  const candidates = new Map<unknown, Candidate>();
  for (const frame of new Set([frameAt(delay), ...others])) {
    const collection = track(frame);
    if (!isObject(collection)) continue;
    for (const [id, { owner }] of (collection as Collection).entities) {
      if (candidates.has(id)) continue;
      const entityAt = (at: number): Entity | undefined =>
        (track(at) as Collection | undefined)?.entities?.get(id);
      const ownDelay = owner === undefined ? delay : timing.delayOf(owner);
      const entity = entityAt(frameAt(ownDelay));
      candidates.set(id, { id, delay: ownDelay, entity, track: (at) => entityAt(at)?.pose });
    }
  }
  return [...candidates.values()];
}
