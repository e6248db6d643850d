import { hostname as machineName } from "node:os";
import type { Hono } from "hono";
import { fail, RollroomError } from "../../base/error.ts";
import { pause } from "../../base/timers.ts";
import { Moved } from "../../protocol/closing.ts";
import type { Deployment } from "../../server/deployment.ts";
import type { Host, RoomIndex } from "../../server/host.ts";
import { withSlash } from "../../server/http/paths.ts";
import { writeLog } from "../../server/log/log.ts";
import { MAX_STRANGERS_BYTES } from "../process/capacity.ts";
import type { ServedHost } from "../process/host.ts";
import type { ProcessParts, ProcessRooms } from "../process/rooms.ts";
import type { Address, Fetch } from "../process/runtime.ts";
import { now } from "../process/scheduler.ts";
import { CallRouter } from "./calls.ts";
import type { Database, Survey } from "./database.ts";
import { Holdings } from "./holdings.ts";
import { Membership } from "./membership.ts";
import { troubleOf } from "./open.ts";
import { Owned } from "./owned.ts";
import { withPeerRoutes } from "./peer-routes.ts";
import { Peers } from "./peers.ts";
import { suitable } from "./placement.ts";
import { Router } from "./router.ts";
import { SocketRouter } from "./sockets.ts";
import { ClusterStore } from "./store.ts";

/** A load balancer that has asked `/ready` this recently gets the next time to see it fail. */
const PROBED_WITHIN_MS = 15_000;
const NOTICE_MS = 3000;
/** Rooms move a few at a time, so that their players do not all come back at once. In all, seconds. */
const HAND_OVER_STEPS = 100;
const HAND_OVER_STEP_MS = 25;
/** The most time for the calls that this process has passed on to be answered. */
const LAST_CALLS_MS = 2000;
const LAST_CALLS_POLL_MS = 100;

export interface ClusterSettings {
  readonly address: string | undefined;
  readonly publicUrl: string | undefined;
  readonly region: string | undefined;
  readonly leaseMs: number;
}

