import { expect, test, vi } from "vitest";
import { Client } from "../../src/client-sdk/client.ts";
import { stateMode } from "../../src/modes/state/index.ts";
import { decodeUpdate } from "../../src/modes/state/wire/update.ts";
import { decodeDownstream } from "../../src/protocol/downstream.ts";
import {
  blend,
  defineGame,
  effect,
  input,
  interest,
  lagCompensation,
} from "../../src/sim/index.ts";
import { checkpointOf, Generator } from "../../src/sim/math/random.ts";
import { plainStore } from "../../src/sim/state/plain/plain.ts";
import { play, seated } from "../support/play.ts";

const FAR = 5000;
const at = (it) => it;

/** Player 1 walks among crabs at the origin. Player 2 and all that `payload.seed` decides are far off. */
const shore = (radius = 100) =>
  stateMode(
    defineGame({
      name: "shore",
      version: 1,
      tickRate: 20,
      maxPlayers: 4,
      input: { x: input.axis(), fire: input.press() },
      effects: { splash: effect() },
      view: blend({ walkers: { each: { x: "linear" }, owner: ({ id }) => id } }),
      rewind: lagCompensation({ inputs: ["fire"] }),
      interest: interest({
        around: ({ walkers }, player) => ({ x: walkers.get(player?.id)?.x ?? 0, y: 0, radius }),
        of: { walkers: at, crabs: at, sand: at },
      }),
      setup: () => ({ walkers: new Map(), crabs: [], sand: [] }),
      onJoin: (state, { id }) => state.walkers.set(id, { id, x: id === 1 ? 0 : FAR, y: 0 }),
      step({ walkers, crabs, sand }, ctx) {
        for (const { id, input } of ctx.players) {
          if (walkers.has(id)) walkers.get(id).x += 3 * input.x;
        }
        if (!ctx.inRoom) return;
        const random = new Generator().restore(checkpointOf(`${ctx.payload.seed} ${ctx.frame}`));
        for (const list of [crabs, sand]) {
          const add = (id, x) => list.push({ ...(list === crabs && { id, rival: null }), x, y: 0 });
          if (ctx.frame % 3 === 0) add(10 * ctx.frame, ((ctx.frame * 37) % 400) - 200);
          for (let i = random.int(0, 2); i; i--) add(10 * ctx.frame + i, FAR + random.next());
          const gone = list.indexOf(random.pick([null, ...list.filter(({ x }) => x >= FAR)]));
          if (gone >= 0) Object.assign(list, { [gone]: list.at(-1) }).pop();
        }
        for (const crab of crabs) {
          if (crab.x < FAR) crab.x += crab.id % 20 ? 0 : 4 * Math.sin(ctx.frame / 5);
          else if (!random.int(0, 9)) crab.rival = random.pick(crabs);
          if (!random.int(0, 9) && crab.x >= FAR) ctx.emit("splash", { x: crab.x, y: 0 });
        }
        if (ctx.frame % 7 === 0) ctx.emit("splash", { x: 0, y: 0 });
      },
    }),
    {
      visibleTo: (state) => state,
      effectVisibleTo: (_state, _player, { data }, _level, isNear) => isNear(data),
      precision: { x: 0.1 },
    },
  );

/** All that player 1 and a spectator receive. `isPunctual`: the seed has no say in when player 2 acts. */
async function received(game, room, seed, isPunctual = false) {
  const receive = vi.spyOn(Client.prototype, "receive");
  let spies;
  await play(
    (world) => {
      const random = new Generator().restore(checkpointOf(seed));
      const [spy, other] = [seated(world), seated(world)];
      spies = [spy, world.join({ spectate: true })];
      for (let turn = 0; turn < 6; turn++) {
        spy.room.setInput({ x: turn % 4 < 2 ? 1 : -1, fire: true });
        other.stall(300);
        const [waitMs, acts] = isPunctual ? [100, true] : [50 * random.int(1, 4), random.int(0, 2)];
        world.run(waitMs);
        if (acts) other.room.setInput({ x: (turn % 2 ? 1 : -1) / random.int(1, 4) });
        world.run(2600 + 500 * turn - world.timeMs);
        if (turn === 3) spy.cut();
      }
      world.run(1000);
      expect(spy.room.confirmed.state.crabs.length).toBeGreaterThan(5);
      expect(spy.stats.reconnects).toBe(1);
    },
    { game, room, payload: { seed } },
  );
  const { calls, contexts } = receive.mock;
  const all = spies.map(({ client }) =>
    calls.filter((_, i) => contexts[i] === client).map(([it]) => Buffer.from(it).toString("hex")),
  );
  receive.mockRestore();
  return all;
}

test.each([{}, { lateWindowFrames: 10, sendRateHz: 10, spectatorDelayMs: 500 }])(
  "worlds that differ only in what is far give a player and a spectator the same bytes: %o",
  async (room) => {
    const inWorld = (seed) => received(shore(), room, seed, !!room.lateWindowFrames);
    const first = await inWorld(0);
    for (const seed of [1, 2]) expect(await inWorld(seed)).toEqual(first);
  },
);

// Everyone is told which frames are final, and that follows the slowest link.
test("a late input from afar gives a player no correction, and the same deltas", async () => {
  const deltasIn = async (seed) => {
    const [messages] = await received(shore(), { lateWindowFrames: 10 }, seed);
    return messages
      .flatMap((hex) => decodeDownstream(Buffer.from(hex, "hex")).frames ?? [])
      .map(({ update }) => update && decodeUpdate(0, update, plainStore).deltas);
  };
  const first = await deltasIn(0);
  expect(first.flat().length).toBeGreaterThan(100);
  for (const seed of [1, 2]) expect(await deltasIn(seed)).toEqual(first);
});

test("those worlds give other bytes to one who is near it all", async () => {
  const game = shore(2 * FAR);
  expect((await received(game, {}, 1))[0]).not.toEqual((await received(game, {}, 2))[0]);
});

test("an entity that trembles on the edge comes once, and goes a tenth further out", () => {
  const path = [120, 105, 101, 99, 101, 99, 101, 109, 111, 109, 101, 100];
  const game = defineGame({
    name: "edge",
    version: 1,
    tickRate: 10,
    maxPlayers: 1,
    input: {},
    commands: { put: Number },
    interest: interest({ around: () => ({ x: 0, y: 0, radius: 100 }), of: { moths: at } }),
    setup: () => ({ moths: new Map([["moth", { x: 200, y: 0 }]]) }),
    onCommand({ moths }, _, { data }, ctx) {
      if (ctx.inRoom) moths.get("moth").x = data;
      ctx.sleep();
    },
    step: (_, ctx) => ctx.sleep(),
  });
  return play(
    (world) => {
      const { room } = seated(world);
      const seen = path.map((x) => {
        room.request("put", x);
        world.run(500);
        return room.confirmed.state.moths.get("moth")?.x ?? null;
      });
      expect(seen).toEqual([null, null, null, 99, 101, 99, 101, 109, null, null, null, 100]);
    },
    { game: stateMode(game, { visibleTo: (state) => state }) },
  );
});
