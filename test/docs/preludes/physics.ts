import type RAPIER from "@dimforge/rapier2d-deterministic-compat";
import type { Context } from "rollroom";
import type { Physics } from "rollroom/rapier";

export declare const physics: Physics<typeof RAPIER>;
export declare const hero: { body: number; vy: number; grounded: boolean };
export declare const input: { x: number; jump: boolean };
export declare const ctx: Omit<Context, "seenBy"> & {
  seenBy(of: typeof player): { physics: typeof physics };
};
export declare const player: Context["players"][number];
export declare const origin: { x: number; y: number };
export declare const direction: { x: number; y: number };
export declare const Engine: {
  init(): Promise<void>;
  World: new () => { save(): Uint8Array; load(bytes: Uint8Array): void; free(): void };
};
