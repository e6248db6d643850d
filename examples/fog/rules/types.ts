import type { Context } from "rollroom";

export interface Point {
  x: number;
  y: number;
}

export interface Input extends Readonly<Point> {
  readonly flare: boolean;
}

export interface Tree extends Point {
  readonly radius: number;
}

/** The campfire or a brazier. What it lights, everyone sees. */
export interface Fire extends Point {
  readonly reach: number;
  litUntil: number;
}

export interface Walker extends Point {
  readonly id: number;
  readonly slot: number;
  embers: number;
  flareReadyAt: number;
}

export interface Wraith extends Point {
  readonly id: number;
  heading: number;
  hunting: boolean;
}

export interface Ember extends Point {
  readonly id: number;
}

export interface Score {
  readonly slot: number;
  tonight: number;
  best: number;
}

export interface State {
  frame: number;
  /** The frame on which this night began. */
  duskAt: number;
  moonUntil: number;
  /** The frame from which the moon can be called again. */
  moonReadyAt: number;
  trees: Tree[];
  /** The campfire is the first. */
  fires: Fire[];
  scores: Map<number, Score>;
  walkers: Map<number, Walker>;
  wraiths: Wraith[];
  embers: Ember[];
  /** Only the room has this, so rules that need the whole wood can tell where they run. */
  secret?: { nextId: number };
}

/** Something that happened at a place, by or to the walker `who`. */
export interface Happening extends Point {
  who: number;
}

export interface Effects {
  gathered: Happening & { ember: number; embers: number };
  banked: Happening & { points: number };
  flared: Happening;
  banished: Happening & { wraith: number };
  caught: Happening;
}

/** Spelt out, as the rules cannot import the game that imports them. */
export type Ctx = Context<{
  state: State;
  input: Input;
  effects: Effects;
  commands: object;
  events: object;
  payload: unknown;
  data: unknown;
}>;
