import { RollroomError } from "../../base/error.ts";
import { CLOSE_NORMAL } from "../../protocol/closing.ts";
import type { Hint } from "../../protocol/hint.ts";
import type { NewRoom } from "../../room/lifecycle.ts";
import type { ServerEvent } from "../../room/match/events.ts";
import { PAST_TAPE, type Rows, TAPE_PREFIX } from "../../room/port.ts";
import { prepare } from "../../sim/game.ts";
import type { Game } from "../../sim/game-types.ts";
import { refuse } from "../../stream/peer.ts";
import type { SocketHandlers } from "../../stream/transport.ts";
import { errorResponse } from "../http-errors.ts";
import type { ServerOptions } from "../options.ts";
import { type RoomBackend, RoomRunner } from "../runner.ts";
import { fromEventData, wrapWebSocket } from "../upgrade.ts";
import { type DurableState, upgrade } from "./platform.ts";

/** The worker tells the object which room it is. */
export const ROOM_HEADER = "Rollroom-Room";
/** And, unless the request is a socket, which of the {@link CALLS} it is. */
export const CALL_HEADER = "Rollroom-Call";
/** An alarm comes with no request, so the id is stored beside the room's rows. */
const ID_KEY = "id";

/** Within the ten idle seconds after which the platform may drop an object. */
const FREE_AFTER_MS = 5000;

type Runner = RoomRunner<unknown>;

/**
 * What the worker may ask of a room. The argument and the answer travel as JSON, through `fetch`.
 *
 * Workers RPC would need the class to extend one from `cloudflare:workers`, which Node cannot import
 * and esbuild refuses unless the user marks it external. RPC is also missing before compatibility
 * date 2024-04-03, and at 2025-01-01 still drops a thrown error's `code`. And during a deploy a new
 * worker can meet an object that answers only `fetch`.
 */
export const CALLS = {
  create: (runner: Runner, request: NewRoom) => runner.create(request),
  status: (runner: Runner) => runner.status(),
  replay: (runner: Runner) => runner.replay(),
  sendEvent: (runner: Runner, event: ServerEvent) => runner.sendEvent(event),
  sendHint: (runner: Runner, hint: Hint) => runner.sendHint(hint),
  delete: (runner: Runner) => runner.delete(),
};

/** A room as a Durable Object. Only the worker's routes call it, after their checks. */
export class RoomObject<Env> {
  readonly #state: DurableState;
  readonly #env: Env;
  readonly #game: Game;
  readonly #options: ServerOptions<Env>;
  readonly #sockets = new WeakMap<WebSocket, SocketHandlers>();
  #runner: RoomRunner<Env> | undefined;
  #loading: Promise<RoomRunner<Env>> | undefined;
  #freeTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(state: DurableState, env: Env, game: Game, options: ServerOptions<Env>) {
    this.#state = state;
    this.#env = env;
    this.#game = game;
    this.#options = options;
    // A room with sockets has a timer and does not hibernate, so these outlived their room.
    for (const socket of state.getWebSockets()) {
      refuse(wrapWebSocket(socket), new RollroomError("restarting", "The room was restarted."));
    }
  }

  async fetch(request: Request): Promise<Response> {
    try {
      const body = request.method === "POST" ? await request.json() : undefined;
      const runner = await this.#load(decodeURIComponent(request.headers.get(ROOM_HEADER) ?? ""));
      if (request.headers.has("upgrade")) {
        return upgrade((socket) => {
          this.#state.acceptWebSocket(socket);
          this.#sockets.set(socket, runner.connect(wrapWebSocket(socket), request));
        });
      }
      const call = CALLS[request.headers.get(CALL_HEADER) as keyof typeof CALLS];
      const answer = await call(runner as Runner, body);
      return answer instanceof ReadableStream
        ? new Response(answer)
        : Response.json(answer ?? null);
    } catch (thrown) {
      if (thrown instanceof RollroomError) return errorResponse(thrown);
      throw thrown;
    }
  }

  webSocketMessage(socket: WebSocket, data: string | ArrayBuffer): void {
    this.#sockets.get(socket)?.received(fromEventData(data));
  }

  webSocketClose(socket: WebSocket): void {
    this.#sockets.get(socket)?.closed();
    wrapWebSocket(socket).close(CLOSE_NORMAL, "");
  }

  webSocketError(socket: WebSocket): void {
    this.webSocketClose(socket);
  }

  async alarm(): Promise<void> {
    await (await this.#load()).alarm();
  }

  /** An object is dropped without notice, and Wasm memory would stay behind in the isolate. */
  #freeWhenIdle(): void {
    if (!this.#game.store.dispose) return;
    if (this.#freeTimer !== undefined) clearTimeout(this.#freeTimer);
    this.#freeTimer = setTimeout(() => {
      if (this.#runner?.idle) this.#runner.unload();
      else if (!this.#runner?.running) this.#freeWhenIdle();
    }, FREE_AFTER_MS);
  }

  async #load(id?: string): Promise<RoomRunner<Env>> {
    this.#freeWhenIdle();
    if (this.#runner && !this.#runner.stopped) return this.#runner;
    this.#loading ??= this.#read(id).finally(() => {
      this.#loading = undefined;
    });
    return this.#loading;
  }

  async #read(givenId: string | undefined): Promise<RoomRunner<Env>> {
    await prepare(this.#game);
    const { storage } = this.#state;
    const rows = new Map([
      ...(await storage.list({ end: TAPE_PREFIX })),
      ...(await storage.list({ start: PAST_TAPE })),
    ]);
    const id = givenId ?? `${rows.get(ID_KEY)}`;
    const backend = this.#backend(id, rows.delete(ID_KEY));
    this.#runner = new RoomRunner(id, this.#game, this.#options, backend, rows as Rows);
    return this.#runner;
  }

  /** No write is awaited: one that fails resets the object, and its clients reconnect. */
  #backend(id: string, idIsStored: boolean): RoomBackend<Env> {
    const { storage } = this.#state;
    let idRow = idIsStored ? {} : { [ID_KEY]: id };
    let timer: ReturnType<typeof setTimeout> | undefined;
    return {
      env: this.#env,
      now: () => Date.now(),
      schedule: (atMs) => {
        if (timer !== undefined) clearTimeout(timer);
        // Delays are cut to whole milliseconds, and the clock then reads exactly that much later.
        const delayMs = Math.max(1, Math.ceil(atMs - Date.now()));
        timer = atMs === Infinity ? undefined : setTimeout(() => this.#runner?.tick(), delayMs);
        if (atMs === Infinity) this.#freeWhenIdle();
      },
      readRow: (key) => storage.get(key, { noCache: true }),
      write(rows, gated, deleted) {
        // The output gate is what holds sends back for a gated write.
        void storage.put({ ...idRow, ...Object.fromEntries(rows) }, { allowUnconfirmed: !gated });
        if (deleted.length) void storage.delete(deleted, { allowUnconfirmed: true });
        idRow = {};
      },
      erase() {
        void storage.deleteAlarm();
        void storage.deleteAll();
      },
      setAlarm: (atMs) => void storage.setAlarm(Math.ceil(atMs), { allowUnconfirmed: true }),
      sync: () => storage.sync(),
    };
  }
}
