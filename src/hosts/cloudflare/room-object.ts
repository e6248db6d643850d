import { fail, RollroomError } from "../../base/error.ts";
import type { Steps } from "../../base/steps.ts";
import { CLOSE_NORMAL } from "../../protocol/closing.ts";
import type { NewRoom } from "../../room/lifecycle.ts";
import { PAST_TAPE, type Rows, TAPE_PREFIX } from "../../room/port.ts";
import { preparePayload } from "../../room/prepared-payload.ts";
import { errorResponse } from "../../server/http/errors.ts";
import { fromEventData, wrapWebSocket } from "../../server/http/web-socket.ts";
import { gamesOf } from "../../server/older-games.ts";
import type { ServerOptions } from "../../server/options.ts";
import { Writes } from "../../server/runner/output-gate.ts";
import { type RoomBackend, RoomRunner } from "../../server/runner/runner.ts";
import { prepare } from "../../sim/game.ts";
import type { Game } from "../../sim/game-types.ts";
import { refuse } from "../../stream/peer.ts";
import type { SocketHandlers } from "../../stream/transport.ts";
import { SMALL_BODY_BYTES } from "../body/uploads.ts";
import { CALL_HEADER, CALLS, isLobbyName, NEW_HEADER, RETRY_HEADER, ROOM_HEADER } from "./calls.ts";
import { notifyQueue } from "./lobby.ts";
import { type Deployment, LobbyObject } from "./lobby-object.ts";
import { type DurableState, upgrade } from "./platform.ts";
import { deadlineTimer } from "./timer.ts";
import { REST_MS, runInTurns } from "./turns.ts";

/** An alarm comes with no request, so the id is stored beside the room's rows. */
const ID_KEY = "id";

/** Within the ten idle seconds after which the platform may drop an object. */
const FREE_AFTER_MS = 5000;

/** The clock stands still while code runs, so only a count can end a room's turn. */
const MAX_FRAMES_PER_TURN = 4;

const NOT_STORED = new RollroomError(
  "server_error",
  "The room could not be stored. The server's log has the cause.",
);

/**
 * Cloudflare's Vite plugin answers a save with a new instance on the same state, and leaves the old
 * one running. Under this key the state holds what stops the old one, whose module may be another.
 */
const HAND_OVER = Symbol.for("rollroom.handOver");

function notStored(): never {
  throw NOT_STORED;
}

function* readNewRoom(game: Game, text: string): Steps<NewRoom> {
  yield;
  const room: NewRoom = JSON.parse(text);
  yield;
  const payload = yield* preparePayload(game, room.payload);
  yield;
  return { ...room, payload };
}

/** A room as a Durable Object. Only the worker's routes call it, after their checks. */
export class RoomObject<Env> {
  readonly #state: DurableState;
  readonly #env: Env;
  readonly #deployment: Deployment<Env>;
  readonly #game: Game;
  readonly #options: ServerOptions<Env>;
  readonly #sockets = new WeakMap<WebSocket, SocketHandlers>();
  /** Set if the object is not a room's after all, but the lobby's. */
  #lobby: LobbyObject<Env> | undefined;
  #runner: RoomRunner<Env> | undefined;
  /** Those of `#runner`. */
  #writes!: Writes;
  #loading: Promise<RoomRunner<Env>> | undefined;
  #freeTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(state: DurableState, env: Env, deployment: Deployment<Env>) {
    this.#state = state;
    this.#env = env;
    this.#deployment = deployment;
    this.#game = deployment.game;
    this.#options = deployment.options;
    const shared: DurableState & { [HAND_OVER]?: () => void } = state;
    shared[HAND_OVER]?.();
    shared[HAND_OVER] = () => this.#shutDown();
    // A room with sockets has a timer and does not hibernate, so these outlived their room.
    for (const socket of state.getWebSockets()) {
      refuse(wrapWebSocket(socket), new RollroomError("restarting", "The room was restarted."));
    }
  }

  async fetch(request: Request): Promise<Response> {
    const name = decodeURIComponent(request.headers.get(ROOM_HEADER) ?? "");
    if (isLobbyName(name)) {
      this.#lobby ??= new LobbyObject(this.#state, this.#env, this.#deployment);
      return this.#lobby.fetch(name, request);
    }
    try {
      const body = request.method === "POST" ? await this.#bodyOf(request, name) : undefined;
      const runner = await this.#load(name);
      if (request.headers.has("upgrade")) return this.#connect(runner, request);
      const writes = this.#writes;
      const call = CALLS[request.headers.get(CALL_HEADER) as keyof typeof CALLS];
      const answer = await call(
        runner as RoomRunner<unknown>,
        body as never,
        request.headers.has(RETRY_HEADER),
      );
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

  /** A new room's large payload is made ready in turns, since other rooms may share the isolate. */
  async #bodyOf(request: Request, id: string): Promise<unknown> {
    const text = await request.text();
    const isSlow = text.length > SMALL_BODY_BYTES && request.headers.get(CALL_HEADER) === "create";
    if (!isSlow || (await this.#load(id)).exists) return JSON.parse(text);
    return runInTurns(readNewRoom(this.#game, text));
  }

  /** Stores the match as it stands, so that the next instance takes nothing back. */
  #shutDown(): void {
    this.#lobby?.shutDown();
    this.#runner?.shutDown();
    this.#loading?.then(
      (runner) => runner.shutDown(),
      () => {},
    );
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
    const tickAt = deadlineTimer(() => this.#runner?.tick());
    return {
      env: this.#env,
      now: () => Date.now(),
      maxFramesPerTurn: MAX_FRAMES_PER_TURN,
      schedule: (atMs) => {
        tickAt(this.#runner?.overloaded ? Math.max(atMs, Date.now() + REST_MS) : atMs);
        if (atMs === Infinity) this.#freeWhenIdle();
      },
      notifyQueue: (placement) => notifyQueue(this.#deployment, this.#env, id, placement),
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
