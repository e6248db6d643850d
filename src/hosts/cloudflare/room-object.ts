import { type Awaitable, attempt } from "../../base/awaitable.ts";
import { fail } from "../../base/error.ts";
import { pause, setTimer } from "../../base/timers.ts";
import { isRoomCall } from "../../room/calls.ts";
import { Handshakes } from "../../server/admission/handshakes.ts";
import type { Host } from "../../server/host.ts";
import { type RoomHost, RoomRunner } from "../../server/runner/runner.ts";
import { prepare } from "../../sim/game.ts";
import type { SocketHandlers } from "../../stream/transport.ts";
import type { Cloudflare } from "./host.ts";
import { type DurableState, upgrade } from "./platform.ts";
import { RoomSockets } from "./room-sockets.ts";
import { loadRoom } from "./storage.ts";
import { deadlineTimer } from "./timer.ts";

/** Within the ten idle seconds after which the platform may drop an object. */
const FREE_AFTER_MS = 5000;
/** The clock stands still while code runs, so only a count can end a room's turn. */
const MAX_FRAMES_PER_TURN = 4;
/** After an overloaded room's turn, the isolate's other rooms have this long to catch up. */
const REST_MS = 20;

/** A room as a Durable Object. */
export class RoomObject<Env> {
  readonly #sockets: RoomSockets<Env>;
  readonly #state: DurableState;
  readonly #env: Env;
  readonly #cloudflare: Cloudflare<Env>;
  readonly #host: Host<Env>;
  readonly #handshakes: Handshakes<Env>;
  readonly #freeAt = deadlineTimer(() => this.#freeIfIdle());
  #runner: RoomRunner<Env> | undefined;
  #loading: Promise<RoomRunner<Env>> | undefined;

  constructor(state: DurableState, env: Env, cloudflare: Cloudflare<Env>) {
    this.#state = state;
    this.#sockets = new RoomSockets(state);
    this.#env = env;
    this.#cloudflare = cloudflare;
    this.#host = cloudflare.hostOf(env);
    this.#handshakes = new Handshakes(cloudflare.deployment, {
      // An object has its one room, and the platform sees to capacity.
      use: (id, _, work) => this.#use(id, work),
      rooms: this.#host.rooms,
      spend: this.#host.spend,
      now: () => Date.now(),
      setTimer,
    });
  }

  async fetch(id: string, request: Request): Promise<Response> {
    if (request.method !== "POST") {
      return upgrade((socket) => {
        const caller = this.#cloudflare.callerOf(request, this.#env);
        this.#sockets.accept(socket, (wrapped) => this.#handshakes.accept(id, caller, wrapped));
      });
    }
    const call = Object(await request.json());
    // A deploy reaches the worker and its objects at different moments.
    if (!isRoomCall(call)) fail("restarting", "The server is being deployed. Try again soon.");
    const answer = await this.#use(id, (runner) => runner.call(call));
    return answer instanceof ReadableStream ? new Response(answer) : Response.json(answer ?? null);
  }

  /** After hibernation, the room is loaded first. */
  socketEvent(socket: WebSocket, handle: (handlers: SocketHandlers) => void): Awaitable<void> {
    const handlers = this.#sockets.handlersOf(socket);
    if (handlers) return handle(handlers);
    return this.#use(undefined, (runner) => {
      handle(this.#sockets.rejoin(runner, socket));
      if (!runner.room.exists) runner.room.unload();
    });
  }

  /** The platform calls an alarm that throws again. */
  async alarm(): Promise<void> {
    await this.#use(undefined, (runner) =>
      // With no rows it was loaded without its id, and must not serve a request that makes the room.
      runner.room.exists ? runner.alarm() : runner.room.unload(),
    );
  }

  /** Stores the match as it stands, so that the next instance takes nothing back. */
  shutDown(): void {
    this.#runner?.shutDown();
    this.#loading?.then(
      (runner) => runner.shutDown(),
      () => {},
    );
  }

  /** Of several that wait for one load, an earlier one may delete or stop the room. */
  #use<T>(id: string | undefined, work: (runner: RoomRunner<Env>) => Awaitable<T>): Awaitable<T> {
    return attempt(
      () => this.#load(id),
      (runner) => (runner.room.stopped ? this.#use(id, work) : work(runner)),
    );
  }

  #load(id: string | undefined): Awaitable<RoomRunner<Env>> {
    this.#freeLater();
    if (this.#runner && !this.#runner.room.stopped) return this.#runner;
    this.#loading ??= this.#read(id).finally(() => {
      this.#loading = undefined;
    });
    return this.#loading;
  }

  async #read(givenId: string | undefined): Promise<RoomRunner<Env>> {
    const { deployment } = this.#cloudflare;
    for (const game of deployment.games) await prepare(game);
    const { id, rows, storage } = await loadRoom(this.#state.storage, givenId);
    const tickAt = deadlineTimer(() => runner.tick());
    const host: RoomHost<Env> = {
      env: this.#env,
      storage,
      directories: this.#host.directories,
      now: () => Date.now(),
      pause,
      stopsWithoutNotice: true,
      maxFramesPerTurn: MAX_FRAMES_PER_TURN,
      schedule: (atMs) => {
        tickAt(runner.overloaded ? Math.max(atMs, Date.now() + REST_MS) : atMs);
        if (atMs === Infinity) this.#freeLater();
      },
    };
    const runner: RoomRunner<Env> = new RoomRunner(id, deployment, host, rows);
    this.#runner = runner;
    this.#sockets.rejoinAll(runner);
    return runner;
  }

  /** An object is dropped without notice, and Wasm memory would stay behind in the isolate. */
  #freeLater(): void {
    const { games } = this.#cloudflare.deployment;
    if (games.some(({ store }) => store.dispose)) this.#freeAt(Date.now() + FREE_AFTER_MS);
  }

  #freeIfIdle(): void {
    const runner = this.#runner;
    if (runner?.idle) {
      runner.room.unload();
      this.#sockets.unloaded();
    } else if (runner && (!runner.room.running || runner.room.asleep)) this.#freeLater();
  }
}
