import type { Checkpoint } from "./math/random.ts";
import type { History } from "./rewind/rewind.ts";
import type { Roster } from "./roster.ts";
import type { SleepState } from "./sleep.ts";

/** All that a match is on one frame. Only `state` is mutable. */
export interface Moment {
  frame: number;
  state: unknown;
  checkpoint: Checkpoint;
  roster: Roster;
  /** What the game passed to `ctx.end`, as JSON; null while the match goes on. */
  result: string | null;
  /** With lag compensation. Left out, the match starts a new one. */
  history?: History | undefined;
  /** Only once the game has called `ctx.sleep`. */
  sleep?: SleepState | undefined;
  /** The last `ctx.setListing`, as JSON. Game code cannot read it, so no hash or snapshot has it. */
  listing?: string | undefined;
  /** Release 0.2.0 or earlier began the match, so its new physics worlds follow the rules of then. */
  beganInFormat1?: true | undefined;
}
