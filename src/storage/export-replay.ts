import type { Bytes } from "../base/bytes.ts";
import { fail } from "../base/error.ts";
import { framesIn } from "../protocol/limits.ts";
import type { StorageContext } from "./context.ts";
import type { RecordingPiece } from "./documents.ts";
import { readBatch } from "./frames.ts";
import type { Journal } from "./journal.ts";
import { type RecordingExtent, recordingKey } from "./recording.ts";
import type { ReplayHeader } from "./replay/format.ts";
import { ReplayWriter } from "./replay/write.ts";
import { openDocument, rowCountOf } from "./rows.ts";
import { hasShape } from "./shapes.ts";

/**
 * Hashes do not deflate, and whole ones would be half of a replay. With 16 bits, one mismatch in
 * 65,536 is named a hash late.
 */
const HASH_BYTES = 2;

/** All that is needed to make a room's replay, with no more help from the room. */
export interface ReplayPlan extends RecordingExtent {
  readonly header: ReplayHeader;
  readonly lastFrame: number;
}

export type ReadRow = (key: string) => Uint8Array | undefined | Promise<Uint8Array | undefined>;

/**
 * A replay shows the whole state, so it ends at the newest frame that a spectator may see.
 *
 * @throws `replay_unavailable`
 */
export function planReplay(roomId: string, room: StorageContext, journal: Journal): ReplayPlan {
  const { settings, clock, game } = room;
  const { recording, creation, meta } = journal;
  if (!recording) {
    fail("replay_unavailable", "This room was not recorded. Set maxReplayBytes above 0.");
  }
  const sinceEndMs = meta.end ? Math.max(0, clock.wallMs - meta.end.atMs) : 0;
  const delayMs = Math.max(0, settings.spectatorDelayMs - sinceEndMs);
  const lastFrame = journal.frame - framesIn(delayMs, game.tickRate);
  if (lastFrame < recording.firstFrame) {
    fail(
      "replay_unavailable",
      `All of this room's replay is still within spectatorDelayMs (${settings.spectatorDelayMs}). Try again later.`,
    );
  }
  const header = { roomId, seed: creation.seed, payload: creation.payload };
  return { ...recording, header, lastFrame };
}

/** Passes over what is damaged, or was dropped since the plan was made. */
async function* piecesOf(plan: ReplayPlan, read: ReadRow): AsyncGenerator<RecordingPiece> {
  for (let at = plan.firstRow; at < plan.endRow; ) {
    const rows: Uint8Array[] = [];
    for (let count = 1; rows.length < count && at + rows.length < plan.endRow; ) {
      const row = await read(recordingKey(at + rows.length));
      if (!row) break;
      if (rows.push(row) === 1) count = rowCountOf(row);
    }
    const document = openDocument<RecordingPiece>(rows, recordingKey(at));
    const piece = hasShape(recordingKey(at), document) ? document : undefined;
    at += piece ? rows.length : 1;
    if (piece?.id === plan.id) yield piece;
  }
  yield plan.tail;
}

/** A replay file, a section at a time. It holds one piece of the recording in memory. */
export async function* exportReplay(plan: ReplayPlan, read: ReadRow): AsyncGenerator<Bytes> {
  const writer = new ReplayWriter(HASH_BYTES);
  let epoch: number | undefined;
  yield await writer.header(plan.header);
  for await (const piece of piecesOf(plan, read)) {
    if ("label" in piece) {
      if (piece.label.frame > plan.lastFrame) break;
      epoch = piece.label.epoch;
      yield await writer.segment(piece.label, piece.bytes);
    } else if (piece.epoch === epoch && piece.after === writer.frame) {
      for (const frame of readBatch(piece.bytes)) {
        if (writer.frame === plan.lastFrame) break;
        if (writer.add(frame)) yield await writer.flush();
      }
    }
    if (epoch !== undefined && writer.frame === plan.lastFrame) break;
  }
  // With its last frames lost, the file must read as truncated.
  yield await (writer.frame === plan.lastFrame ? writer.end() : writer.flush());
}
