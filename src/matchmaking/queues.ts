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

export interface QueueOptions {
  /** Holds players until this many make a match. Default: each gets a seat at once. */
  readonly size?: number | undefined;
  /** The match-start payload of the queue's rooms. */
  readonly payload?: unknown;
  /** Pairs by the `rating` that `authorize` gives. It needs `size`. */
  readonly ratingWindow?: RatingWindow | undefined;
  /** Gives each region a directory of its own. Players of two regions then never meet. */
  readonly byRegion?: boolean | undefined;
}

/** By name: up to 32 letters, digits, dashes and underscores, in any letter case. */
export type Queues = Readonly<Record<string, QueueOptions>>;

export interface Queue extends Omit<QueueOptions, "payload"> {
  /** In lower case. */
  readonly name: string;
  /** JSON. */
  readonly payload: string;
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

function checkQueue(game: Game, what: string, queue: QueueOptions): void {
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
  constructor(game: Game, queues: Queues = {}) {
    for (const [typed, queue] of Object.entries(queues)) {
      const [name, what] = [tidyName(typed), `options.queues.${typed}`];
      if (!isQueueName(name) || this.#queues.has(name)) {
        fail(
          "bad_option",
          `The name of ${what} must be 1 to 32 letters, digits, - or _, and differ from the others in more than case.`,
        );
      }
      checkQueue(game, what, queue);
      const payload = toJson("bad_option", `${what}.payload`, queue.payload, MAX_PAYLOAD_BYTES);
      this.#queues.set(name, { ...queue, name, payload });
    }
    if (this.#queues.size > MAX_QUEUES) {
      fail("bad_option", `options.queues has ${this.#queues.size}; the limit is ${MAX_QUEUES}.`);
    }
  }

  /** The game must have been through `prepare`. @throws `bad_option` */
  checkPayloads(game: Game): void {
    for (const { name, payload } of this.#queues.values()) {
      try {
        parsePayload(game, payload);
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
