import type { Action, Attack } from "./types.ts";

export interface FrameData {
  /** Frames before it can hit, while it can, and after. */
  readonly startup: number;
  readonly active: number;
  readonly recovery: number;
  /** How far in front of the fighter it strikes, and how high. */
  readonly reach: number;
  readonly height: number;
  readonly damage: number;
  readonly stunFrames: number;
  readonly hitStopFrames: number;
  /** The only stance that blocks it. Default: either. */
  readonly guard?: "crouching" | "standing";
}

// No startup is under six frames. A rollback skips the first few, and the rest must still be seen.
// biome-ignore format: it reads as a table
export const ATTACKS: Record<Attack, FrameData> = {
  jab:      { startup: 6,  active: 3,  recovery: 9,  reach: 92,  height: 125, damage: 6,  stunFrames: 17, hitStopFrames: 7 },
  kick:     { startup: 11, active: 4,  recovery: 16, reach: 118, height: 100, damage: 12, stunFrames: 21, hitStopFrames: 11 },
  sweep:    { startup: 10, active: 4,  recovery: 21, reach: 122, height: 16,  damage: 10, stunFrames: 22, hitStopFrames: 10, guard: "crouching" },
  jumpKick: { startup: 6,  active: 12, recovery: 20, reach: 80,  height: 30,  damage: 11, stunFrames: 20, hitStopFrames: 10, guard: "standing" },
  fireball: { startup: 12, active: 1,  recovery: 26, reach: 70,  height: 95,  damage: 14, stunFrames: 22, hitStopFrames: 9 },
};

export const isAttack = (action: Action): action is Attack => action in ATTACKS;
