import type { Client } from "../../client-sdk/client.ts";
import type { Confirmed } from "../../client-sdk/types.ts";
import { encodeFrame } from "../../protocol/downstream.ts";
import { encodeSnapshot } from "../../protocol/snapshot.ts";
import type { ToPanel } from "../messages.ts";
import { nextSnapshotFrame } from "../segments.ts";

/**
 * Sends the panel what the client confirms: a snapshot now and then, and the records between. A
 * client that is sent states has no records, so each of its states is a snapshot.
 */
export function record(client: Client, post: (message: ToPanel) => void): void {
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

  function send({ epoch, frame, state }: Confirmed): void {
    const continues = last?.epoch === epoch && last.frame + frames.length === frame;
    if (continues) post({ type: "frames", epoch, after: frame - frames.length, frames });
    frames = [];
    if (last && continues && frame < last.snapshotDue) {
      last.frame = frame;
      return;
    }
    const history = game.mode.hidesState ? undefined : mode.simulation.history;
    const snapshot = encodeSnapshot(game, { ...mode.simulation, frame, state, history });
    const segment = { epoch, frame, snapshot, frames: [] };
    last = { epoch, frame, snapshotDue: nextSnapshotFrame(segment) };
    post({ type: "segment", segment });
  }
  client.on("confirmed", send);
  // A match that sleeps, or has ended, confirms no next frame.
  if (!mode.desynced && !client.closedBy) send(client.confirmed);
}
