// The server's `queues` option.
import { fail, messageOf } from "../base/error.ts";
import { toJson } from "../base/json.ts";
import {
  aBoolean,
  anAmount,
  anInteger,
  anObject,
  anything,
  checkFields,
  optional,
} from "../base/validate.ts";
import { tidyName } from "../protocol/lobby.ts";
import { parsePayload } from "../sim/constants.ts";
import type { Game } from "../sim/game-types.ts";
import { MAX_PAYLOAD_BYTES } from "../sim/limits.ts";
import { MAX_QUEUES } from "./limits.ts";

/** How far apart the ratings in one match may be, by how long its first player has waited. */
export interface RatingWindow {
  readonly start: number;
  readonly perSecond: number;
  /** Default: none. */
  readonly max?: number | undefined;
}

/** What a queue's `payload` function is told of the room that is about to be made. */
export interface QueueMatch {
  readonly roomId: string;
  readonly region: string;
  /** Of the game that the room will run. */
  readonly version: number;
  /** As `authorize` named and rated them. Without a `size`, these are only the first to come. */
  readonly players: readonly {
    readonly userId: string | undefined;
    /** In a queue with a `ratingWindow`. */
    readonly rating: number | undefined;
  }[];
}

type MakePayload<Env> = (match: QueueMatch, env: Env) => unknown;

export interface QueueOptions<Env = unknown> {
  /** Holds players until this many make a match. Default: each gets a seat at once. */
  readonly size?: number | undefined;
  /** The match-start payload of the queue's rooms, or a function, which may be async, that gives each its own. */
  readonly payload?: MakePayload<Env> | NonNullable<unknown> | null | undefined;
  /** Pairs by the `rating` that `authorize` gives. It needs `size`. */
  readonly ratingWindow?: RatingWindow | undefined;
  /** Gives each region a directory of its own. Players of two regions then never meet. */
  readonly byRegion?: boolean | undefined;
}

/** By name: up to 32 letters, digits, dashes and underscores, in any letter case. */
export type Queues<Env = unknown> = Readonly<Record<string, QueueOptions<Env>>>;

export interface Queue extends Omit<QueueOptions, "payload"> {
  /** In lower case. */
  readonly name: string;
  /** JSON. */
  readonly payload: string;
  /** In place of `payload`. */
  readonly makePayload?: MakePayload<unknown> | undefined;
}

/** Which of a queue's directories. */
export interface DirectoryId {
  readonly queue: Queue;
  /** "" unless the queue is `byRegion`. */
  readonly region: string;
}

export const directoryFor = (queue: Queue, region = ""): DirectoryId => ({
  queue,
  region: queue.byRegion ? region : "",
});

/** No room can have this name, for its slashes. */
export const directoryName = ({ queue, region }: DirectoryId): string =>
  `queue/${queue.name}/${region}`;

export const isQueueName = (name: string): boolean => /^[\w-]{1,32}$/.test(name);

const aRating = anAmount(Number.MAX_SAFE_INTEGER);

function checkQueue(game: Game, what: string, queue: QueueOptions<never>): void {
  checkFields("bad_option", what, queue, {
    size: optional(anInteger(1, game.maxPlayers)),
    payload: anything,
    ratingWindow: optional(anObject),
    byRegion: optional(aBoolean),
  });
  if (!queue.ratingWindow) return;
  if (!queue.size) fail("bad_option", `${what} has a ratingWindow, and so needs a size.`);
  checkFields("bad_option", `${what}.ratingWindow`, queue.ratingWindow, {
    start: aRating,
    perSecond: aRating,
    max: optional(aRating),
  });
}

/** A server's queues, by their names in lower case. */
export class QueueSet {
  readonly #queues = new Map<string, Queue>();

  /** @throws `bad_option` */
  constructor(game: Game, queues: Queues<never> = {}) {
    for (const [typed, queue] of Object.entries(queues)) {
      const [name, what] = [tidyName(typed), `options.queues.${typed}`];
      if (!isQueueName(name) || this.#queues.has(name)) {
        fail(
          "bad_option",
          `The name of ${what} must be 1 to 32 letters, digits, - or _, and differ from the others in more than case.`,
        );
      }
      checkQueue(game, what, queue);
      const makePayload =
        typeof queue.payload === "function" ? (queue.payload as never) : undefined;
      const fixed = makePayload ? undefined : queue.payload;
      const payload = toJson("bad_option", `${what}.payload`, fixed, MAX_PAYLOAD_BYTES);
      this.#queues.set(name, { ...queue, name, payload, makePayload });
    }
    if (this.#queues.size > MAX_QUEUES) {
      fail("bad_option", `options.queues has ${this.#queues.size}; the limit is ${MAX_QUEUES}.`);
    }
  }

  /** The game must have been through `prepare`. @throws `bad_option` */
  checkPayloads(game: Game): void {
    for (const { name, payload, makePayload } of this.#queues.values()) {
      try {
        if (!makePayload) parsePayload(game, payload);
      } catch (thrown) {
        fail("bad_option", `options.queues.${name}.payload: ${messageOf(thrown)}`);
      }
    }
  }

  find(typed: string): Queue | undefined {
    return this.#queues.get(tidyName(typed));
  }

  /** For a name that the server itself gave, and so lacks only while a deploy is under way. */
  named(name: string): Queue {
    return this.find(name) ?? fail("restarting", "The queue is being deployed. Try again soon.");
  }

  /** @throws `queue_not_found` */
  get(typed: string): Queue {
    const names = [...this.#queues.keys()].join(", ");
    return (
      this.find(typed) ??
      fail(
        "queue_not_found",
        names
          ? `The server has no such queue. Use one of: ${names}.`
          : "The server has no queues. Give it the option queues, such as { casual: {} }.",
      )
    );
  }
}

export function windowAfter(window: RatingWindow | undefined, waitedMs: number): number {
  if (!window) return Infinity;
  return Math.min(window.start + (window.perSecond * waitedMs) / 1000, window.max ?? Infinity);
}
