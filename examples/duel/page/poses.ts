// Where a fighter's joints are: x forward from its feet, and y up.
import { ATTACKS, isAttack } from "../rules/attacks.ts";
import { stickOf } from "../rules/motion.ts";
import type { Action, Fighter } from "../rules/types.ts";

export type Point = readonly [x: number, y: number];
export type Pose = readonly [
  hip: Point,
  neck: Point,
  frontHand: Point,
  backHand: Point,
  frontFoot: Point,
  backFoot: Point,
];

// biome-ignore format: it reads as a table
const POSES: Record<Exclude<Action, "walk">, Pose> = {
  stand:    [[-4, 76],  [4, 132],   [46, 126],  [28, 112],  [30, 6],   [-34, 6]],
  crouch:   [[-12, 36], [10, 84],   [48, 78],   [30, 66],   [30, 6],   [-32, 6]],
  jump:     [[-2, 80],  [8, 134],   [40, 140],  [-22, 108], [22, 42],  [-18, 30]],
  block:    [[-10, 72], [-10, 128], [24, 152],  [22, 130],  [28, 6],   [-40, 6]],
  hurt:     [[-8, 74],  [-34, 124], [14, 104],  [-58, 86],  [26, 8],   [-36, 6]],
  down:     [[-20, 14], [-76, 16],  [-50, 34],  [-120, 8],  [46, 6],   [58, 8]],
  jab:      [[6, 74],   [24, 128],  [92, 126],  [30, 112],  [36, 6],   [-36, 6]],
  kick:     [[26, 82],  [-8, 128],  [24, 126],  [-40, 100], [114, 102], [2, 6]],
  sweep:    [[30, 28],  [2, 76],    [34, 74],   [-20, 14],  [118, 12], [4, 6]],
  jumpKick: [[4, 76],   [-16, 128], [22, 132],  [-52, 116], [78, 28],  [-8, 48]],
  fireball: [[4, 62],   [22, 114],  [78, 104],  [76, 86],   [46, 6],   [-56, 6]],
};

const mix = (from: Pose, to: Pose, share: number): Pose =>
  from.map(([x, y], i) => {
    const [toX, toY] = to[i] as Point;
    return [x + (toX - x) * share, y + (toY - y) * share];
  }) as unknown as Pose;

/** It follows from the action and its age alone, so after a rollback a move is simply further on. */
export function poseOf(fighter: Fighter, nowMs: number): Pose {
  const { action, age, x, facing } = fighter;
  if (isAttack(action)) {
    const { startup, active, recovery } = ATTACKS[action];
    const from = POSES[action === "sweep" ? "crouch" : action === "jumpKick" ? "jump" : "stand"];
    const [out, back] = [(age / startup) ** 2, (startup + active + recovery - age) / recovery];
    return mix(from, POSES[action], Math.max(0, Math.min(1, out, 1.6 * back)));
  }
  if (action === "down") return mix(POSES.hurt, POSES.down, Math.min(1, age / 20));
  if (action === "block" && stickOf(fighter).up < 0) return mix(POSES.block, POSES.crouch, 0.7);
  if (action !== "stand" && action !== "walk") return POSES[action];
  const [hip, neck, frontHand, backHand, frontFoot, backFoot] = mix(
    POSES.stand,
    POSES.crouch,
    0.05 + 0.05 * Math.sin(nowMs / 160),
  );
  if (action === "stand") return [hip, neck, frontHand, backHand, frontFoot, backFoot];
  const step = (turn: number): Point => {
    const angle = (x * facing) / 22 + turn;
    return [30 * Math.sin(angle), 6 + Math.max(0, 12 * Math.cos(angle))];
  };
  return [hip, neck, frontHand, backHand, step(0), step(Math.PI)];
}
