import type { Client } from "../../client-sdk/client.ts";
import { encodeFrame } from "../../protocol/downstream.ts";
import { encodeSnapshot } from "../../protocol/snapshot.ts";
import type { ToPanel } from "../messages.ts";

/** The most frames that showing a past one has to step, unless snapshots are large. */
const SEGMENT_FRAMES = 120;
const SNAPSHOT_BYTES_PER_FRAME = 1000;

/**
 * Sends the panel what the client confirms: a snapshot now and then, and the records between. A
 * client that is sent states has no records, so each of its states is a snapshot.
 */
export function record(
  client: Client,
  post: (message: ToPanel) => void,
  wanted: () => boolean,
): void {
  const { mode } = client;
  const { game } = mode.simulation;
  let frames: Uint8Array[] = [];
  let last: { epoch: number; frame: number; snapshotDue: number } | undefined;

  // `client.onCommit` is left for the page's own `reportDesyncs`.
  const commit = mode.commit.bind(mode);
  mode.commit = (frame, position, nowMs) => {
    if (last && !game.mode.hidesState) frames.push(encodeFrame(frame));
    commit(frame, position, nowMs);
  };

  client.on("confirmed", ({ epoch, frame, state }) => {
    const continues = last?.epoch === epoch && last.frame + frames.length === frame;
    if (wanted() && continues) post({ type: "frames", frames });
    frames = [];
    if (!wanted()) {
      last = undefined;
    } else if (last && continues && frame < last.snapshotDue) {
      last.frame = frame;
    } else {
      const history = game.mode.hidesState ? undefined : mode.simulation.history;
      const snapshot = encodeSnapshot(game, { ...mode.simulation, frame, state, history });
      const length = Math.max(SEGMENT_FRAMES, snapshot.length / SNAPSHOT_BYTES_PER_FRAME);
      last = { epoch, frame, snapshotDue: frame + length };
      post({ type: "segment", segment: { epoch, frame, snapshot, frames: [] } });
    }
  });
}
