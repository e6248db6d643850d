// What the poses of a run of frames say about a moment between two of them. The view draws with
// these, and lag compensation rewinds with them, which is why the two agree.
import type { Fields } from "../state/plain/kinds.ts";
import { isJump, type Motion } from "./jumps.ts";
import { numberOf, setNumber } from "./numbers.ts";
import type { Track } from "./pose.ts";
import type { ObjectNode } from "./spec.ts";

const TURN = 2 * Math.PI;

/** `a - b`, the short way round for an angle. */
export const gapBetween = (a: number, b: number, angle: boolean): number =>
  angle ? a - b - TURN * Math.round((a - b) / TURN) : a - b;

export const trackOfField =
  (track: Track, name: string): Track =>
  (frame) =>
    (track(frame) as Fields | undefined)?.[name];

/** `a - b`, field by field, the short way round for angles. */
export function difference(
  { numbers, quaternion }: ObjectNode,
  a: readonly number[],
  b: readonly number[],
  gaps: number[] = [],
): number[] {
  // q and -q are one rotation, and the nearer of the two is the short way round.
  let dot = 0;
  for (let i = 0; quaternion && i < numbers.length; i++) dot += (a[i] as number) * (b[i] as number);
  const sign = dot < 0 ? -1 : 1;
  for (let i = 0; i < numbers.length; i++) {
    const gap = gapBetween(a[i] as number, sign * (b[i] as number), !!numbers[i]?.angle);
    gaps[i] = Number.isFinite(gap) ? gap : 0;
  }
  return gaps;
}

export function numbersOf({ numbers }: ObjectNode, pose: unknown, values: number[] = []): number[] {
  for (let i = 0; i < numbers.length; i++) values[i] = numberOf(pose, numbers[i]?.name as string);
  return values;
}

/** Reused, since a draw takes thousands of steps. */
const start: number[] = [];
const step: number[] = [];

/** The numbers between two frames. What has just spawned or jumped is where it has arrived. */
export function numbersAt(
  node: ObjectNode,
  track: Track,
  time: number,
  motion: Motion,
  values?: number[],
): number[] | undefined {
  const { every } = node;
  const past = time - (every - 1);
  const frame = Math.ceil(past / every) * every;
  const to = track(frame) || track(Math.ceil(time));
  if (!to) return undefined;
  const numbers = numbersOf(node, to, values);
  const from = track(frame - every);
  if (!from || isJump(node, track, frame, from, to, motion)) return numbers;
  const left = (frame - past) / every;
  difference(node, numbers, numbersOf(node, from, start), step);
  for (let i = 0; i < node.numbers.length; i++) {
    if (step[i]) numbers[i] = (numbers[i] as number) - (step[i] as number) * left;
  }
  return numbers;
}

/** Writes blended numbers into `fields`. A blend of two rotations is made one again. */
export function setNumbers(node: ObjectNode, fields: Fields, numbers: readonly number[]): void {
  const length = node.quaternion && Math.hypot(...numbers);
  for (let i = 0; i < node.numbers.length; i++) {
    const value = numbers[i];
    const name = node.numbers[i]?.name as string;
    if (typeof value === "number") setNumber(fields, name, length ? value / length : value);
  }
}
