export interface Controls {
  readonly x: number;
  readonly y: number;
  readonly punch: boolean;
  readonly kick: boolean;
}

export type Attack = "jab" | "kick" | "sweep" | "jumpKick" | "fireball";
export type Action = Attack | "stand" | "walk" | "crouch" | "jump" | "block" | "hurt" | "down";

export interface Identity {
  readonly id: number;
  readonly slot: number;
  readonly name: string;
  readonly rating: number | null;
}

/** Lengths are whole numbers, with x = 0 in the middle of the stage and y up from the floor. */
export interface Fighter extends Identity {
  wins: number;
  /** How much longer this player may keep the other waiting, over the whole match. */
  pauseFrames: number;
  health: number;
  x: number;
  y: number;
  vx: number;
  vy: number;
  facing: number;
  action: Action;
  /** Frames since `action` began. */
  age: number;
  /** How long `block` or `hurt` lasts. */
  stunFrames: number;
  hasHit: boolean;
  /** The stick on each of the last frames, newest last: see motion.ts. */
  directions: number[];
  /** A press that waits for the fighter to be free. */
  buffered: { button: "punch" | "kick"; isSpecial: boolean; frames: number } | null;
  fireball: { x: number; vx: number } | null;
}

export interface State {
  /** The left one first. */
  fighters: Fighter[];
  phase: "waiting" | "countdown" | "fight" | "roundOver";
  phaseFrames: number;
  round: number;
  /** Of the round's clock. */
  framesLeft: number;
  /** After a hit, all stands still for this long. */
  hitStopFrames: number;
  /** Whom the match is paused for. */
  awaitedId: number | null;
  /** The countdown after a pause. */
  resumeFrames: number;
}

export interface Hit {
  /** Of the fighter who was hit. */
  readonly slot: number;
  readonly x: number;
  readonly y: number;
  readonly blocked: boolean;
}

/** What the rules use of `ctx`. */
export interface Context {
  readonly players: readonly {
    readonly id: number;
    readonly input: Controls;
    readonly connected: boolean;
    readonly hidden?: boolean | undefined;
  }[];
  emit(name: "hit", hit: Hit): void;
  end(result: { winnerId: number }): void;
}
