// Recorded frames, played again under the rules that the page has now. Those may have changed.
import { decodeFrames } from "../../protocol/downstream.ts";
import { decodeSnapshot } from "../../protocol/snapshot.ts";
import type { Simulation } from "../../sim/simulation.ts";
import { inspectState } from "../../sim/state/inspect.ts";
import { lastFrameOf, type Segment } from "../segments.ts";

export interface Past {
  readonly simulation: Simulation;
  /** As the tree shows it. A segment's first frame has none. */
  readonly stateBefore: unknown;
}

/**
 * Plays a segment up to `frame`, and compares the room's hashes from `checkFrom` on. Gives nothing if
 * one differs, or if the game throws where the room's did not.
 */
export function playTo(
  live: Simulation,
  segment: Segment,
  frame: number,
  checkFrom = frame,
): Past | undefined {
  const { game, constants } = live;
  // The page's own class, since its game may rely on that copy of Rollroom's `Math`.
  const simulation = new (live.constructor as typeof Simulation)(game, constants);
  let stateBefore: unknown;
  const agrees = (bytes: Uint8Array): boolean =>
    decodeFrames(bytes).every(({ record, hash }) => {
      if (simulation.frame + 1 === frame) stateBefore = inspectState(game, simulation.state);
      simulation.step(record);
      return hash === null || simulation.frame < checkFrom || hash === simulation.hash();
    });
  try {
    simulation.restore(decodeSnapshot(game, segment.snapshot));
    const frames = segment.frames.slice(0, frame - segment.frame);
    if (frames.every(agrees)) return { simulation, stateBefore };
  } catch {
    // The room got through these frames, so this too is a difference in the rules.
  }
  simulation.dispose();
  return undefined;
}

/** Whether the page's rules give every frame of the segment as the room had it. */
export function reproduces(live: Simulation, segment: Segment): boolean {
  const past = playTo(live, segment, lastFrameOf(segment), segment.frame);
  past?.simulation.dispose();
  return !!past;
}