function addressOf({ hostname, port }: Address): string {
  const host = ["0.0.0.0", "::"].includes(hostname) ? machineName() : hostname;
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** A process of a cluster as a host: it leads to every room and queue, and runs its share of them. */
export class ClusterHost implements ServedHost {
  readonly rooms: Host<undefined>["rooms"];
  readonly directories: Host<undefined>["directories"];
  readonly spend: Host<undefined>["spend"];
  readonly index: RoomIndex;
  readonly store: ClusterStore;
  readonly #deployment: Deployment<undefined>;
  readonly #parts: ProcessParts;
  readonly #database: Database;
  readonly #settings: ClusterSettings;
  readonly #membership: Membership;
  readonly #holdings: Holdings;
  readonly #owned: Owned;
  readonly #router: Router;
  readonly #sockets: SocketRouter;
  #probedAtMs = -Infinity;
  #drainingSinceMs = Infinity;

  constructor(
    deployment: Deployment<undefined>,
    parts: ProcessParts,
    database: Database,
    settings: ClusterSettings,
  ) {
    const { options } = deployment;
    const { leaseMs, region } = settings;
    const { maxStoredRooms: rooms, maxStoredBytes: bytes } = parts.caps;
    this.#deployment = deployment;
    this.#parts = parts;
    this.#database = database;
    this.#settings = settings;
    const membership = new Membership(database, {
      log: options.log,
      leaseMs,
      limits: { rooms, bytes, unplayedBytes: MAX_STRANGERS_BYTES },
      now,
      status: () => this.#owned.status,
      committing: () => this.store.committing(),
      lost: () => this.#owned.stopAll(),
      surveyed: (survey) => this.#surveyed(survey),
    });
    const holdings = new Holdings(database, () => membership.lease);
    const router = new Router(database, membership, holdings, leaseMs);
    const peers = new Peers(membership, options);
    const owned = (): Owned => this.#owned;
    const calls = new CallRouter({ deployment, region, database, router, peers, owned });
    this.#membership = membership;
    this.#holdings = holdings;
    this.#router = router;
    this.rooms = {
      call: (id, call) => calls.toRoom(id, call),
      connect: (id, { caller, accept }) => accept(this.#sockets.toRoom(id, caller)),
    };
    this.directories = {
      call: (id, call) => calls.toQueue(id, call),
      connect: ({ queue, region }, { caller, accept }) =>
        accept(this.#sockets.toQueue({ kind: "queue", queue: queue.name, region }, caller)),
    };
    this.spend = (charge) => calls.spend(charge);
    this.index = { stored: (it) => database.list(it), running: (it) => calls.running(it) };
    const roomOf = (id: string) => this.own.loaded.find(id)?.room;
    this.store = new ClusterStore(database, holdings, { region, roomOf });
    this.#owned = new Owned(deployment, parts, this, holdings, this.store);
    this.#sockets = new SocketRouter({ options, region, router, owned: this.#owned, peers });
  }

  get own(): ProcessRooms {
    return this.#owned.rooms;
  }

  trouble(): string | undefined {
    return this.#membership.trouble;
  }

  addRoutes(app: Hono): void {
    app.on("GET", withSlash("/ready"), (c) => {
      this.#probedAtMs = performance.now();
      const message = this.#holdings.draining ? "This process is about to stop." : this.trouble();
      if (message === undefined) return c.json({ ok: true });
      return c.json({ ok: false, error: { code: "restarting", message } }, 503);
    });
  }

  intercept(next: Fetch): Fetch {
    return withPeerRoutes(next, this.#owned, this.#membership, this.#deployment.options);
  }

  async listening(at: Address): Promise<void> {
    const { game, games } = this.#deployment;
    const { address = addressOf(at), publicUrl, region } = this.#settings;
    const versions = games.map(({ version }) => version);
    const { maxRooms } = this.#parts.caps;
    await this.#membership
      .join({ address, publicUrl, region, game: game.name, versions, maxRooms })
      .catch((thrown) => {
        if (thrown instanceof RollroomError) throw thrown;
        fail("bad_option", `Cannot join the cluster: ${troubleOf(thrown)}`);
      });
  }

  drain(): void {
    this.#takeNoMore();
    this.own.capacity.draining = true;
  }

  async close(): Promise<void> {
    this.#takeNoMore();
    // Until the load balancer has noticed, the pages that are sent away would come back here.
    const isProbed = this.#drainingSinceMs - this.#probedAtMs < PROBED_WITHIN_MS;
    if (isProbed) await pause(this.#drainingSinceMs + NOTICE_MS - performance.now());
    await this.#handOverAll();
    this.#sockets.close();
    const untilMs = performance.now() + LAST_CALLS_MS;
    do await pause(LAST_CALLS_POLL_MS);
    while (this.#router.underWay && performance.now() < untilMs);
    await this.#membership.leave();
    this.#owned.close();
    await this.#database.close();
  }

  #takeNoMore(): void {
    this.#drainingSinceMs = Math.min(this.#drainingSinceMs, performance.now());
    this.#holdings.draining = true;
    this.#membership.lease?.commitIn(0);
  }

  async #handOverAll(): Promise<void> {
    const held = this.#holdings.all;
    const passing = [...this.#sockets.passing];
    const count = this.own.loaded.running.size;
    const [roomsPerStep, socketsPerStep] = [held, passing].map(({ length }) =>
      Math.ceil(length / HAND_OVER_STEPS),
    ) as [number, number];
    while (held.length || passing.length) {
      for (const holding of held.splice(0, roomsPerStep)) void this.#owned.handOver(holding);
      for (const socket of passing.splice(0, socketsPerStep)) socket.refuse(new Moved());
      // Each room writes its whole state, and writes that pile up would end the lease.
      do await pause(HAND_OVER_STEP_MS);
      while (this.#membership.lease?.isBehind);
    }
    const entry = { level: "info", event: "handed_over", roomId: "", count } as const;
    if (this.#membership.lease) writeLog(this.#deployment.options, entry);
  }

  #surveyed({ members, due, totals, gaveWay }: Survey): void {
    const { options } = this.#deployment;
    const id = this.#membership.profile?.id;
    this.store.counted(totals);
    for (const roomId of gaveWay) writeLog(options, { level: "warn", event: "gave_way", roomId });
    for (const room of due) {
      // Of several processes that try, one gets it.
      if (suitable(members, room).some((it) => it.id === id))
        this.#owned.wake(room.id).catch(() => {});
    }
  }
}
