import type { Bytes } from "../base/bytes.ts";
import { RollroomError } from "../base/error.ts";
import type { Client } from "../client-sdk/client.ts";
import { startClient } from "../client-sdk/driver.ts";
import { LocalClientMode, type LocalSource } from "../modes/local/client.ts";
import { LocalRoomMode } from "../modes/local/room.ts";
import { RealTime } from "../page/real-time.ts";
import { randomKey } from "../page/tab.ts";
import type { RoomCall } from "../room/calls.ts";
import type { NewRoom } from "../room/lifecycle.ts";
import type { EventReceipt, ServerEvent } from "../room/match/events.ts";
import { Handshakes } from "../server/admission/handshakes.ts";
import { deploymentOf } from "../server/deployment.ts";
import { type Answer, type RoomHost, RoomRunner } from "../server/runner/runner.ts";
import { MemoryStorage } from "../server/runner/storage.ts";
import type { Game } from "../sim/game-types.ts";
import type { ClientSocket, SocketEvents } from "../stream/transport.ts";
import { encodeSavedMatch, type SavedMatch } from "./saved-match.ts";

const ROOM_ID = "local";
/** After a longer gap, as when a tab was frozen, the match goes on from where it stood. */
const MAX_GAP_MS = 250;
/** Long enough for messages to arrive, and too short for a frame. */
const INSTANT_MS = 1e-6;
/** Some hours of an action game. */
const MAX_REPLAY_BYTES = 16 << 20;

const closed = (): RollroomError => new RollroomError("closed", "The local room has closed.");

/** Runs a room and its clients in one page, on one clock that can be stopped. */
export class LocalHost implements LocalSource {
  readonly time = new RealTime((ms) => ms <= MAX_GAP_MS && !globalThis.document?.hidden);
  /** Set when the room opens, which is before any client hears from it. */
  mode!: LocalRoomMode;
  readonly #game: Game;
  readonly #storage: MemoryStorage;
  readonly #startMs: number;
  readonly #runner: RoomRunner<undefined>;
  readonly #handshakes: Handshakes<undefined>;
  readonly #clients: Client[] = [];
  /** Seats of the saved match, or of a player who disconnected, that no one has taken again. */
  readonly #savedKeys: string[];
  #present = 0;
  #cancelTick: (() => void) | undefined;

  /** @throws `bad_payload` or `game_error` */
  constructor(game: Game, from: SavedMatch | NewRoom) {
    const saved = "rows" in from ? from : undefined;
    this.#game = game;
    this.#storage = new MemoryStorage(saved?.rows);
    this.#startMs = saved?.wallMs ?? Date.now();
    this.#savedKeys = [...(saved?.keys ?? [])];
    const options = {
      autoCreate: false,
      maxReplayBytes: MAX_REPLAY_BYTES,
      // The page hears of an error from its client, but only the log has the stack.
      log: (entry: { level: string }) => entry.level === "error" && console.error(entry),
    };
    const deployment = deploymentOf<undefined>(game, options);
    this.#runner = new RoomRunner(ROOM_ID, deployment, this.#host(), this.#storage.readRoom());
    this.#handshakes = new Handshakes(deployment, {
      use: (_id, _demand, work) => work(this.#runner),
      spend: () => true,
      now: () => this.wallMs,
      setTimer: (delayMs, run) => this.time.after(delayMs, run),
    });
    if (!saved) this.#call({ name: "create", argument: from as NewRoom });
  }

  get wallMs(): number {
    return this.#startMs + this.time.nowMs;
  }

  sendEvent(event: ServerEvent): EventReceipt {
    if (this.#runner.room.stopped) throw closed();
    return this.#call({ name: "event", argument: event });
  }

  /** Takes the next saved seat, or a new one. A join needs a frame, which is made even in a pause. */
  join(data: object | undefined): Client {
    const { time } = this;
    if (this.#runner.room.stopped) throw closed();
    const client = startClient(
      this.#game,
      (parts) => new LocalClientMode(parts, this),
      { data, roomId: ROOM_ID, maxPredictionFrames: 0 },
      this.#savedKeys.shift() ?? randomKey(),
      {
        now: () => time.nowMs,
        random: Math.random,
        setTimer: (run, delayMs) => time.after(delayMs, run),
        connect: (events) => this.#connect(events),
      },
    );
    this.#present++;
    while (client.status === "reconnecting") time.catchUp(1);
    if (client.error) {
      client.leave();
      throw client.error;
    }
    this.#clients.push(client);
    return client;
  }

  disconnect(client: Client): void {
    if (client.status !== "closed") this.#savedKeys.push(client.resumeKey);
    client.disconnect();
  }

  left(): void {
    // Later, since a listener may leave in the middle of a frame.
    if (!--this.#present) queueMicrotask(() => this.#present || this.#close());
  }

  async replay(): Promise<Bytes> {
    const file = new Response(this.#call({ name: "replay", argument: null }));
    return new Uint8Array(await file.arrayBuffer());
  }

  save(): Bytes {
    // In a pause, a goodbye would still be on its way to the room.
    this.time.catchUp(INSTANT_MS);
    this.#call({ name: "save", argument: null });
    const seated = this.#clients.filter(({ status }) => status !== "closed");
    const keys = [...seated.map(({ resumeKey }) => resumeKey), ...this.#savedKeys];
    return encodeSavedMatch({ rows: this.#storage.rows, wallMs: this.wallMs, keys });
  }

  /** Nothing here is async, so no answer is a promise. */
  #call<Call extends RoomCall>(call: Call): Answer<Call> {
    return this.#runner.call(call) as Answer<Call>;
  }

  /** The last leaves are committed, and then nothing is left running. */
  #close(): void {
    this.time.paused = true;
    this.time.catchUp(2000 / this.#game.tickRate);
    this.#runner.shutDown();
  }

  /** Each message is an event of its own, since neither end may be called from inside a call of its. */
  #connect(events: SocketEvents): ClientSocket {
    const soon = (deliver: () => void): void => void this.time.after(0, deliver);
    const request = new Request("http://localhost/");
    const caller = { request, env: undefined, token: undefined, address: undefined };
    const handlers = this.#handshakes.accept(ROOM_ID, caller, {
      send: (bytes) => soon(() => events.received(bytes)),
      close: () => soon(() => events.lost(closed())),
      unsentBytes: () => 0,
    });
    soon(() => events.opened(undefined));
    return {
      send: (bytes) => soon(() => handlers.received(bytes)),
      close: () => soon(handlers.closed),
    };
  }

  /** It never calls the alarm, which expires rooms and calls a backend: a local room needs neither. */
  #host(): RoomHost<undefined> {
    return {
      env: undefined,
      storage: this.#storage,
      now: () => this.wallMs,
      randomSeed: randomKey,
      createMode: (match) => (this.mode = new LocalRoomMode(match)),
      schedule: (atMs) => {
        this.#cancelTick?.();
        if (atMs === Infinity) return;
        // Wall times are too large for exact sums, and a tick that comes early makes no frame.
        this.#cancelTick = this.time.at(atMs - this.#startMs + 0.01, () => this.#runner.tick());
      },
    };
  }
}
