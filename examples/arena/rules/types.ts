import type { Context, Machine, MachineChange } from "rollroom";
import type { Match, Pilot } from "./parsers.ts";

export interface Point {
  x: number;
  y: number;
}

export type Stance = "arriving" | "flying" | "dashing" | "wrecked";
export type Gun = "plain" | "spread" | "rapid";
export type Prize = "repair" | "spread" | "rapid";

/** What a player sends, and what a bot makes up. */
export interface Input {
  readonly x: number;
  readonly y: number;
  readonly aim: number;
  readonly fire: boolean;
  readonly dash: boolean;
}

export interface Ship extends Point {
  /** A player's id, or below zero for a bot. */
  readonly id: number;
  name: string;
  /** From 0 to 7, and no other ship's. */
  readonly color: number;
  readonly stance: Machine<Stance>;
  vx: number;
  vy: number;
  aim: number;
  health: number;
  gun: Gun;
  /** Volleys until a gun that was picked up is plain again. */
  ammo: number;
  reloadedAt: number;
  shotsFired: number;
  score: number;
  wins: number;
  /** Its player is not connected. */
  away: boolean;
  /** Only while the match is gathering. */
  ready?: boolean;
  /** A bot's plan, until it thinks again. */
  plan?: Input;
}

export interface Shot extends Point {
  readonly id: number;
  owner: number;
  vx: number;
  vy: number;
}

export interface Pickup extends Point {
  /** The frame on which it appeared. */
  readonly id: number;
  readonly prize: Prize;
}

export type Phase = "gathering" | "playing" | "over";

export interface Progress {
  readonly rounds: number;
  readonly roundFrames: number;
  /** Rounds that are over. */
  played: number;
}

/** What a match ends with. */
export interface Result {
  readonly winner: { readonly ship: number; readonly name: string } | null;
}

/** What the list of matches shows. */
export type Listing = { open: boolean; round: number; rounds: number; pilots: string[] };

export interface State {
  /** For drawing timers, which sees nothing but the state. */
  frame: number;
  round: Machine<Phase>;
  /** If the match has an end. */
  match?: Progress;
  /** The match began with a ready-up, and can be paused. */
  amongFriends?: true;
  /** While friends gather for a rematch: the names of those who have yet to come. */
  expected?: string[];
  /** While the match is paused: the name of whoever did it. */
  pausedBy?: string;
  ships: Map<number, Ship>;
  shots: Shot[];
  pickups: Pickup[];
}

export interface Effects {
  fired: Point & { shot: number; ship: number; gun: Gun };
  /** `ship` is the one that was struck, or for a wall the one that fired. */
  struck: Point & { shot: number; ship: number; what: "wall" | "hull" | "shield" };
  wrecked: Point & { ship: number; by: number };
  collected: Point & { pickup: number; ship: number; prize: Prize };
  stance: MachineChange<Stance>;
  victory: { ship: number; name: string; color: number };
}

/** Spelt out, as the rules cannot import the game that imports them. */
export type Ctx = Context<{
  state: State;
  input: Input;
  effects: Effects;
  commands: object;
  events: object;
  payload: Match;
  data: Pilot;
}>;
