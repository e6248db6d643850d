// A host in virtual time that is shaped like Cloudflare: each room and each directory lives and dies
// by itself, and the calls between them take time and can fail. The routes, the runners and the
// page's functions are the real ones.
import { setImmediate as yieldToPromises } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { RollroomError } from "../../src/base/error.ts";
import { VirtualTime } from "../../src/base/virtual-time.ts";
import { directoryName } from "../../src/matchmaking/queues.ts";
import { regionOf } from "../../src/matchmaking/region.ts";
import { quickMatch } from "../../src/page/lobby/index.ts";
import { Handshakes } from "../../src/server/admission/handshakes.ts";
import { Limiter } from "../../src/server/admission/limiter.ts";
import { deploymentOf } from "../../src/server/deployment.ts";
import { bearerToken } from "../../src/server/http/platform.ts";
import { roomRoutes } from "../../src/server/http/routes.ts";
import { runQueue } from "../../src/server/runner/queue.ts";
import { RoomRunner } from "../../src/server/runner/runner.ts";
import { prepare } from "../../src/sim/game.ts";
import { checkpointOf, Generator } from "../../src/sim/math/random.ts";
import { VirtualStorage } from "../../src/testing/storage.ts";
import { authorizeByToken, lobbyGame, QUEUES } from "./game.ts";

export const URL = "http://cluster.test";
const START_MS = 1_800_000_000_000;
const SLICE_MS = 10;
/** As on Cloudflare, an object with no timer and no call is dropped after this long. */
const SLEEP_AFTER_MS = 10_000;

const viaJson = (value) => JSON.parse(JSON.stringify(value ?? null));

/** What outlives an object's deaths, and the runner of its present life. */
class VirtualObject {
  runner;
  sockets = new Set();
  pendingCalls = new Set();
  cancelTimer;
  deaths = 0;
  usedAtMs = 0;
  downUntilMs = 0;

  kill(downUntilMs = 0) {
    this.runner?.room?.unload();
    this.runner = undefined;
    this.deaths++;
    this.cancelTimer?.();
    this.cancelTimer = undefined;
    this.storage?.crash();
    this.downUntilMs = downUntilMs;
    for (const socket of this.sockets) socket.close();
    for (const fail of this.pendingCalls) fail();
    this.sockets.clear();
    this.pendingCalls.clear();
  }
}

export class Cluster {
  /** Its own, since a page remembers its searches by their address. */
  #url = `${URL}/?cluster=${crypto.randomUUID()}`;
  time = new VirtualTime();
  rooms = new Map();
  directories = new Map();
  logs = [];
  /** Calls that reached a directory, and rows that one wrote. */
  directoryCalls = 0;
  directoryWrites = 0;
  /** The share of calls between objects that fail, on the way there or on the way back. */
  lossRate = 0;
  /** Sees every frame that a room commits. */
  onCommit;
  /** Sees every call between objects as it leaves, and may give it a longer way, in ms. */
  onCall;

