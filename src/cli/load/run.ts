import { RollroomError } from "../../base/error.ts";
import { pause } from "../../base/timers.ts";
import { QueueSocket } from "../../page/lobby/queue-socket.ts";
import { routeUrl } from "../../page/lobby/request.ts";
import { seatFromQueue, untilAnswered } from "../../page/lobby/reserved-seat.ts";
import { randomKey } from "../../page/tab.ts";
import { queuePath } from "../../protocol/lobby.ts";
import type { Game } from "../../sim/game-types.ts";
import { Crowd } from "./crowd.ts";
import { LightClient, type LightOptions } from "./light-client.ts";
import { RawSocket } from "./raw-socket.ts";

/** Between a match's end and the next, so that matches which end at once are no flood of joins. */
const BETWEEN_MATCHES_MS = 1000;

type Player = Pick<LightOptions, "token" | "script" | "timed"> & { readonly json: string };

export interface Plan {
  readonly url: string;
  readonly game: Game;
  readonly players: readonly Player[];
  readonly joinsPerSecond: number;
  /** A queue's name, or the room for each match of each player. Both count from 0. */
  readonly place: string | ((player: number, match: number) => string | undefined);
}

/** Brings a plan's players in, and finds each a new match when theirs ends. */
export class Run {
  readonly crowd: Crowd;
  /** Resolves when the last player has set out. */
  readonly ramped: Promise<void>;
  /** Resolves when no player is left, or on the way. */
  readonly emptied: Promise<unknown>;
  /** Players who are on their way into a match. */
  joining = 0;
  readonly #plan: Plan;
  readonly #queued = new Set<QueueSocket>();
  #isStopped = false;

  constructor(plan: Plan) {
    this.#plan = plan;
    this.crowd = new Crowd(plan.game);
    const players: Promise<void>[] = [];
    this.ramped = this.#ramp(players);
    this.emptied = this.ramped.then(() => Promise.all(players));
  }

  stop(): void {
    this.#isStopped = true;
    for (const place of this.#queued) place.close(new RollroomError("aborted", "Time is up."));
    this.crowd.leave();
  }

  async #ramp(players: Promise<void>[]): Promise<void> {
    const { joinsPerSecond } = this.#plan;
    const startMs = performance.now();
    while (players.length < this.#plan.players.length && !this.#isStopped) {
      const waitMs = startMs + (1000 * players.length) / joinsPerSecond - performance.now();
      if (waitMs > 0) await pause(waitMs);
      else players.push(this.#play(players.length));
    }
  }

  async #play(player: number): Promise<void> {
    const { place } = this.#plan;
    const own = this.#plan.players[player] as Player;
    for (let match = 0; !this.#isStopped; match++) {
      const roomId = typeof place === "string" ? undefined : place(player, match);
      if (typeof place !== "string" && roomId === undefined) return;
      const joining = roomId ? this.#join({ ...own, roomId }) : this.#queue(`${place}`, own);
      const client = await this.#count(joining);
      if (!(await client?.closed)) return;
      await pause(BETWEEN_MATCHES_MS);
    }
  }

  async #count(joining: Promise<LightClient>): Promise<LightClient | undefined> {
    const startMs = performance.now();
    this.joining++;
    try {
      const client = await joining;
      this.crowd.tally.joins.add(performance.now() - startMs);
      return client;
    } catch (thrown) {
      if (!(thrown instanceof RollroomError)) throw thrown;
      if (!this.#isStopped) this.crowd.tally.refusals.add(thrown);
      return undefined;
    } finally {
      this.joining--;
    }
  }

  async #join(options: Omit<LightOptions, "url">): Promise<LightClient> {
    if (this.#isStopped) throw new RollroomError("aborted", "Time is up.");
    const client = new LightClient(this.crowd, { ...options, url: this.#plan.url });
    await client.joined;
    return client;
  }

  async #queue(queue: string, own: Player): Promise<LightClient> {
    const url = routeUrl(this.#plan.url, `${queuePath(queue)}/socket`);
    const secret = randomKey();
    const place = new QueueSocket(
      (events) => new RawSocket(url, events, own.token),
      { ...this.crowd.identity, key: secret, json: own.json },
      () => {},
    );
    this.#queued.add(place);
    try {
      return await seatFromQueue(place, (roomId) =>
        untilAnswered(() => this.#join({ ...own, roomId, secret, noCreate: true })),
      );
    } finally {
      this.#queued.delete(place);
      place.close();
    }
  }
}
