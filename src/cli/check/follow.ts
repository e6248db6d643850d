// Plays recorded matches and stops at the first hash that differs. Runs on every engine.

import { Reader, Writer } from "../../base/bytes.ts";
import { stringOfUnits } from "../../base/code-units.ts";
import { messageOf } from "../../base/error.ts";
import { readFrame, writeFrame } from "../../protocol/record-codec.ts";
import { encodeSnapshot } from "../../protocol/snapshot.ts";
import { prepare } from "../../sim/game.ts";
import { begin, idle } from "../../testing/sync/runs.ts";
import type { Match } from "../../testing/sync/trial.ts";
import { exportedGame } from "../exported-game.ts";

/** A match that JSON can carry: its frames are in the bytes of the wire, as base 64. */
type PackedMatch = Omit<Match, "frames"> & { readonly frames: string };

/** Where an engine parted from the record, and with which snapshot or error. */
export interface Divergence {
  readonly match: number;
  readonly frame: number;
  readonly snapshot?: string;
  readonly error?: string;
}

export const OTHER_LEVEL = "the same payload gives another level";

function toBase64(bytes: Uint8Array): string {
  let at = 0;
  return btoa(stringOfUnits(bytes.length, () => bytes[at++] as number));
}

export const fromBase64 = (text: string): Uint8Array =>
  Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

export function pack(match: Match): PackedMatch {
  const writer = new Writer();
  writer.list(match.frames, (frame) => writeFrame(writer, frame));
  return { ...match, frames: toBase64(writer.finish()) };
}

export default async function follow(
  matches: readonly PackedMatch[],
  exports: Record<string, unknown>,
): Promise<Divergence | null> {
  const game = exportedGame(exports, "The game file");
  await prepare(game);
  for (const [match, packed] of matches.entries()) {
    const reader = new Reader(fromBase64(packed.frames));
    let frame = 0;
    try {
      const { simulation } = begin(idle(game, packed), packed);
      if (simulation.constants.levelHash !== packed.levelHash)
        return { match, frame, error: OTHER_LEVEL };
      let agrees = simulation.hash() === packed.hash;
      for (let left = reader.count(); agrees && left > 0; left--) {
        const { record, hash } = readFrame(reader);
        frame++;
        simulation.step(record);
        agrees = simulation.hash() === hash;
      }
      if (!agrees) return { match, frame, snapshot: toBase64(encodeSnapshot(game, simulation)) };
      simulation.dispose();
    } catch (thrown) {
      return { match, frame, error: messageOf(Object(thrown).cause ?? thrown) };
    }
  }
  return null;
}
