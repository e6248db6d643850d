import { fail, RollroomError } from "../../base/error.ts";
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
import { gamesOf } from "../older-games.ts";
import type { ServerOptions } from "../options.ts";
import { type RoomBackend, RoomRunner } from "../runner.ts";
import { fromEventData, wrapWebSocket } from "../upgrade.ts";
import { type DurableState, upgrade } from "./platform.ts";
import { Writes } from "./writes.ts";

/** The worker tells the object which room it is. */
export const ROOM_HEADER = "Rollroom-Room";
/** And, unless the request is a socket, which of the {@link CALLS} it is. */
export const CALL_HEADER = "Rollroom-Call";
/** On a call that the worker makes again, not knowing whether the first was carried out. */
export const RETRY_HEADER = "Rollroom-Retry";
/**
 * On a socket's request: why the room may not be made if it does not exist, or nothing. On the
 * answer: the room did not exist.
 */
export const NEW_HEADER = "Rollroom-New";
/** An alarm comes with no request, so the id is stored beside the room's rows. */
const ID_KEY = "id";

/** Within the ten idle seconds after which the platform may drop an object. */
const FREE_AFTER_MS = 5000;

/** The clock stands still while code runs, so only a count can end a room's turn. */
const MAX_FRAMES_PER_TURN = 4;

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
  create: (runner: Runner, request: NewRoom, isRetry: boolean) =>
    isRetry && runner.seed === `${request.seed}` ? runner.status() : runner.create(request),
  status: (runner: Runner) => runner.status(),
  replay: (runner: Runner) => runner.replay(),
  sendEvent: (runner: Runner, event: ServerEvent) => runner.sendEvent(event),
  sendHint: (runner: Runner, hint: Hint) => runner.sendHint(hint),
  delete: (runner: Runner, _: unknown, isRetry: boolean) =>
    isRetry && !runner.exists ? undefined : runner.delete(),
};

const NOT_STORED = new RollroomError(
  "server_error",
  "The room could not be stored. The server's log has the cause.",
);

function notStored(): never {
  throw NOT_STORED;
}

/** A room as a Durable Object. Only the worker's routes call it, after their checks. */
export class RoomObject<Env> {
  readonly #state: DurableState;
  readonly #env: Env;
  readonly #game: Game;
  readonly #options: ServerOptions<Env>;
  readonly #sockets = new WeakMap<WebSocket, SocketHandlers>();
  #runner: RoomRunner<Env> | undefined;
  /** Those of `#runner`. */
  #writes!: Writes;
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
      if (request.headers.has("upgrade")) return this.#connect(runner, request);
      const writes = this.#writes;
      const call = CALLS[request.headers.get(CALL_HEADER) as keyof typeof CALLS];
      const answer = await call(runner as Runner, body, request.headers.has(RETRY_HEADER));
      await writes.taken().catch(notStored);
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
    const runner = await this.#load();
    const writes = this.#writes;
    await runner.alarm();
    // The platform calls an alarm that throws again, and the next one may never have been set.
    await writes.taken();
  }

  #connect(runner: RoomRunner<Env>, request: Request): Response {
    const refusal = !runner.exists && request.headers.get(NEW_HEADER);
    if (refusal) fail("rate_limited", refusal);
    const take = (socket: WebSocket): void => {
      const plain = wrapWebSocket(socket);
      const gated = this.#writes.gate(plain, () => refuse(plain, NOT_STORED));
      this.#state.acceptWebSocket(socket);
      this.#sockets.set(socket, runner.connect(gated, request));
    };
    return upgrade(take, runner.exists ? {} : { [NEW_HEADER]: "1" });
  }

  /** An object is dropped without notice, and Wasm memory would stay behind in the isolate. */
  #freeWhenIdle(): void {
    if (!gamesOf(this.#game, this.#options).some(({ store }) => store.dispose)) return;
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
    for (const game of gamesOf(this.#game, this.#options)) await prepare(game);
    const { storage } = this.#state;
    const rows = new Map([
      ...(await storage.list({ end: TAPE_PREFIX })),
      ...(await storage.list({ start: PAST_TAPE })),
    ]);
    const id = givenId ?? `${rows.get(ID_KEY)}`;
    const writes = new Writes((thrown) => runner.fail(thrown, "storage_failed"));
    const backend = this.#backend(id, rows.delete(ID_KEY), writes);
    const runner = new RoomRunner(id, this.#game, this.#options, backend, rows as Rows);
    this.#writes = writes;
    this.#runner = runner;
    return runner;
  }

  /** No write is awaited. One that is refused stops the room, and its clients reconnect. */
  #backend(id: string, idIsStored: boolean, writes: Writes): RoomBackend<Env> {
    const { storage } = this.#state;
    let idRow = idIsStored ? {} : { [ID_KEY]: id };
    let timer: ReturnType<typeof setTimeout> | undefined;
    return {
      env: this.#env,
      now: () => Date.now(),
      maxFramesPerTurn: MAX_FRAMES_PER_TURN,
      schedule: (atMs) => {
        if (timer !== undefined) clearTimeout(timer);
        // Delays are cut to whole milliseconds, and the clock then reads exactly that much later.
        const delayMs = Math.max(1, Math.ceil(atMs - Date.now()));
        timer = atMs === Infinity ? undefined : setTimeout(() => this.#runner?.tick(), delayMs);
        if (atMs === Infinity) this.#freeWhenIdle();
      },
      readRow: (key) => storage.get(key, { noCache: true }),
      write(rows, gated, deleted) {
        const entries = { ...idRow, ...Object.fromEntries(rows) };
        writes.add(storage.put(entries, { allowUnconfirmed: !gated }), gated);
        if (deleted.length) writes.add(storage.delete(deleted, { allowUnconfirmed: true }));
        idRow = {};
      },
      erase() {
        writes.add(storage.deleteAlarm());
        writes.add(storage.deleteAll(), true);
      },
      setAlarm: (atMs) => writes.add(storage.setAlarm(Math.ceil(atMs), { allowUnconfirmed: true })),
      sync() {
        writes.add(storage.sync());
        return writes.taken().catch(notStored);
      },
    };
  }
}
