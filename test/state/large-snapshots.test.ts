import { expect, test } from "vitest";
import { defineGame, input } from "../../src/sim/index.ts";
import { links, simulate } from "../../src/testing/index.ts";

const MB = 1 << 20;

/** Half noise and half a counter, so that it compresses, though not to nothing. */
const bulky = (changes = {}) =>
  defineGame({
    name: "bulky",
    version: 1,
    tickRate: 20,
    maxPlayers: 8,
    input: { x: input.axis(), stop: input.press() },
    setup: () => ({
      noise: Uint32Array.from({ length: (2 * MB) / 4 }, () => Math.random() * 2 ** 32),
      counter: Uint32Array.from({ length: (2 * MB) / 4 }, (_, i) => i),
    }),
    step(state, ctx) {
      for (const { input } of ctx.players) state.noise[ctx.frame] += Math.round(9 * input.x);
    },
    ...changes,
  });

const room = { hashEveryFrames: 5 };

test("a 4 MB state reaches a joiner compressed, in slices, while frames flow to the others", async () => {
  const { problems } = await simulate(bulky(), {
    room,
    script(world) {
      const first = world.join();
      world.run(1500);
      const late = world.join();
      const received = [];
      while (!late.joined) {
        const { frame } = first.room.confirmed;
        world.run(50);
        expect(first.room.confirmed.frame).toBe(frame + 1);
        received.push(world.status().figures.bytesSent);
        expect(received.length).toBeLessThan(15);
      }
      const perTick = received.slice(1).map((bytes, i) => bytes - received[i]);
      expect(Math.max(...perTick)).toBeLessThan(0.7 * MB);
      expect(late.stats.bytesReceived).toBeGreaterThan(2 * MB);
      expect(late.stats.bytesReceived).toBeLessThan(2.1 * MB);
      world.run(1000);
    },
  });
  expect(problems).toEqual([]);
});

test("joiners who come while a snapshot is being packed all get in, also on a slow link", async () => {
  const { problems, players } = await simulate(bulky(), {
    room: { ...room, spectatorDelayMs: 1000 },
    durationMs: 14_000,
    players: [
      { link: links.cable },
      { link: links.wifi, joinAfterMs: 120 },
      { link: { rttMs: 80, downBytesPerSecond: 250_000 }, joinAfterMs: 200 },
      { spectate: true, joinAfterMs: 250 },
    ],
  });
  expect(problems).toEqual([]);
  expect(players.map(({ stats }) => stats.reconnects)).toEqual([0, 0, 0, 0]);
});

test("a match that ends during a download still shows the joiner its end", async () => {
  const game = bulky({ step: (_, ctx) => void (ctx.frame === 3 && ctx.end("over")) });
  const { players } = await simulate(game, { room, players: 1, durationMs: 2000 });
  expect(players[0].room.error).toBeNull();
  expect(players[0].room.confirmed.frame).toBe(3);
});

test("a state larger than a storage row survives a crash", async () => {
  const { problems } = await simulate(bulky(), {
    room,
    script(world) {
      const player = world.join();
      world.run(3000);
      const before = player.room.confirmed;
      const noise = before.state.noise.slice(1000);
      world.crash(200);
      world.run(3000);
      const after = player.room.confirmed;
      expect(after.epoch).toBe(before.epoch + 1);
      expect(after.frame).toBeGreaterThan(before.frame);
      expect(
        Buffer.compare(
          Buffer.from(after.state.noise.slice(1000).buffer),
          Buffer.from(noise.buffer),
        ),
      ).toBe(0);
    },
  });
  expect(problems).toEqual([]);
});
