import type { LocalRoom } from "rollroom/local";
import type { Room } from "./room.ts";

/** The address of a local match so far. It holds for as long as this page is open. */
export const replayFileOf = async (room: Pick<LocalRoom, "replay">): Promise<string> =>
  URL.createObjectURL(new Blob([await room.replay()]));

/** Makes `link` open the match so far in the replay viewer, in a new tab. */
export function linkToViewer(
  link: HTMLElement,
  room: Room | (Room & Pick<LocalRoom, "replay">),
): HTMLElement {
  const href = `replay.html?room=${encodeURIComponent(room.id)}`;
  // No server has a local match, so the viewer gets it from this page.
  const handOver = async (event: Event): Promise<void> => {
    if (!("replay" in room)) return;
    event.preventDefault();
    open(`replay.html?file=${await replayFileOf(room)}`);
  };
  return Object.assign(link, { href, target: "_blank", onclick: handOver });
}
