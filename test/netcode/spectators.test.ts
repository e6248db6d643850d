import { expect, test } from "vitest";
import { RollroomError } from "../../src/sim/index.ts";
import { links } from "../../src/testing/index.ts";
import { probeWith } from "../support/games.ts";
import { play, runUntil, seated } from "../support/play.ts";

const game = probeWith({ maxPlayers: 1, onCommand: (_, __, ___, ctx) => ctx.end("over") });

test("a spectator takes no seat, has no input, and stays a small buffer behind", () =>
  play(
    (world) => {
      seated(world, { play: undefined });
      const { room } = seated(world, { spectate: true, link: links.cable });
      world.run(3000);
      expect(world.status()).toMatchObject({ players: [{ id: 1 }], spectators: 1 });
      expect([room.playerId, room.predicted.state === room.confirmed.state]).toEqual([null, true]);
      expect(world.status().frame - room.confirmed.frame).toBeLessThanOrEqual(4);
      expect(() => room.setInput({ x: 1 })).toThrow(/A spectator has no input/);
      seated(world, { spectate: true });
    },
    { game, room: { maxSpectators: 1 }, expected: [/room_full: .*Watch through a relay/] },
  ));

test("batched frames are played one at a time", () =>
  play(
    (world) => {
      const spectator = seated(world, { spectate: true });
      world.run(5000);
      const times = [];
      spectator.room.on("confirmed", () => times.push(world.timeMs));
      world.run(2000);
      expect(Math.max(...times.slice(1).map((atMs, i) => atMs - times[i]))).toBeLessThan(19);
    },
    { room: { sendRateHz: 5 } },
  ));

test("a delayed spectator is never sent a newer frame, on joining, repair, reconnect or restart, and sees the end", () =>
  play(
    (world) => {
      const player = seated(world, { play: undefined });
      const spectator = world.join({ spectate: true });
      const { room } = spectator;
      const lags = new Set();
      const ends = [];
      room.on(
        "confirmed",
        ({ frame }) => ends.length || lags.add(world.server.lastCommit.frame - frame),
      );
      player.room.on("end", (end) => ends.push([world.timeMs, end]));
      room.on("end", (end) => ends.push([world.timeMs, end]));
      runUntil(world, () => spectator.joined);
      for (const disturb of [
        () => room.confirmed.state.noise++,
        () => spectator.cut(15_000),
        () => world.crash(),
      ]) {
        world.run(25_000);
        disturb();
      }
      world.run(25_000);
      expect(Math.min(...lags)).toBeGreaterThanOrEqual(20 * 60);
      expect(world.status().frame - room.confirmed.frame).toBeLessThan(20 * 60 + 4);
      player.room.send("say", 1);
      world.run(21_000);
      expect(ends).toEqual([ends[0], [expect.closeTo(ends[0][0] + 20_000, -3), ends[0][1]]]);
    },
    { game, room: { spectatorDelayMs: 20_000 }, expected: [/Client 1 desynced/] },
  ));

test("a spectator who returns to another room of the same id is told that the first is gone", () =>
  play(
    (world) => {
      const spectator = seated(world, { spectate: true });
      spectator.cut(500);
      // As when a server that keeps its rooms in memory is restarted.
      world.crash();
      world.server.storage.rows.clear();
      world.checkers.length = 0;
      seated(world);
      world.run(2000);
      expect(spectator.room.error?.code).toBe("room_deleted");
    },
    { game },
  ));

test("the last spectator that fits gets back in while its old socket still looks open", () =>
  play(
    (world) => {
      const spectator = seated(world, { spectate: true });
      // The client sees the socket close, and the room sees nothing.
      spectator.connection.up.broken = true;
      spectator.client.lost(new RollroomError("timeout", ""), world.timeMs);
      world.run(1000);
      expect([spectator.room.status, world.status().spectators]).toEqual(["connected", 1]);
    },
    { room: { maxSpectators: 1 } },
  ));
