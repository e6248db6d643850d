// A cluster's deploy moves a room to another process within its epoch.
import { expect, test } from "vitest";
import { simulate } from "../../src/testing/index.ts";
import { openProbeWith, probe } from "../support/games.ts";

const SETUPS = {
  "by default": [probe, {}],
  "with batches and a late window": [probe, { sendRateHz: 20, lateWindowFrames: 6 }],
  "in state mode": [openProbeWith(), {}],
};

test.each(Object.keys(SETUPS))(
  "%s, no page is reset, and each command is applied once",
  async (name) => {
    const [game, room] = SETUPS[name];
    const resets = [];
    const { problems, players } = await simulate(game, {
      room,
      link: { rttMs: 120 },
      script(world) {
        const pages = [world.join(), world.join({ spectate: true })];
        world.run(1000);
        for (const page of pages) page.room.on("reset", (it) => resets.push(it));
        for (let i = 0; i < 100; i++) {
          pages[0].room.send("say", i);
          world.run(40);
          // The second time, the page has missed the answers to its last inputs.
          if (i === 35) pages[0].connection.down.broken = true;
          if (i === 40) pages[0].cut();
          if (i % 30 === 10) world.handOver();
        }
      },
    });
    const { state, epoch } = players[0].room.confirmed;
    expect([problems, resets, epoch]).toEqual([[], [], 1]);
    expect(state.players.get(1).said).toEqual(Array.from({ length: 100 }, (_, i) => i));
  },
);

test("a crash right after a hand-over begins a new epoch, since pages have seen frames that it lost", async () => {
  const { problems, players } = await simulate(probe, {
    script(world) {
      world.join();
      world.run(1000);
      world.handOver();
      world.run(20);
      world.crash();
      world.run(1000);
    },
  });
  expect([problems, players[0].room.confirmed.epoch]).toEqual([[], 2]);
});

test("a page that is joining as the room moves gets in, with no second try by its program", async () => {
  const { problems, players } = await simulate(probe, {
    script(world) {
      world.join();
      world.run(1003);
      world.join();
      world.run(1);
      world.handOver();
      world.run(1000);
    },
  });
  const seated = [...players[0].room.confirmed.state.players.keys()];
  expect([problems, seated]).toEqual([[], players.map(({ room }) => room.playerId)]);
});
