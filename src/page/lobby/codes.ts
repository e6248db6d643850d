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

/** A link's `code` or `room`, or else its last word. A full stop may follow the link. */
function codeInLink(link: string): string {
  const [, path = "", query = "", fragment = ""] = /([^?#]*)([^#]*)(.*)/.exec(link) ?? [];
  // A page that routes by its fragment has its parameters there.
  const values = new URLSearchParams((query + fragment).toLowerCase().replace(/[?#]/g, "&"));
  const part = values.get("code") ?? values.get("room") ?? path + fragment;
  return part.match(/[\w -]+/g)?.at(-1) ?? "";
}

/** The code that was typed, or the first in a link of a pasted invitation. */
function findCode(text: string): string | undefined {
  const links = text.split(/\s/).filter((word) => /[/?#]\w/.test(word));
  return [text, ...links.map(codeInLink)].map(tidyCode).find(isCode);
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
  const roomId = findCode(code);
  if (!roomId) {
    fail(
      "room_not_found",
      `No room has this code. A code has ${CODE_LENGTH} characters, with no vowel, 0 or 1.`,
    );
  }
  return joinRoom(game, { ...rest, roomId, create: false });
}
