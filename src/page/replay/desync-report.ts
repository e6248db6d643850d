import type { Bytes } from "../../base/bytes.ts";
import { fail } from "../../base/error.ts";
import { aFunction, check } from "../../base/validate.ts";
import { clientOf } from "../../client-sdk/facade.ts";
import type { ClientRoom, Desync } from "../../client-sdk/types.ts";
import { identityOf } from "../../protocol/identity.ts";
import { framesIn } from "../../protocol/limits.ts";
import type { CommittedFrame } from "../../protocol/record-codec.ts";
import { encodeSnapshot } from "../../protocol/snapshot.ts";
import type { GameTypes } from "../../sim/game-types.ts";
import { writeReplay } from "../../storage/replay/write.ts";

/** How much of the match before a desync a report holds, at most. */
const KEPT_MS = 10_000;

export interface DesyncReport extends Desync {
  /** A replay file: a good frame, the room's records and hashes from there, and the repair. */
  readonly bytes: Uint8Array<ArrayBuffer>;
}

/**
 * Keeps the last seconds of the match, and after each desync calls `save` with a file for
 * `verifyReplay` or `rollroom replay verify`. It costs a snapshot every ten seconds, which is why a
 * client does not do it unasked. Returns a function that stops it.
 *
 * @throws `bad_option`
 * @example
 * reportDesyncs(room, ({ bytes }) => fetch("/reports", { method: "POST", body: bytes }));
 */
export function reportDesyncs<T extends GameTypes>(
  room: ClientRoom<T>,
  save: (report: DesyncReport) => unknown,
): () => void {
  const client = clientOf(room);
  check("bad_option", "The second argument", save, aFunction);
  if (client.onCommit) fail("bad_option", "This room's desyncs are being reported already.");
  const { simulation } = client.mode;
  const { game } = simulation;
  let kept: { epoch: number; frame: number; snapshot: Bytes; frames: CommittedFrame[] } | undefined;

  client.onCommit = (frame) => kept?.frames.push(frame);
  const stops = [
    room.on("confirmed", ({ epoch, frame, hash }) => {
      if (kept?.epoch !== epoch || kept.frame + kept.frames.length !== frame) kept = undefined;
      const isDue = !kept || kept.frames.length >= framesIn(KEPT_MS, game.tickRate);
      // Only a frame with a hash is known to be good.
      if (isDue && hash)
        kept = { epoch, frame, snapshot: encodeSnapshot(game, simulation), frames: [] };
    }),
    room.on("desync", (desync) => {
      if (!kept) return;
      const { epoch, snapshot, frames } = kept;
      kept = undefined;
      // By now the simulation holds the room's own state.
      const lastSnapshot = desync.comparedFrame ? encodeSnapshot(game, simulation) : undefined;
      const about = {
        identity: identityOf(game),
        tickRate: game.tickRate,
        payload: client.welcome?.payload ?? "",
        notes: desync,
      };
      writeReplay({ ...about, epoch, snapshot, frames, lastSnapshot })
        .then((bytes) => save({ ...desync, bytes }))
        .catch(console.error);
    }),
  ];
  return () => {
    client.onCommit = undefined;
    for (const stop of stops) stop();
  };
}
