import { setTimeout as pause } from "node:timers/promises";
import type { Hono } from "hono";
import { fail } from "../../base/error.ts";
import {
  aBoolean,
  aFunction,
  anInteger,
  check,
  checkFields,
  either,
  optional,
  type Rule,
} from "../../base/validate.ts";
import type { RoomStatus } from "../../room/match/status.ts";
import type { TypedAuthorize } from "../../server/admission/typed-authorize.ts";
import { type RoomApi, roomApi } from "../../server/api.ts";
import { deploymentOf } from "../../server/deployment.ts";
import { type FoundRooms, findRooms, type RoomQuery } from "../../server/find-rooms.ts";
import { roomRoutes } from "../../server/http/routes.ts";
import { countingRepeats } from "../../server/log/repeats.ts";
import { checkServerOptions, type ServerOptions } from "../../server/options.ts";
import { anyGame, prepare } from "../../sim/game.ts";
import type { Game, GameTypes } from "../../sim/game-types.ts";
import { holdForwarders } from "../../sim/math/forwarders.ts";
import type { RoomCaps } from "./capacity.ts";
import { requirePrivate } from "./folders.ts";
import { type Cluster, ProcessHost, type ServedHost, type StartCluster } from "./host.ts";
import { addMetricsRoute, Metrics } from "./metrics.ts";
import { processPlatform } from "./platform.ts";
import { roomReadings } from "./room-readings.ts";
import type { Listen } from "./runtime.ts";
import {
  type App,
  LISTEN_OPTIONS,
  type ListenOptions,
  type Server,
  startServer,
} from "./server.ts";
import { openSqliteStore } from "./sqlite/open.ts";
import type { StorageOptions } from "./sqlite/options.ts";
import { MemoryStore } from "./store.ts";

// For good, since a server may import another game, with its packages, at any time.
holdForwarders();

export interface ServeOptions<T extends GameTypes = GameTypes>
  extends ServerOptions<undefined, T>,
    Omit<ListenOptions, "mount">,
    RoomCaps,
    Pick<StorageOptions, "salvage"> {
  /** Where rooms are stored, by one process at a time. With `false` they end with it. Default: "data". */
  dataDir?: string | false | undefined;
  /** Shares the rooms with other processes, and stores them in their database in place of `dataDir`. */
  cluster?: Cluster | undefined;
  /** Returns an app of your own with `routes` mounted in it, to be served instead. Its routes may use `server`. */
  mount?(routes: Hono, server: Omit<RoomServer<T>, keyof Server>): App;
}

/** `ServeOptions`, with what `authorize` returns checked against the game. */
export type TypedServeOptions<T extends GameTypes, Answer> = Omit<ServeOptions<T>, "authorize"> &
  TypedAuthorize<undefined, T["data"], Answer>;

export interface RoomServer<T extends GameTypes = GameTypes> extends Server, RoomApi<T> {
  /** The status of each room that is running in this process. */
  rooms(): RoomStatus[];
  /**
   * A page of all rooms, stored ones too, or of those in which a user holds a seat. It has each
   * player's `userId`, so it is for admins alone.
   *
   * @throws `bad_request`
   */
  findRooms(query?: RoomQuery): Promise<FoundRooms>;
  /**
   * Makes no more rooms, and resolves when no match is running or after `timeoutMs` (default: ten
   * minutes), with the number that still are. The server runs on until `close`.
   */
  drain(options?: { timeoutMs?: number }): Promise<{ running: number }>;
  /**
   * Copies every room into `folder`, which can then serve as a `dataDir`. The matches run on.
   *
   * @throws `bad_option` for rooms in memory, or `server_error` if the copy fails.
   */
  backup(folder: string): Promise<void>;
}

const GIB = 2 ** 30;
/** Over an hour of an action game with eight players. */
const MEMORY_REPLAY_BYTES = 4 << 20;
/** For the bodies that are being read from one address. */
const UPLOAD_BYTES = 64 << 20;
const DRAIN_MS = 600_000;
const DRAIN_POLL_MS = 100;

const aFolder: Rule = [
  "a folder's path",
  (value) => typeof value === "string" && value.trim() !== "",
];

