import { same } from "../../base/equal.ts";
import type { RoomInfo } from "../messages.ts";
import type { Segment } from "../segments.ts";
import { Recording } from "./recording.ts";

/** Plays a segment under a page's rules, and says whether those give the recorded frames. */
export type Check = (segment: Segment) => Promise<boolean>;

/** What the panes in one room have recorded. It outlives them, and holds only what the rules of today give. */
export class RoomHistory {
  /** As the page that joined last has it. */
  room: RoomInfo;
  readonly recording = new Recording();
  /** Resolves when the last check is over. */
  checked: Promise<unknown> = Promise.resolve();
  #checkedEpoch: number;

  constructor(room: RoomInfo) {
    this.room = room;
    this.#checkedEpoch = room.epoch;
  }

  /** A room that was deleted and made again is another. */
  isOf({ roomId, createdAtMs }: RoomInfo): boolean {
    return roomId === this.room.roomId && createdAtMs === this.room.createdAtMs;
  }

  /**
   * A page has joined. New rules come with a restart of the server, and so in a new epoch: the first
   * page to join in one checks all earlier frames. Resolves to true if they had to be forgotten.
   */
  joined(room: RoomInfo, check: Check): Promise<boolean> {
    const isSameGame = same(room.identity, this.room.identity);
    this.room = room;
    const forgot = this.checked.then(async () => {
      if (room.epoch <= this.#checkedEpoch) return false;
      const earlier = this.recording.before(room.epoch);
      // States that were sent are true under any rules.
      const holds = isSameGame && (room.hidesState || (await allHold(earlier, check)));
      this.#checkedEpoch = room.epoch;
      if (!holds) this.recording.forgetBefore(room.epoch);
      return !holds && earlier.length > 0;
    });
    // If the page goes in the midst of it, the next one checks.
    const settled = forgot.catch(() => false);
    this.checked = settled;
    return settled;
  }
}

/** One at a time, so that the page plays on between them. */
async function allHold(segments: readonly Segment[], check: Check): Promise<boolean> {
  for (const segment of segments.toReversed()) if (!(await check(segment))) return false;
  return true;
}
