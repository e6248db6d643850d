import type { Bytes } from "../base/bytes.ts";
import { fail } from "../base/error.ts";
import { anInteger, checkFields, optional } from "../base/validate.ts";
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

/** The frames that a clip must have. */
export interface ReplayRange {
  /** The clip starts at the last snapshot up to this frame. Default: the oldest that is kept. */
  readonly from?: number | undefined;
  /** It ends on this frame. Default: the newest. */
  readonly to?: number | undefined;
}

/** All that is needed to make a room's replay, with no more help from the room. */
export interface ReplayPlan extends RecordingExtent {
  readonly header: ReplayHeader;
  readonly fromFrame: number;
  readonly lastFrame: number;
}

export type ReadRow = (key: string) => Uint8Array | undefined | Promise<Uint8Array | undefined>;

/** @internal @throws `bad_request` */
export function checkReplayRange(range: ReplayRange): void {
  const aFrame = optional(anInteger(0));
  checkFields("bad_request", "clip", range, { from: aFrame, to: aFrame });
  const { from = 0, to = Infinity } = range;
  if (from > to) fail("bad_request", `clip.from is ${from}, which is after clip.to, ${to}.`);
}

/**
 * A replay shows the whole state, so it ends at the newest frame that a spectator may see.
 *
 * @throws `replay_unavailable`
 */
export function planReplay(
  roomId: string,
  room: StorageContext,
  journal: Journal,
  { from = 0, to = Infinity }: ReplayRange,
): ReplayPlan {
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
  if (from > lastFrame || to < recording.firstFrame) {
    const has = `${recording.firstFrame} to ${lastFrame}`;
    fail("replay_unavailable", `This room's replay has frames ${has}, and none of the clip's.`);
  }
  const header = { roomId, seed: creation.seed, payload: creation.payload };
  return { ...recording, header, fromFrame: from, lastFrame: Math.min(to, lastFrame) };
}

/** No piece if the row is damaged, was dropped since the plan was made, or is in the midst of one. */
async function pieceAt(
  plan: ReplayPlan,
  read: ReadRow,
  at: number,
): Promise<{ piece: RecordingPiece | undefined; nextRow: number }> {
  const rows: Uint8Array[] = [];
  for (let count = 1; rows.length < count && at + rows.length < plan.endRow; ) {
    const row = await read(recordingKey(at + rows.length));
    if (!row) break;
    if (rows.push(row) === 1) count = rowCountOf(row);
  }
  const document = openDocument<RecordingPiece>(rows, recordingKey(at));
  const piece = hasShape(recordingKey(at), document) ? document : undefined;
  return {
    piece: piece?.id === plan.id ? piece : undefined,
    nextRow: at + (piece ? rows.length : 1),
  };
}

/** Of the last segment that starts no later than `fromFrame`. Pieces are in order of frame, so it bisects. */
async function startRowOf(plan: ReplayPlan, read: ReadRow): Promise<number> {
  if (plan.fromFrame <= plan.firstFrame) return plan.firstRow;
  let [low, high] = [plan.firstRow, plan.endRow];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    let piece: RecordingPiece | undefined;
    let at = middle - 1;
    while (!piece && ++at < high) ({ piece } = await pieceAt(plan, read, at));
    if (piece && ("label" in piece ? piece.label.frame : piece.after) <= plan.fromFrame) low = at;
    else high = middle;
  }
  for (; low > plan.firstRow; low--) {
    const { piece } = await pieceAt(plan, read, low);
    if (piece && "label" in piece) break;
  }
  return low;
}

async function* piecesOf(plan: ReplayPlan, read: ReadRow): AsyncGenerator<RecordingPiece> {
  for (let at = await startRowOf(plan, read); at < plan.endRow; ) {
    const { piece, nextRow } = await pieceAt(plan, read, at);
    at = nextRow;
    if (piece) yield piece;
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