async function drain(
  host: ServedHost,
  options: { timeoutMs?: number },
): Promise<{ running: number }> {
  checkFields("bad_option", "options", options, { timeoutMs: optional(anInteger(0)) });
  const rooms = host.own;
  const deadlineMs = performance.now() + (options.timeoutMs ?? DRAIN_MS);
  // A match is not over until the server's own code has heard of its end.
  const isBusy = (): boolean =>
    rooms.loaded.all.some((it) => (it.room.running && !it.room.asleep) || it.delivering);
  host.drain();
  while (isBusy() && performance.now() < deadlineMs) await pause(DRAIN_POLL_MS);
  return { running: rooms.loaded.statuses.length };
}

/** `heapBytes` is the limit of a runtime that has one. */
export async function serveOn<T extends GameTypes>(
  listen: Listen,
  typedGame: Game<T>,
  given: ServeOptions,
  heapBytes = Infinity,
): Promise<RoomServer<T>> {
  const game = anyGame(typedGame);
  checkServerOptions(game, given, {
    ...LISTEN_OPTIONS,
    dataDir: optional(either(aFolder, ["false", (value) => value === false])),
    cluster: optional(["what postgres() from rollroom/postgres gives", aFunction[1]]),
    salvage: optional(aBoolean),
    maxRooms: optional(anInteger(1)),
    maxRoomsPerAddress: optional(anInteger(1)),
    maxStoredRooms: optional(anInteger(1)),
    maxMemoryBytes: optional(anInteger(1)),
    maxStoredBytes: optional(anInteger(1)),
  });
  const { cluster, dataDir = !cluster && "data", publicDir, maxRooms = 1000 } = given;
  if (cluster && (dataDir || given.salvage)) {
    fail(
      "bad_option",
      "A cluster stores its rooms in Postgres. Leave out dataDir and salvage, and bring a folder's rooms along with: npx rollroom move",
    );
  }
  if (dataDir) requirePrivate("options.dataDir", dataDir, publicDir);
  const isStored = !!(cluster || dataDir);
  const caps = {
    maxRooms,
    maxRoomsPerAddress: given.maxRoomsPerAddress ?? Math.max(16, Math.ceil(maxRooms / 4)),
    maxStoredRooms: given.maxStoredRooms ?? (isStored ? 100_000 : 10_000),
    maxMemoryBytes: given.maxMemoryBytes ?? Math.min(2 * GIB, Math.floor(heapBytes / 2)),
    maxStoredBytes: given.maxStoredBytes ?? (isStored ? 16 : 2) * GIB,
  };
  const options = {
    ...given,
    maxReplayBytes: given.maxReplayBytes ?? (isStored ? undefined : MEMORY_REPLAY_BYTES),
    log: countingRepeats(given),
    mount: (routes: Hono): App => given.mount?.(routes, calls) ?? routes,
  };
  const deployment = deploymentOf(game, options);
  for (const each of deployment.games) await prepare(each);
  deployment.queues.checkPayloads(game);
  const metrics = new Metrics("rooms");
  const framesTook = (count: number, ms: number): void => metrics.framesTook(count, ms);
  const parts = { caps, framesTook };
  const host: ServedHost = cluster
    ? await (cluster as unknown as StartCluster)(deployment, parts)
    : new ProcessHost(
        deployment,
        parts,
        dataDir ? await openSqliteStore(dataDir, options) : new MemoryStore(),
      );
  const { own, store } = host;
  metrics.read = () => roomReadings(own.loaded, store);
  const platform = processPlatform(options, metrics);
  const routes = roomRoutes(deployment, {
    ...platform,
    host: () => host,
    uploadBytes: UPLOAD_BYTES,
    trouble: () => host.trouble(),
  });
  addMetricsRoute(routes, options, platform, metrics);
  host.addRoutes?.(routes);
  const calls: Omit<RoomServer, keyof Server> = {
    ...roomApi(deployment, host.rooms),
    rooms: () => own.loaded.statuses,
    findRooms: (query) => findRooms(host.index, query),
    drain: (limits = {}) => drain(host, limits),
    async backup(folder) {
      check("bad_option", "The backup's folder", folder, aFolder);
      requirePrivate("The backup's folder", folder, publicDir);
      await store.backup(folder);
    },
  };
  const server = await startServer(listen, options, routes, metrics, host);
  return { ...server, ...calls } as RoomServer<T>;
}
