import RAPIER from "@dimforge/rapier2d-deterministic-compat";
import type { Context } from "rollroom";
import { type PhysicsOf, rapier } from "rollroom/rapier";
import { wasm } from "rollroom/rapier/wasm2d";

export const physics = rapier(RAPIER, { gravity: { x: 0, y: -18 }, wasm });

/** A team is the direction in which it attacks. */
export type Team = 1 | -1;

export interface Point {
  x: number;
  y: number;
}

export interface Controls {
  readonly x: number;
  readonly jump: boolean;
  readonly kick: boolean;
}

/** A kinematic body has no velocity of its own, and a controller no memory, so both are kept here. */
export interface Runner {
  readonly body: number;
  readonly team: Team;
  vx: number;
  vy: number;
  grounded: boolean;
  facing: Team;
  /** Jumps left before the next landing, and whether the button was down on the last frame. */
  jumps: number;
  jumpHeld: boolean;
  kickedAt: number;
}

/** Bodies are held by handle. */
export interface State {
  readonly physics: PhysicsOf<typeof physics>;
  frame: number;
  ball: number;
  /** The ball has stayed within a metre of this x for this many frames. */
  ballWasAt: number;
  stuckFrames: number;
  readonly paddle: number;
  /** The kicks that each crate has taken. */
  readonly crates: Map<number, number>;
  /** By player id. A team without players has a bot, with a negative id. */
  readonly runners: Map<number, Runner>;
  /** The team that scores in each goal's sensor. */
  readonly goals: Map<number, Team>;
  readonly score: Record<Team, number>;
  /** The goal that is being celebrated. */
  goal: { readonly team: Team; readonly frame: number } | null;
}

export interface Effects {
  jumped: Point & { runner: number };
  kicked: Point & { runner: number; hit: boolean };
  bumped: Point & { ball: boolean; force: number };
  smashed: Point & { crate: number };
  scored: Point & { team: Team };
}

export type Ctx = Context<{
  state: State;
  input: Controls;
  effects: Effects;
  commands: object;
  events: object;
  payload: unknown;
  data: unknown;
}>;
