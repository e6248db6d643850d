import { RollroomError } from "../base/error.ts";
import { aFunction, checkFields, optional } from "../base/validate.ts";
import { parseConstants } from "../sim/constants.ts";
import { anyGame, prepare } from "../sim/game.ts";
import type { Game, GameTypes } from "../sim/game-types.ts";
import { checkpointOf } from "../sim/math/random.ts";
import { Simulation } from "../sim/simulation.ts";
import { type Difference, differences } from "../sim/state/diff.ts";
import { inspectState } from "../sim/state/inspect.ts";
import { shorten } from "../storage/replay/format.ts";
import {
  playableSegments,
  recordedGame,
  restoreFrom,
  snapshotOf,
} from "../storage/replay/playable.ts";
import {
  framesOf,
  openReplay,
  type ReplayBytes,
  type Run,
  type Segment,
} from "../storage/replay/read.ts";

export interface VerifyOptions {
  /** Called about every thousand frames. */
  onProgress?(progress: { readonly frames: number; readonly totalFrames: number }): void;
}

export interface ReplayMismatch {
  /** The first frame that is known to differ. */
  readonly frame: number;
  readonly message: string;
  /** The replay's next snapshot, which is the first place where values can be compared. */
  readonly comparedFrame: number | null;
  /** On that frame: `a` is what was recorded, and `b` what the game gives now. */
  readonly differences: readonly Difference[];
}

export interface VerifyResult {
  /** No frame differs. A truncated replay can be ok as far as it goes. */
  readonly ok: boolean;
  readonly mismatch: ReplayMismatch | null;
  /** How many frames were played and agreed. */
  readonly frames: number;
  /** Frames that another version of the game recorded, or that the room's storage lost. */
  readonly skippedFrames: number;
  readonly firstFrame: number;
  readonly lastFrame: number;
  readonly truncated: boolean;
}

/** Plays segments in order until one parts from its recording. */
class Verifier {
  frames = 0;
  mismatch: ReplayMismatch | null = null;
  /** Holds a state while there is one that the next snapshot can be held against. */
  simulation: Simulation;
  #epoch = 1;

  constructor(simulation: Simulation) {
    this.simulation = simulation;
  }

  /** Goes on from the snapshot, as a player that seeks does. */
  async enter(segment: Segment): Promise<void> {
    const played = this.simulation;
    const bytes = await snapshotOf(segment);
    const recorded = new Simulation(played.game, played.constants);
    this.simulation = recorded;
    const { frame, epoch } = segment;
    const follows = played.state !== undefined && epoch === this.#epoch && frame === played.frame;
    this.#epoch = epoch;
    try {
      restoreFrom(recorded, segment, bytes);
      if (!follows || played.hash() === recorded.hash()) return;
      const [a, b] = [recorded, played].map(({ game, state }) => inspectState(game, state));
      const { mismatch } = this;
      this.mismatch = {
        frame: mismatch?.frame ?? frame,
        message: mismatch?.message ?? `Frame ${frame} differs from the replay's snapshot of it.`,
        comparedFrame: frame,
        differences: differences(a, b),
      };
    } finally {
      played.dispose();
    }
  }

  /** After a mismatch it plays on, to reach a snapshot. */
  async play(run: Run): Promise<void> {
    const { simulation } = this;
    for (const { record, hash } of await framesOf(run)) {
      simulation.step(record);
      if (this.mismatch) continue;
      if (hash === null || hash === shorten(simulation.hash(), run.hashBytes)) this.frames++;
      else this.differs(`Frame ${simulation.frame} has another hash than the one recorded.`);
    }
  }

  differs(message: string, frame = this.simulation.frame): void {
    this.mismatch ??= { frame, message, comparedFrame: null, differences: [] };
  }
}

/**
 * Plays a replay through the game, and names the first frame that differs from the recording.
 *
 * @throws `bad_replay` for a damaged file; `game_mismatch`, `version_mismatch`, `input_mismatch`
 * or `protocol_mismatch` for one that another game recorded.
 * @example
 * const { ok, mismatch } = await verifyReplay(game, await readFile("final.replay"));
 */
export async function verifyReplay<T extends GameTypes>(
  typedGame: Game<T>,
  bytes: ReplayBytes,
  options: VerifyOptions = {},
): Promise<VerifyResult> {
  checkFields("bad_option", "options", options, { onProgress: optional(aFunction) });
  const file = await openReplay(bytes);
  await prepare(anyGame(typedGame));
  const game = recordedGame(anyGame(typedGame), file);
  const segments = playableSegments(game, file);
  const { payload, seed } = file.header;
  const totalFrames = segments.reduce((sum, { frame, lastFrame }) => sum + lastFrame - frame, 0);
  const verifier = new Verifier(new Simulation(game, parseConstants(game, payload)));
  let entering: number | undefined;
  try {
    if (seed !== undefined && segments[0].frame === 0)
      verifier.simulation.setup(checkpointOf(seed));
    for (const segment of segments) {
      entering = segment.frame;
      await verifier.enter(segment);
      entering = undefined;
      if (verifier.mismatch) break;
      for (const run of segment.runs) {
        await verifier.play(run);
        options.onProgress?.({ frames: verifier.frames, totalFrames });
      }
    }
  } catch (thrown) {
    // The room got through this frame, so a game that cannot is not the game that it ran.
    if (!(thrown instanceof RollroomError) || thrown.code === "bad_replay") throw thrown;
    verifier.differs(thrown.message, entering);
  } finally {
    verifier.simulation.dispose();
  }
  const { mismatch, frames } = verifier;
  const firstFrame = file.segments[0].frame;
  const { lastFrame } = file.segments.at(-1) as Segment;
  const skippedFrames = lastFrame - firstFrame - totalFrames;
  const { truncated } = file;
  return { ok: !mismatch, mismatch, frames, skippedFrames, firstFrame, lastFrame, truncated };
}
