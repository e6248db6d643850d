import { digest } from "../base/digest.ts";
import { deepFreeze } from "../base/json.ts";
import type { Game } from "./game-types.ts";
import { accept, parse } from "./parser.ts";
import { hashPlain } from "./state/plain/hash.ts";
import { canonicalBytes, type TypedArray } from "./state/plain/kinds.ts";

/** What game code reads that no frame changes. All the simulations of one room or client share it. */
export interface MatchConstants {
  readonly payload?: unknown;
  readonly level?: unknown;
  /** Set in a game that has a level. */
  readonly levelHash?: number;
  /** The simulations hold only what one viewer may see. */
  readonly partial?: boolean;
}

/** @throws `bad_payload` */
export const parsePayload = (game: Game, json: string): unknown =>
  deepFreeze(parse("bad_payload", "the payload", game.payload, json));

/**
 * Freezes a level and hashes it. Unlike a state it may hold functions, instances of any class and
 * a graph of any depth, so objects are numbered breadth first, and each lists what it holds.
 */
function seal(level: unknown): number {
  const numbers = new Map<object, number>([[[level], 0]]);
  const lanes: unknown[] = [];
  for (const [object] of numbers) {
    const items = ArrayBuffer.isView(object)
      ? [digest("length" in object ? canonicalBytes(object as TypedArray) : object)]
      : object instanceof Map || object instanceof Set
        ? [...object]
        : Object.values(typeof object === "object" ? Object.freeze(object) : {});
    for (const item of items) {
      const isObject = typeof item !== "number" && Object(item) === item;
      if (isObject && !numbers.has(item)) numbers.set(item, numbers.size);
      lanes.push(isObject ? numbers.get(item) : typeof item === "symbol" || item);
    }
    lanes.push(null);
  }
  return hashPlain(lanes);
}

/** Builds the game's level, if it has one. @throws `bad_payload` */
export const constantsOf = ({ level }: Game, payload: unknown): MatchConstants =>
  level
    ? accept("bad_payload", "to build its level", () => {
        const built = level(payload);
        return { payload, level: built, levelHash: seal(built) };
      })
    : { payload };

/** The same, from the payload as JSON. */
export const parseConstants = (game: Game, json: string): MatchConstants =>
  constantsOf(game, parsePayload(game, json));
