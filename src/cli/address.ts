import { fail, messageOf } from "../base/error.ts";
import { normalizeRoomId } from "../protocol/room-id.ts";
import { serverUrl } from "../protocol/url.ts";

/** Reads a server's address, a page's link with `?room=`, or a room's route. */
export function readAddress(
  typed: string,
  room?: string,
): { url: string; roomId: string | undefined } {
  const text = typed.trim();
  const isLocal = /^(localhost|[\d.]+|\[.*\])(:\d+)?([/?]|$)/i.test(text);
  try {
    const url = new URL(
      serverUrl(text.includes("://") ? text : `http${isLocal ? "" : "s"}://${text}`, ""),
    );
    const [, prefix, id] =
      /^(.*?)(?:\/rooms\/([^/]+)(?:\/socket)?|\/[^/]*\.html)?$/.exec(url.pathname) ?? [];
    const named = room ?? (id ? decodeURIComponent(id) : url.searchParams.get("room"));
    return {
      url: url.origin + prefix?.replace(/\/$/, ""),
      roomId: named === null ? undefined : normalizeRoomId(named),
    };
  } catch (thrown) {
    return fail("bad_option", `"${typed}" leads to no room: ${messageOf(thrown)}`);
  }
}
