import WebSocket from "ws";
import { joinRoom } from "../../src/page/index.ts";
import { game, logsOf } from "../support/hosts.ts";
import {
  bundleOf,
  RUNTIMES,
  scratchFolder,
  startProcess,
  until,
  writeScript,
} from "../support/processes.ts";
import { newDatabase, query } from "./postgres.ts";

/** No busy machine ends this one by accident. */
export const LONG_LEASE = { leaseMs: 30_000 };
/** For a process that a test is to see give up its lease, and that may as well do so too soon. */
export const SHORT_LEASE = { leaseMs: 3000 };

let bundle;

/** Processes on one new database, and pages that reach them as through a load balancer. */
export async function clusterFor({ onTestFinished }, settings = {}) {
  const url = settings.url ?? (await newDatabase());
  const folder = scratchFolder();
  bundle ??= bundleOf("test/cluster/fixture.ts");
  const script = writeScript(await bundle, folder.path);
  const [all, rooms] = [[], []];
  onTestFinished(async () => {
    for (const room of rooms) room.leave();
    await Promise.all(all.map((it) => it.kill()));
    folder.remove();
  });
  let turn = 0;
  const cluster = {
    url,
    /** Those that the load balancer sends to. */
    live: [],
    async start(runtime = "bun", { cluster: own, ...config } = {}) {
      const CONFIG = JSON.stringify({
        ...config,
        cluster: { url, ...LONG_LEASE, ...settings, ...own },
      });
      const started = await startProcess([...RUNTIMES[runtime], script], { CONFIG });
      all.push(started);
      cluster.live.push(started);
      return started;
    },
    remove(one) {
      cluster.live = cluster.live.filter((it) => it !== one);
      return one;
    },
    /** Kills it, and skips the wait for its lease to run out. */
    async crash(one) {
      await cluster.remove(one).kill();
      const text =
        "UPDATE rollroom.processes SET expires_at = now() WHERE profile->>'address' = $1";
      // A last commit that was on its way may renew it once more.
      await until(async () => {
        return !(await query(url, `${text} RETURNING id`, [new URL(one.url).host])).length;
      });
    },
    next: () => cluster.live[turn++ % cluster.live.length].url,
    logs: (event) => all.flatMap((it) => logsOf(it, event)),
    async ownersOf(roomId, among = cluster.live) {
      const owned = await Promise.all(
        among.map(async (it) => (await fetch(`${it.url}/own`)).json()),
      );
      return among.filter((_, i) => owned[i].includes(roomId));
    },
    ownerOf: (roomId) => until(async () => (await cluster.ownersOf(roomId))[0]),
    admin: (path, body?, via = cluster.next()) =>
      fetch(via + path, {
        headers: { authorization: "Bearer root" },
        ...(body && { method: "POST", body: JSON.stringify(body) }),
      }),
    /** Every address that a page has dialled. */
    dialled: [],
    page: {
      url: "http://balancer.test",
      WebSocket: class extends WebSocket {
        constructor(address) {
          cluster.dialled.push(address);
          super(address.replace("ws://balancer.test", () => cluster.next().replace("http", "ws")));
        }
      },
    },
    /** Notes a room's events, and leaves it when the test ends. */
    async keep(joining) {
      const room = await joining;
      const events = { reset: [], dropped: [], desync: [] };
      for (const [name, list] of Object.entries(events)) room.on(name, (it) => list.push(it));
      rooms.push(room);
      const me = () => room.confirmed.state.players.get(room.playerId);
      return Object.assign(room, { events, me });
    },
    join: (roomId, { game: played = game, ...options } = {}) =>
      cluster.keep(joinRoom(played, { ...cluster.page, roomId, ...options })),
  };
  return cluster;
}

export const codeOf = (promise) =>
  promise.then(
    () => "accepted",
    ({ code }) => code,
  );

/** Each page is connected, and has made a request that the room has stored. */
export const playsOn = (rooms) => Promise.all(rooms.map((room) => room.request("say", 0)));
