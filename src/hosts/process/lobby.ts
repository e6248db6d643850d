import type { Context } from "hono";
import { fail } from "../../base/error.ts";
import type { Queue, QueueSet } from "../../matchmaking/queues.ts";
import { directoryName, QueueRunner } from "../../matchmaking/runner.ts";
import type { LobbyCall } from "../../room/reservations/calls.ts";
import type { Placement } from "../../room/reservations/inquiry.ts";
import type { ServerOptions } from "../../server/options.ts";
import type { Game } from "../../sim/game-types.ts";
import { SMALL_BODY_BYTES } from "../body/uploads.ts";
import type { LobbyDoor } from "../lobby/door.ts";
import { Guesses } from "../lobby/guesses.ts";
import { detach, upgrade } from "./requests.ts";
import type { Rooms } from "./rooms.ts";
import { now, Scheduler } from "./scheduler.ts";

/**
 * The directories of one process. They store nothing: they live as long as their rooms run, and after
 * a restart each room reports again as its players come back.
 */
export class Lobby {
  readonly #queues: QueueSet;
  readonly #game: Game;
  readonly #options: ServerOptions<undefined>;
  readonly #rooms: Rooms;
  readonly #runners = new Map<string, QueueRunner<undefined>>();
  readonly #scheduler = new Scheduler();
  /** Those of the queues. */
  readonly #largePayloads: Set<unknown>;
  #closed = false;

  constructor(queues: QueueSet, game: Game, options: ServerOptions<undefined>, rooms: Rooms) {
    this.#queues = queues;
    this.#game = game;
    this.#options = options;
    this.#rooms = rooms;
    const payloads = Object.values(options.queues ?? {}).map(({ payload }) => payload);
    const isLarge = (it: unknown): boolean => (JSON.stringify(it) ?? "").length > SMALL_BODY_BYTES;
    this.#largePayloads = new Set(payloads.filter(isLarge));
    rooms.onVacancy = (roomId, placement) => this.#changed(roomId, placement);
  }

  door(addressOf: (c: Context) => string | undefined): LobbyDoor {
    const guesses = new Guesses();
    return {
      queues: this.#queues,
      socket: (c, queue, region) => {
        const caller = { request: detach(c.req.raw), region, address: addressOf(c) };
        const runner = this.#runner(queue, region);
        return upgrade(c, (socket) => runner.connect(socket, caller));
      },
      list: (_, queue, region, request) => this.#runner(queue, region).list(request),
      call: (_, roomId, call) => this.#call(roomId, call),
      allowGuess: (_, address, isWrong) => guesses.allow(address, isWrong, now()),
    };
  }

  close(): void {
    this.#closed = true;
    for (const runner of this.#runners.values()) runner.shutDown();
  }

  #call<Call extends LobbyCall>(roomId: string, call: Call) {
    const rooms = this.#rooms;
    if (call.name === "holdRematch") {
      const { argument } = call as LobbyCall<"holdRematch">;
      return rooms.useToMake(roomId, argument.payload, (it, payload) =>
        it.answerLobby({ ...call, argument: { ...argument, payload } }),
      );
    }
    // The caller names these rooms, which may be large and long asleep. A rematch parses a payload.
    if (call.name !== "inquire")
      return rooms.use(roomId, (it) => it.answerLobby(call), call.name !== "kind");
    const { argument } = call as LobbyCall<"inquire">;
    const { create } = argument;
    if (!(create && this.#largePayloads.has(create.payload)))
      return rooms.get(roomId).answerLobby(call);
    return rooms.useToMake(roomId, create.payload, (it, payload) =>
      it.answerLobby({ ...call, argument: { ...argument, create: { ...create, payload } } }),
    );
  }

  #changed(
    roomId: string,
    { queue: name = "", region = "" }: Placement,
  ): Promise<void> | undefined {
    const queue = this.#queues.find(name);
    return queue && !this.#closed ? this.#runner(queue, region).changed(roomId) : undefined;
  }

  #runner(queue: Queue, region: string): QueueRunner<undefined> {
    if (this.#closed) fail("restarting", "The server is restarting.");
    const name = directoryName(queue, region);
    const runner: QueueRunner<undefined> =
      this.#runners.get(name) ??
      new QueueRunner(queue, this.#game, this.#options, {
        env: undefined,
        now,
        schedule: (atMs) => this.#scheduler.schedule(runner, atMs),
        inquire: (roomId, argument) => {
          // A server that drains seats no one new, or its matches would never end.
          const reserve = this.#rooms.draining && !argument.create ? [] : argument.reserve;
          return this.#call(roomId, { name: "inquire", argument: { ...argument, reserve } });
        },
        store() {},
      });
    this.#runners.set(name, runner);
    return runner;
  }
}
