// Each player's newest stamp. In a large room a stamp lists hundreds of owners, so all of them are
// far more numbers than the rest of a frame. They are stored as a list of:
//
//   player id  zigzag varint
//   length     varint, doubled, plus 1 if a number does not fit 32 bits. Then doubles follow
//   numbers    the delays and then the owners, each as a zigzag varint from the one before
import type { Reader, Writer } from "../../base/bytes.ts";
import type { ViewStamp } from "../input/stamp.ts";
import { damaged } from "./changes.ts";

export type Stamps = ReadonlyMap<number, ViewStamp>;

const doublesOfStamp = /* @__PURE__ */ new WeakMap<ViewStamp, Float64Array>();
let lanes = /* @__PURE__ */ new Float64Array(0);

/** `before`, each player's id and stamp, and `after`. It is good until the next call. */
export function lanesOf(before: number[], stamps: Stamps, after: number[]): Float64Array {
  let length = before.length + after.length;
  for (const stamp of stamps.values()) length += 1 + stamp.length;
  if (length > lanes.length) lanes = new Float64Array(2 * length);
  lanes.set(before);
  let at = before.length;
  stamps.forEach((stamp, playerId) => {
    if (!doublesOfStamp.has(stamp)) doublesOfStamp.set(stamp, new Float64Array(stamp));
    lanes[at] = playerId;
    lanes.set(doublesOfStamp.get(stamp) as Float64Array, at + 1);
    at += 1 + stamp.length;
  });
  lanes.set(after, at);
  return lanes.subarray(0, length);
}

export function writeStamps(writer: Writer, stamps: Stamps): void {
  writer.list([...stamps], ([playerId, stamp]) => {
    const isWide = stamp.some((value) => !Object.is(value, value | 0));
    writer.int(playerId).uint(2 * stamp.length + +isWide);
    for (const first of [0, 1]) {
      for (let i = first; i < stamp.length; i += 2) {
        if (isWide) writer.f64(stamp[i] as number);
        else writer.int((stamp[i] as number) - (i < 2 ? 0 : (stamp[i - 2] as number)));
      }
    }
  });
}

export function readStamps(reader: Reader): Stamps {
  const readOne = (): [number, ViewStamp] => {
    const playerId = reader.int();
    const header = reader.uint();
    const length = Math.floor(header / 2);
    const stamp: number[] = Array(length > reader.left ? damaged() : length).fill(0);
    for (const first of [0, 1]) {
      for (let i = first; i < length; i += 2) {
        stamp[i] =
          header % 2 ? reader.f64() : reader.int() + (i < 2 ? 0 : (stamp[i - 2] as number));
      }
    }
    return [playerId, stamp];
  };
  return new Map(reader.list(readOne));
}
