// Processes that die, freeze, drain and lose their database, while callers post events to any of them.
// SEEDS=1000 in the environment makes it a soak.
import { expect, onTestFinished, test } from "vitest";
import { prepare } from "../../src/sim/game.ts";
import { readStoredRoom } from "../../src/storage/stored-room.ts";
import { Dice } from "../soak/values.ts";
import { probe } from "../support/games.ts";
import { Machines } from "./machines.ts";

const ROOMS = ["a", "b", "c"];
const SEEDS = Number(process.env.SEEDS ?? 12);

const FAULTS = {
  kill(machines, machine) {
    machine.isDead = true;
    machines.start();
  },
  terminate(machines, machine) {
    machine.isUp = false;
    machines.on(machine, () => machine.host.close().then(() => (machine.isDead = true)));
    machines.start();
  },
  freeze: (_, machine, forMs) => machine.processor.freeze(forMs),
  suspend({ time }, machine, forMs) {
    if (machine.processor.frozen) return;
    time.after(forMs, () => (machine.missedMs += forMs * machine.rate));
    machine.processor.freeze(forMs);
  },
  cut: ({ time }, machine, forMs) => (machine.cutUntilMs = time.nowMs + forMs),
  lose: ({ time }, machine, forMs) => (machine.losesUntilMs = time.nowMs + forMs),
  outage: (machines, _, forMs) => (machines.databaseDownUntilMs = machines.time.nowMs + forMs),
};

const eventsIn = ({ model }, id) =>
  model.records.has(id) ? readStoredRoom(model.read(id).rows, () => {}).events : [];
const giftsIn = (machines, id) => eventsIn(machines, id).map(({ json }) => Number(json));

/** Sees each write and each answer of a room's runner, and which process the database has as its owner. */
function watchOwners(machines, problems) {
  const { model, time } = machines;
  const ownerOf = (id) => model.processes.get(model.owners.get(id)?.id)?.profile.address;
  const { commit } = model;
  model.commit = (id, sent) => {
    const before = ROOMS.map((room) => [
      model.owners.get(room)?.id,
      giftsIn(machines, room).length,
    ]);
    const answer = commit.call(model, id, sent);
    ROOMS.forEach((room, i) => {
      const change = giftsIn(machines, room).length - before[i][1];
      if (change < 0) problems.push(`${room} lost events that were stored`);
      if (change && before[i][0] !== id)
        problems.push(`${room} was stored by one that did not own it`);
    });
    return answer;
  };
  const watched = new WeakSet();
  return () => {
    // A clock that stood still cannot tell that the lease is over. Only the database stops that one.
    const awake = machines.all.filter((it) => !(it.isDead || it.processor.frozen || it.missedMs));
    for (const machine of awake) {
      for (const runner of machine.host.own.loaded.all.filter(({ room }) => !room.stopped)) {
        const { id } = runner.room;
        const isOwner = () => ownerOf(id) === `machine:${machine.port}`;
        if (!isOwner()) problems.push(`at ${time.nowMs}, ${id} runs on one that does not own it`);
        if (watched.has(runner)) continue;
        watched.add(runner);
        const { call } = runner;
        runner.call = async (asked) => {
          const answer = await call.call(runner, asked);
          // A room that is being handed over answers its last calls with the commit that releases it.
          const isFine = isOwner() || machine.missedMs || !machine.isUp;
          if (!isFine)
            problems.push(`at ${time.nowMs}, ${id} answered on one that does not own it`);
          return answer;
        };
      }
    }
  };
}

async function play(seed) {
  const dice = new Dice(`ownership/${seed}`);
  const machines = new Machines(dice, probe, {});
  onTestFinished(machines.restore);
  const problems = [];
  const check = watchOwners(machines, problems);
  const living = () => machines.all.filter(({ isUp, isDead }) => isUp && !isDead);
  const answered = [];
  let count = 0;
  function post(id, machine = dice.pick(living())) {
    const data = ++count;
    machines.on(machine, async () => {
      try {
        await machine.host.rooms.call(id, { name: "event", argument: { name: "gift", data } });
      } catch ({ code, message }) {
        return code === "restarting" || problems.push(`${code}: ${message}`);
      }
      if (!giftsIn(machines, id).includes(data))
        problems.push(`${data} was answered, and not stored`);
      return answered.push([id, data]);
    });
  }

  const [first] = [machines.start(), machines.start(), machines.start()];
  await machines.run(100);
  for (const id of ROOMS) {
    machines.on(first, () => first.host.rooms.call(id, { name: "create", argument: {} }));
  }
  await machines.run(100);
  const kinds = Object.keys(FAULTS).filter(() => dice.chance(0.7));
  for (let step = 0; step < 60; step++) {
    if (living().length) post(dice.pick(ROOMS));
    // Right behind a call, so that the fault falls between its write and its answer.
    await machines.run(8 * dice.next(), check);
    if (living().length && kinds.length && dice.chance(0.2)) {
      FAULTS[dice.pick(kinds)](machines, dice.pick(living()), 7000 * dice.next() ** 1.5);
    }
    await machines.run(500 * dice.next(), check);
  }
  await machines.run(8000, check);
  machines.start();
  await machines.run(4000, check);

  const before = answered.length;
  for (const id of ROOMS) post(id);
  await machines.run(1000, check);
  if (answered.length - before < ROOMS.length) problems.push("the cluster did not come back");
  for (const id of ROOMS) {
    const gifts = giftsIn(machines, id);
    if (new Set(gifts).size < gifts.length) problems.push(`${id} has an event twice`);
  }
  const lost = answered.filter(([id, data]) => !giftsIn(machines, id).includes(data));
  if (lost.length) problems.push(`answered and lost: ${lost}`);
  return [...new Set(problems)].slice(0, 5);
}

test.each(Array.from({ length: SEEDS }, (_, i) => i + 1))(
  "no two processes run, store or answer for one room, and each answered event is kept once: seed %i",
  async (seed) => {
    await prepare(probe);
    expect(await play(seed)).toEqual([]);
  },
);
