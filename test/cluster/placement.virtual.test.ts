// Where calls and sockets end up while processes come and go.
import { expect, onTestFinished, test } from "vitest";
import { Moved } from "../../src/protocol/closing.ts";
import { encodeError } from "../../src/protocol/downstream.ts";
import { identityOf } from "../../src/protocol/identity.ts";
import { encodeTicket } from "../../src/protocol/lobby.ts";
import { prepare } from "../../src/sim/game.ts";
import { gameWith } from "../hosts/fixture/server.ts";
import { Dice } from "../soak/values.ts";
import { Machines } from "./machines.ts";

const game = gameWith({});
const QUEUES = { queues: { casual: {} } };
const CASUAL = { queue: { name: "casual" }, region: "" };

async function clusterOf(...settings) {
  await prepare(game);
  const machines = new Machines(new Dice("routing"), game, {});
  onTestFinished(machines.restore);
  for (const own of settings) machines.start(own);
  await machines.run(100);
  return machines;
}

const create = (id) => (host) => host.rooms.call(id, { name: "create", argument: {} });
const status = (id) => (host) => host.rooms.call(id, { name: "status", argument: null });
const list = (host) =>
  host.directories.call(CASUAL, { name: "list", argument: { cursor: "", limit: 10 } });

function ownerOf({ model, all }, name) {
  const owner = model.processes.get(model.owners.get(name)?.id);
  return all.find(({ port }) => owner?.profile.address === `machine:${port}`);
}

test("a new room does not wait for the lease of a dead process that had the least load", async () => {
  const machines = await clusterOf({});
  const [busy] = machines.all;
  for (let i = 0; i < 80; i++) await machines.outcome(busy, 20, create(`old ${i}`));
  const dead = machines.start();
  await machines.run(1500);
  dead.isDead = true;
  expect(await machines.outcome(busy, 100, create("new"))).toMatchObject({ id: "new" });
});

test("a call that comes just as Postgres is back waits for its process to get a lease", async () => {
  const machines = await clusterOf({});
  machines.databaseDownUntilMs = machines.time.nowMs + 6000;
  await machines.run(6000);
  expect(await machines.outcome(machines.all[0], 1000, create("new"))).toMatchObject({ id: "new" });
});

test("a queue that a deploy adds goes to a process that has it", async () => {
  const machines = await clusterOf(QUEUES);
  const [newer] = machines.all;
  await machines.outcome(newer, 1500, create("load"));
  machines.start();
  await machines.run(100);
  expect(await machines.outcome(newer, 200, list)).toMatchObject({ rooms: [] });
  expect(ownerOf(machines, "queue/casual//1")?.port).toBe(newer.port);
});

test("a list that was being made when its queue moved is made by the next owner", async () => {
  const machines = await clusterOf(QUEUES);
  const [leaving] = machines.all;
  await machines.outcome(leaving, 100, list);
  await machines.outcome(leaving, 100, create("load"));
  const frozen = machines.start(QUEUES);
  await machines.run(1500);
  await machines.outcome(frozen, 100, create("slow"));
  expect(ownerOf(machines, "slow")?.port).toBe(frozen.port);
  const occupancy = { region: "", free: 1, players: 1, held: 0, listing: "null" };
  const notice = { name: "notice", argument: { roomId: "slow", version: 1, occupancy } };
  await machines.outcome(leaving, 10_000, (host) => host.directories.call(CASUAL, notice));

  // The list waits for that room to say how full it is.
  frozen.processor.freeze(400);
  machines.time.after(50, () => machines.on(leaving, () => leaving.host.drain()));
  expect(await machines.outcome(leaving, 2000, list)).toMatchObject({ rooms: [] });
  expect(ownerOf(machines, "queue/casual//1")?.port).toBe(frozen.port);
});

test("a room that an older process took in a failover goes back to its own version", async () => {
  const newer = { game: gameWith({ version: 2 }) };
  await prepare(newer.game);
  const machines = await clusterOf({}, newer);
  const [old, dying] = machines.all;
  await machines.outcome(old, 100, create("match"));
  dying.isDead = true;
  expect(await machines.outcome(old, 4000, status("match"))).toBe("room_incompatible");
  machines.start(newer);
  await machines.run(500);
  expect(await machines.outcome(old, 100, status("match"))).toMatchObject({ id: "match" });
});

test("large rooms are handed over no faster than the database takes them", async () => {
  const machines = await clusterOf({});
  const [leaving] = machines.all;
  const ids = Array.from({ length: 16 }, (_, i) => `room ${i}`);
  await machines.outcome(leaving, 100, (host) => Promise.all(ids.map((id) => create(id)(host))));
  // Each room stands for a running match with a large snapshot.
  const rows = new Map([["large/0", new Uint8Array(8 << 20)]]);
  for (const runner of leaving.host.own.loaded.all) {
    Object.defineProperty(runner, "idle", { value: false });
    runner.handOver = () => leaving.host.store.storageOf(runner.room.id).write(rows, true, []);
  }
  machines.bytesPerMs = 30_000;
  await machines.outcome(leaving, 10_000, (host) => host.close());
  expect(ids.filter((id) => !machines.model.readRow(id, "large/0"))).toEqual([]);
});

test("a process that stops answers the calls that it has passed on, and sends a late socket elsewhere", async () => {
  const machines = await clusterOf({});
  const [owner] = machines.all;
  await machines.outcome(owner, 100, create("match"));
  const front = machines.start();
  await machines.run(100);
  owner.processor.freeze(1000);
  const order = [];
  await machines.outcome(front, 1500, (host) =>
    Promise.all([
      status("match")(host).then(() => order.push("answered")),
      host.close().then(() => order.push("closed")),
    ]),
  );
  expect(order).toEqual(["answered", "closed"]);

  const sent = [];
  const socket = { send: (bytes) => sent.push(bytes), close() {} };
  const ticket = encodeTicket({ ...identityOf(game), key: "a".repeat(32), json: "{}" });
  await machines.outcome(front, 100, async (host) =>
    host.directories.connect(CASUAL, {
      caller: { request: new Request("http://cluster.test/") },
      accept: (accept) => accept(socket).received(ticket),
    }),
  );
  expect(sent).toEqual([encodeError(new Moved())]);
});
