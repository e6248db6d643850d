import { toJson } from "../base/json.ts";
import type { Steps } from "../base/steps.ts";
import { constantsOf, type MatchConstants } from "../sim/constants.ts";
import type { Game } from "../sim/game-types.ts";
import { MAX_PAYLOAD_BYTES } from "../sim/limits.ts";
import { parse } from "../sim/parser.ts";

/** About ten milliseconds' work. */
const VALUES_PER_STEP = 1 << 15;

/** A payload that a room can take with no more work. It serves one room, which owns the level. */
export class PreparedPayload {
  readonly json: string;
  readonly constants: MatchConstants;

  constructor(json: string, constants: MatchConstants) {
    this.json = json;
    this.constants = constants;
  }
}

/** As `deepFreeze`, which for a large map takes longer than parsing it did. */
function* freezeInSteps(root: unknown): Steps<void> {
  const left = [root];
  for (let count = 1; left.length; count++) {
    if (count % VALUES_PER_STEP === 0) yield;
    const value = left.pop();
    if (typeof value !== "object" || ArrayBuffer.isView(value) || Object.isFrozen(value)) continue;
    for (const item of Array.isArray(value) ? value : Object.values(value as object)) {
      if (typeof item === "object") left.push(item);
    }
    Object.freeze(value);
  }
}

/** What `parseConstants` does, for a host that has other rooms to run meanwhile. */
export function* constantsInSteps(game: Game, json: string): Steps<MatchConstants> {
  const payload = parse("bad_payload", "the payload", game.payload, json);
  yield;
  yield* freezeInSteps(payload);
  yield;
  return constantsOf(game, payload);
}

/** @throws `bad_payload` */
export function* preparePayload(game: Game, payload: unknown): Steps<PreparedPayload> {
  if (payload instanceof PreparedPayload) return payload;
  const json = toJson("bad_payload", "payload", payload, MAX_PAYLOAD_BYTES);
  yield;
  return new PreparedPayload(json, yield* constantsInSteps(game, json));
}