  constructor({ seed = 1, game = lobbyGame(), options = {} }) {
    this.random = new Generator().restore(checkpointOf(`${seed}`));
    this.game = game;
    const log = (entry) => this.logs.push(entry);
    this.options = { queues: QUEUES, authorize: authorizeByToken, log, ...options };
    this.limiter = new Limiter(this.options);
    this.handshakes = new Handshakes(this.deployment, {
      use: (id, _, work) => work(this.room(id).runner),
      spend: this.limiter.spend,
      now: () => this.nowMs,
      setTimer: (delayMs, run) => this.time.after(delayMs, run),
    });
    this.app = roomRoutes(this.deployment, this.#platform());
  }

  /** An object that wakes gets the game and the options of that moment, as after a deploy. */
  get deployment() {
    return deploymentOf(this.game, this.options);
  }

  get nowMs() {
    return this.time.nowMs;
  }

  async run(forMs) {
    for (const untilMs = this.nowMs + forMs; this.nowMs < untilMs; ) {
      await yieldToPromises();
      this.time.runUntil(Math.min(untilMs, this.nowMs + SLICE_MS));
      for (const it of this.directories.values()) {
        const isIdle = it.runner && !it.cancelTimer && !it.pendingCalls.size;
        if (isIdle && this.nowMs - it.usedAtMs > SLEEP_AFTER_MS) it.kill();
      }
    }
    await yieldToPromises();
  }

  /** Runs until the promise has settled, and gives its value or its error. */
  async settle(promise, withinMs = 60_000) {
    const outcome = track(promise);
    for (const untilMs = this.nowMs + withinMs; !outcome.done; await this.run(SLICE_MS)) {
      if (this.nowMs > untilMs) throw new Error(`Nothing came of it in ${withinMs} ms.`);
    }
    return outcome.error ?? outcome.value;
  }

  /** The options by which a page at `address` reaches this host. `reaches` may cut it off. */
  page({ address = "192.0.2.1", reaches = () => true } = {}) {
    const cluster = this;
    const sockets = [];
    const WebSocket = class {
      readyState = 0;
      constructor(url) {
        sockets.push(this);
        cluster.#connect(this, url, address, () => reaches(url));
      }
    };
    return { url: this.#url, WebSocket: Object.assign(WebSocket, { sockets }) };
  }

  /** Starts a quick match. `done`, `value` and `error` tell how it stands, and `waits` how it went. */
  queue(queue, { page = this.page(), game = this.game, ...options } = {}) {
    const waits = [];
    const onWaiting = (waiting) => waits.push(waiting);
    const promise = quickMatch(game, { ...page, queue, onWaiting, ...options });
    return Object.assign(track(promise), { promise, waits, page });
  }

  seat(queue, options) {
    return this.settle(this.queue(queue, options).promise);
  }

  /** The ids of the rooms that are stored. */
  get storedRooms() {
    return [...this.rooms].filter(([, { storage }]) => storage.readAll().size).map(([id]) => id);
  }

  /** A call that takes no time, and cannot fail on its way. */
  ask(id, name, argument = null) {
    return this.room(id).runner.call({ name, argument });
  }

  killDirectories(downMs = 0) {
    for (const directory of this.directories.values()) directory.kill(this.nowMs + downMs);
  }

  killRoom(id, downMs = 0) {
    this.rooms.get(id).kill(this.nowMs + downMs);
  }

  #delayMs() {
    return this.random.int(2, 25);
  }

  /** What an object of one life does to the world stops when that life has ended. */
  #life(object, isAlive) {
    return {
      env: undefined,
      now: () => START_MS + this.nowMs,
      schedule: (atMs) => {
        if (!isAlive()) return;
        object.cancelTimer?.();
        const tick = () => {
          object.cancelTimer = undefined;
          object.runner.tick();
        };
        const delayMs = Math.max(1, Math.ceil(atMs - START_MS - this.nowMs));
        object.cancelTimer = atMs === Infinity ? undefined : this.time.after(delayMs, tick);
      },
    };
  }

