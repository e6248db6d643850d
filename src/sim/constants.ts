import { digest } from "../base/digest.ts";
import { isRefusedWrite } from "../base/error.ts";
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

const isCollection = (object: object): object is Set<unknown> =>
  object instanceof Map || object instanceof Set;

const isFields = (object: object): boolean =>
  typeof object === "object" && !ArrayBuffer.isView(object) && !isCollection(object);

/** What a part of a level leads to. */
export const itemsOf = (object: object): unknown[] =>
  isCollection(object) ? [...object] : isFields(object) ? Object.values(object) : [];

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
      : itemsOf(object);
    if (isFields(object)) Object.freeze(object);
    for (const item of items) {
      const isObject = typeof item === "function" || (typeof item === "object" && item !== null);
      if (isObject && !numbers.has(item)) numbers.set(item, numbers.size);
      lanes.push(isObject ? numbers.get(item) : typeof item === "symbol" || item);
    }
    lanes.push(null);
  }
  return hashPlain(lanes);
}

/** What to add to the message of an error that game code threw, if a frozen level may be why. */
export const adviceOn = (thrown: unknown, { level }: MatchConstants): string =>
  level && thrown instanceof TypeError && isRefusedWrite(thrown)
    ? "\nThe level is frozen. Keep what changes in the state. If a library marks its nodes as it searches, make it in game.level and return only a function that calls it."
    : "";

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
