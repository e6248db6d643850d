// The lobby's Durable Objects. They are of the class `Room` and under the binding `ROOMS`, so a
// worker needs no migration.
import { fail, RollroomError } from "../../base/error.ts";
import type { PageRequest } from "../../matchmaking/pages.ts";
import type { RoomRow } from "../../matchmaking/port.ts";
import type { QueueSet } from "../../matchmaking/queues.ts";
import { regionOf } from "../../matchmaking/region.ts";
import { type QueueBackend, QueueRunner } from "../../matchmaking/runner.ts";
import { clientAddress } from "../../server/admission/address.ts";
import { errorResponse } from "../../server/http/errors.ts";
import { fromEventData, wrapWebSocket } from "../../server/http/web-socket.ts";
import { logFailure } from "../../server/log/log.ts";
import type { ServerOptions } from "../../server/options.ts";
import { prepare } from "../../sim/game.ts";
import type { Game } from "../../sim/game-types.ts";
import { Guesses } from "../lobby/guesses.ts";
import type { Objects } from "./objects.ts";
import { type DurableState, upgrade } from "./platform.ts";
import { deadlineTimer } from "./timer.ts";

/** Of a directory's rows, one for each room. A row of another version is left out, as a hint may be. */
const ROW_VERSION = 1;
/** An address's guesses are counted in memory, so its object stays awake until they are all back. */
const GUESSES_AWAKE_MS = 60_000;

/** What a worker or a room asks of one of these objects. Each is harmless to repeat. */
export type LobbyRequest =
  | { readonly list: PageRequest }
  | { readonly changed: string }
  | { readonly guess: { readonly isWrong: boolean } };

/** What all the objects of one worker share. */
export interface Deployment<Env> {
  readonly game: Game;
  readonly options: ServerOptions<Env>;
  readonly queues: QueueSet;
  readonly objects: Objects;
}

export const guessesName = (address: string): string => `guesses/${address}`;

/** A queue's directory, or one address's count of guesses. It sets no alarm, and sleeps when idle. */
export class LobbyObject<Env> {
  readonly #state: DurableState;
  readonly #env: Env;
  readonly #deployment: Deployment<Env>;
  readonly #guesses = new Guesses();
  readonly #stayAwakeUntil = deadlineTimer(() => {});
  #runner: Promise<QueueRunner<Env>> | undefined;

  constructor(state: DurableState, env: Env, deployment: Deployment<Env>) {
    this.#state = state;
    this.#env = env;
    this.#deployment = deployment;
  }

  async fetch(name: string, request: Request): Promise<Response> {
    try {
      if (request.headers.has("upgrade")) return this.#connect(await this.#load(name), request);
      return Response.json((await this.#answer(name, await request.json())) ?? null);
    } catch (thrown) {
      if (thrown instanceof RollroomError) return errorResponse(thrown);
      throw thrown;
    }
  }

  shutDown(): void {
    this.#runner?.then(
      (runner) => runner.shutDown(),
      () => {},
    );
  }

  async #answer(name: string, request: LobbyRequest): Promise<unknown> {
    if ("list" in request) return (await this.#load(name)).list(request.list);
    if ("changed" in request) return (await this.#load(name)).changed(request.changed);
    const { isWrong } = request.guess;
    if (isWrong) this.#stayAwakeUntil(Date.now() + GUESSES_AWAKE_MS);
    return this.#guesses.allow(name, isWrong, Date.now());
  }

  /** Not for hibernation: while anyone waits, the directory has a timer anyway. */
  #connect(runner: QueueRunner<Env>, request: Request): Response {
    const address = clientAddress(request.headers, undefined, "CF-Connecting-IP");
    const caller = { request, region: regionOf(request), address };
    return upgrade((socket) => {
      socket.accept();
      const { received, closed } = runner.connect(wrapWebSocket(socket), caller);
      socket.addEventListener("message", ({ data }) => received(fromEventData(data)));
      for (const type of ["close", "error"]) socket.addEventListener(type, closed);
    });
  }

  #load(name: string): Promise<QueueRunner<Env>> {
    this.#runner ??= this.#read(name).catch((thrown) => {
      this.#runner = undefined;
      throw thrown;
    });
    return this.#runner;
  }

  async #read(name: string): Promise<QueueRunner<Env>> {
    const { game, options, queues } = this.#deployment;
    const queue =
      queues.find(name.split("/")[1] as string) ??
      // The worker that found this queue is newer than its object, for the moment.
      fail("restarting", "The queue is being deployed. Try again soon.");
    await prepare(game);
    const stored = (await this.#state.storage.list({})) as Map<string, RoomRow & { v: number }>;
    const rows = [...stored].filter(([, { v }]) => v === ROW_VERSION);
    const backend = this.#backend(() => runner.tick());
    const runner: QueueRunner<Env> = new QueueRunner(queue, game, options, backend, rows);
    return runner;
  }

  #backend(tick: () => void): QueueBackend<Env> {
    const { storage } = this.#state;
    const { objects, options } = this.#deployment;
    return {
      env: this.#env,
      now: () => Date.now(),
      schedule: deadlineTimer(tick),
      inquire: async (roomId, argument) => {
        const hint = argument.create?.placement.region || undefined;
        const call = { name: "inquire", argument };
        return (await objects.call(this.#env, roomId, "lobby", call, hint)).json();
      },
      store(roomId, row) {
        // Gated, so that a room is not told that its news was heard until that is durable.
        const write = row
          ? storage.put({ [roomId]: { v: ROW_VERSION, ...row } })
          : storage.delete([roomId]);
        write.catch((thrown) => logFailure(options, roomId, thrown));
      },
    };
  }
}