  #wake(objects, name, make) {
    const object = objects.get(name) ?? new VirtualObject();
    objects.set(name, object);
    if (this.nowMs < object.downUntilMs) throw new RollroomError("restarting", "It is down.");
    object.usedAtMs = this.nowMs;
    if (!object.runner || object.runner.room?.stopped) {
      const runner = make(object, () => object.runner === runner);
      object.runner = runner;
    }
    return object;
  }

  room(id) {
    return this.#wake(this.rooms, id, (object, isAlive) => {
      object.storage ??= new VirtualStorage(this.time);
      const { storage } = object;
      storage.sync();
      const host = {
        ...this.#life(object, isAlive),
        storage,
        committed: (_, simulation) => this.onCommit?.(id, simulation),
        directories: this.#directories(isAlive),
      };
      return new RoomRunner(id, this.deployment, host, storage.readRoom());
    });
  }

  #directory(directory) {
    this.directoryCalls++;
    return this.#wake(this.directories, directoryName(directory), (object, isAlive) => {
      object.rows ??= new Map();
      const host = {
        ...this.#life(object, isAlive),
        rooms: this.#rooms(isAlive),
        limiter: new Limiter(this.options),
        randomId: () => `room ${this.random.int(0, 2 ** 31)}`,
        store: (id, row) => {
          if (!isAlive()) return;
          this.directoryWrites++;
          if (row) object.rows.set(id, row);
          else object.rows.delete(id);
        },
      };
      return runQueue(this.deployment, directory.queue, host, object.rows);
    });
  }

  #rooms(callerIsAlive?) {
    return {
      call: (id, call) => this.#call(() => this.room(id), call, callerIsAlive),
      connect: (id, { caller, accept }) =>
        this.#accept(accept, this.room(id), (socket) => this.handshakes.accept(id, caller, socket)),
    };
  }

  #directories(callerIsAlive?) {
    return {
      call: (id, call) => this.#call(() => this.#directory(id), call, callerIsAlive),
      connect: (id, { caller: { request, address }, accept }) => {
        const [object, from] = [this.#directory(id), { region: regionOf(request), address }];
        return this.#accept(accept, object, (socket) =>
          object.runner.connect(socket, from, request),
        );
      },
    };
  }

  #call(find, call, callerIsAlive = () => true) {
    const lost = new RollroomError("restarting", "The call was lost.");
    const isLost = () => this.random.next() < this.lossRate / 2;
    return new Promise((resolve, reject) => {
      const reply = (settle, outcome) =>
        this.time.after(this.#delayMs(), () => {
          if (callerIsAlive()) isLost() ? reject(lost) : settle(outcome);
        });
      if (!callerIsAlive()) return;
      this.time.after(this.#delayMs() + (this.onCall?.(call) ?? 0), async () => {
        const fail = () => reply(reject, lost);
        let object;
        try {
          if (isLost()) throw lost;
          object = find();
          object.pendingCalls.add(fail);
          const answer = await object.runner.call(viaJson(call));
          if (object.pendingCalls.delete(fail)) reply(resolve, viaJson(answer));
        } catch (thrown) {
          object?.pendingCalls.delete(fail);
          reply(reject, thrown);
        }
      });
    });
  }

  #accept(accept, object, connect) {
    return accept((socket) => {
      const { deaths } = object;
      object.sockets.add(socket);
      const handlers = connect(socket);
      return {
        received: (data) => object.deaths === deaths && handlers.received(data),
        closed: () => object.sockets.delete(socket) && handlers.closed(),
      };
    });
  }

  #platform() {
    const { spend } = this.limiter;
    return {
      uploadBytes: 1 << 24,
      host: () => ({ rooms: this.#rooms(), directories: this.#directories(), spend }),
      caller: ({ req, env }) => ({
        request: req.raw,
        token: bearerToken(req.raw),
        address: env.address,
      }),
      upgrade: (c, take) => c.env.upgrade(take),
    };
  }

  #connect(client, url, address, isUp) {
    const delayMs = this.#delayMs();
    const travel = (deliver) => this.time.after(delayMs, () => isUp() && deliver());
    let server;
    const end = () => {
      if (client.readyState === 3) return;
      client.readyState = 3;
      client.onclose?.();
    };
    client.send = (bytes) => travel(() => server?.received(bytes));
    client.close = () => {
      client.readyState = 3;
      travel(() => server?.closed());
    };
    /** Both ends see the socket close. */
    client.cut = () => {
      travel(() => server?.closed());
      end();
    };
    const upgrade = (take) => {
      if (client.readyState === 3) return new Response();
      travel(() => {
        if (client.readyState) return;
        client.readyState = 1;
        client.onopen();
      });
      server = take({
        send: (bytes) => travel(() => client.readyState === 1 && client.onmessage({ data: bytes })),
        close: () => travel(end),
        unsentBytes: () => 0,
      });
      return new Response();
    };
    const request = new Request(url.replace("ws", "http"), { headers: { upgrade: "websocket" } });
    travel(() => this.app.fetch(request, { address, upgrade }));
  }
}

export function track(promise) {
  const outcome = { done: false, value: undefined, error: undefined };
  promise.then(
    (value) => Object.assign(outcome, { done: true, value }),
    (error) => Object.assign(outcome, { done: true, error }),
  );
  return outcome;
}

/** A cluster whose clock, timers and `fetch` are the process's until the test ends. */
export async function startCluster(settings = {}) {
  const cluster = new Cluster(settings);
  await prepare(cluster.game);
  const replace = (owner, fakes) => {
    const real = Object.fromEntries(Object.keys(fakes).map((name) => [name, owner[name]]));
    Object.assign(owner, fakes);
    onTestFinished(() => void Object.assign(owner, real));
  };
  replace(performance, { now: () => cluster.nowMs });
  replace(Math, { random: cluster.random.next });
  replace(globalThis, {
    setTimeout: (run, ms = 0, ...args) => cluster.time.after(ms, () => run(...args)),
    clearTimeout: (cancel) => cancel?.(),
    fetch: async (url, init) => cluster.app.fetch(new Request(url, init), { address: "192.0.2.1" }),
  });
  return cluster;
}
