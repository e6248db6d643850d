import type { Outcome } from "./runs.ts";

/** Looks at the run that never stopped, for faults that all runs share and so none differs by. */
export interface Watcher {
  /** Sees what `setup` returned, before the room copies it. */
  setUp?(state: unknown): void;
  /** After each frame, from 0. Gives a fault, as the rest of a sentence that names the frame. */
  frame?(outcome: Outcome): string | undefined;
  /** The same, after a match's last frame. */
  finish?(outcome: Outcome): string | undefined;
  /** Advice on what it has seen. */
  readonly notes?: Iterable<string>;
}
