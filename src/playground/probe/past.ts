// Recorded frames, played again under the rules that the page has now. Those may have changed.
import { decodeFrames } from "../../protocol/downstream.ts";
import type { CommittedFrame } from "../../protocol/record-codec.ts";
import { decodeSnapshot } from "../../protocol/snapshot.ts";
import type { Simulation } from "../../sim/simulation.ts";
import { inspectState } from "../../sim/state/inspect.ts";
import { lastFrameOf, type Segment } from "../segments.ts";

export interface Past {
  readonly simulation: Simulation;
  /** As the tree shows it. A segment's first frame has none. */
  readonly stateBefore: unknown;
}

/** The page's own class, since its game may rely on that copy of Rollroom's `Math`. */
const another = (live: Simulation): Simulation =>
  new (live.constructor as typeof Simulation)(live.game, live.constants);

function agrees(simulation: Simulation, { record, hash }: CommittedFrame): boolean {
  simulation.step(record);
  return hash === null || hash === simulation.hash();
}

/** The next frame that has a hash vouches for those before it. */
function leadsToNextHash(simulation: Simulation, later: readonly CommittedFrame[]): boolean {
  const count = later.findIndex(({ hash }) => hash !== null) + 1;
  const ahead = another(simulation);
  try {
    if (count) ahead.copyFrom(simulation);
    return later.slice(0, count).every((it) => agrees(ahead, it));
  } finally {
    ahead.dispose();
  }
}

/**
 * Plays a segment up to `frame`. Gives nothing if a hash of the room's differs, or if the game throws
 * where the room's did not.
 */
export function playTo(live: Simulation, segment: Segment, frame: number): Past | undefined {
  const { game } = live;
  const simulation = another(live);
  let stateBefore: unknown;
  try {
    simulation.restore(decodeSnapshot(game, segment.snapshot));
    const played = segment.frames.flatMap(decodeFrames);
    const later = played.splice(frame - segment.frame);
    const isTrue = played.every((it) => {
      if (simulation.frame + 1 === frame) stateBefore = inspectState(game, simulation.state);
      return agrees(simulation, it);
    });
    const isVouchedFor = played.at(-1)?.hash !== null;
    if (isTrue && (isVouchedFor || leadsToNextHash(simulation, later)))
      return { simulation, stateBefore };
  } catch {
    // The room got through these frames, so this too is a difference in the rules.
  }
  simulation.dispose();
  return undefined;
}

/** Whether the page's rules give every frame of the segment as the room had it. */
export function reproduces(live: Simulation, segment: Segment): boolean {
  const past = playTo(live, segment, lastFrameOf(segment));
  past?.simulation.dispose();
  return !!past;
}
