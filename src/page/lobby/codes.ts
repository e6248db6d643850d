import { fail } from "../../base/error.ts";
import { toJson } from "../../base/json.ts";
import { anObject, anything, aString, check, checkFields } from "../../base/validate.ts";
import type { ClientRoom } from "../../client-sdk/types.ts";
import { CODE_LENGTH, isCode, tidyCode } from "../../protocol/code.ts";
import { WITH_CODE } from "../../protocol/lobby.ts";
import type { Game, GameTypes } from "../../sim/game-types.ts";
import { MAX_PAYLOAD_BYTES } from "../../sim/limits.ts";
import { type JoinOptions, joinRoom } from "../join.ts";
import { REQUEST_RULES, type RequestOptions, request, routeUrl } from "./request.ts";

export interface CreateRoomOptions extends RequestOptions {
  /** The match-start payload. JSON. */
  payload?: unknown;
}

export interface JoinByCodeOptions<T extends GameTypes = GameTypes>
  extends Omit<JoinOptions<T>, "roomId" | "create"> {
  /** As the player typed it. Letter case, spaces and dashes do not matter. A link that holds it will do. */
  code: string;
}

/**
 * Makes a private room, which is never matched or listed. Its `id` is a code of six characters.
 *
 * @throws `bad_payload`, `unauthorized`, `rate_limited`, `server_full` or `unreachable`
 * @example
 * const { id } = await createRoom({ url });
 * show(id.toUpperCase());
 * const room = await joinRoom(game, { url, roomId: id });
 */
export async function createRoom(options: CreateRoomOptions): Promise<{ readonly id: string }> {
  checkFields("bad_option", "options", options, { ...REQUEST_RULES, payload: anything });
  const payload = toJson("bad_payload", "payload", options.payload, MAX_PAYLOAD_BYTES);
  const body = payload ? `{"payload":${payload}}` : "{}";
  return request(routeUrl(options.url, "/rooms", WITH_CODE), options, body);
}

/** The code in a pasted invitation: its link's `code` or `room`, or else the link's last word. */
function codeInLink(pasted: string): string | undefined {
  // Words and a full stop may stand around the link.
  const link = pasted.split(/\s/).find((word) => /[/?#]\w/.test(word)) ?? "";
  const [, path = "", query, fragment = ""] = /([^?#]*)([^#]*)(.*)/.exec(link.toLowerCase()) ?? [];
  const values = new URLSearchParams(query);
  const part = values.get("code") ?? values.get("room") ?? path + fragment;
  return part.match(/[\w -]+/g)?.at(-1);
}

/**
 * Joins the room of a code that someone typed. A wrong code never makes a room.
 *
 * @throws `room_not_found`, `rate_limited` after many of those, or as `joinRoom` does.
 * @example
 * const room = await joinByCode(game, { url, code: " K7M-2XD " });
 */
export async function joinByCode<T extends GameTypes>(
  game: Game<T>,
  options: JoinByCodeOptions<T>,
): Promise<ClientRoom<T>> {
  check("bad_option", "options", options, anObject);
  const { code, ...rest } = options;
  check("bad_option", "options.code", code, aString);
  const roomId = tidyCode(codeInLink(code) ?? code);
  if (!isCode(roomId)) {
    fail(
      "room_not_found",
      `No room has this code. A code has ${CODE_LENGTH} characters, with no vowel, 0 or 1.`,
    );
  }
  return joinRoom(game, { ...rest, roomId, create: false });
}
