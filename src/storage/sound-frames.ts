// Release 0.2.0 could write a later message over the start of a long frame before it was stored.
// The checksum was taken afterwards, so only the frames themselves show the damage.
import { Reader } from "../base/bytes.ts";
import { FRAME } from "../protocol/downstream.ts";
import { type CommittedFrame, readFrame } from "../protocol/record-codec.ts";

export interface SoundFrames {
  readonly frames: CommittedFrame[];
  /** The start of the input that holds them: all of it, unless it is damaged. */
  readonly bytes: Uint8Array;
}

/** No JSON has this character, so a text that does has run on into the next frame. */
const FRAME_START = String.fromCharCode(FRAME);

function nextFrame(reader: Reader): CommittedFrame | undefined {
  try {
    if (reader.u8() !== FRAME) return undefined;
    const frame = readFrame(reader);
    const { commands, joins, events } = frame.record;
    const overruns = [...commands, ...joins, ...events].some((it) => it.json.includes(FRAME_START));
    return overruns ? undefined : frame;
  } catch {
    return undefined;
  }
}

/** The stored FRAME messages before the first damage. It runs no game code. */
export function soundFrames(bytes: Uint8Array): SoundFrames {
  const frames: CommittedFrame[] = [];
  // What overwrote a frame may be a whole later frame, and what is left of the old one may read as
  // more. So before damage, the sound frames end with the last hash but one.
  let toLastHash = { count: 0, length: 0 };
  let sound = toLastHash;
  for (const reader = new Reader(bytes); reader.left; ) {
    const frame = nextFrame(reader);
    if (!frame)
      return { frames: frames.slice(0, sound.count), bytes: bytes.subarray(0, sound.length) };
    frames.push(frame);
    if (frame.hash === null) continue;
    sound = toLastHash;
    toLastHash = { count: frames.length, length: reader.at };
  }
  return { frames, bytes };
}
