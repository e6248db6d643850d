import { expect, test } from "vitest";
import { links } from "../../src/testing/index.ts";
import { probeRules, probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";

/** A state whose snapshot is large however it is packed. */
const heavy = (words) =>
  probeWith({
    setup: (ctx) => ({
      ...probeRules.setup(ctx),
      map: Uint32Array.from({ length: words }, () => ctx.random.int(0, 0xffffffff)),
    }),
  });

test("the loop keeps time over an hour on a clock that stands still in callbacks, and stops when empty", () =>
  play(
    (world) => {
      const player = seated(world, { maxPredictionFrames: 0 });
      const { frame } = world.status();
      world.run(3_600_000);
      expect(world.status().frame - frame).toBe(3600 * 7);
      player.room.leave();
      world.run(1000);
      const asleep = world.status();
      expect([asleep.status, world.server.hasTimer]).toEqual(["sleeping", false]);
      world.run(3_600_000);
      expect(world.status()).toEqual(asleep);
    },
    { game: probeWith({ tickRate: 7 }) },
  ));

test("a cut player is back in the same seat, from the log, with nothing lost", () =>
  play((world) => {
    const [player] = [seated(world, { link: links.cable }), seated(world)];
    const frames = [];
    player.room.on("confirmed", ({ frame }) => frames.push(frame));
    player.room.setInput({ tap: true });
    world.run(20);
    player.cut(600);
    player.room.send("say", 1);
    world.run(3000);
    expect(player.events.status).toEqual(["connected", "reconnecting", "connected"]);
    expect(player.self()).toMatchObject({ taps: 1, said: [1] });
    expect(frames.at(-1) - frames[0]).toBe(frames.length - 1);
    expect(world.status().figures.snapshotsSent).toBe(2);
  }));

test("a silent link is noticed within five seconds on both sides", () =>
  play((world) => {
    const player = seated(world, { link: links.cable });
    player.silence(10_000);
    const noticed = () =>
      player.room.status === "reconnecting" && logged(world, "socket_closed").length;
    expect(runUntil(world, noticed)).toBeLessThan(5000);
  }));

test("a seat is resumed while its old socket looks open, and that socket's end changes nothing", () =>
  play((world) => {
    const [player, watcher] = [seated(world), seated(world)];
    const old = player.connection;
    old.up.broken = true;
    player.refresh();
    world.run(200);
    expect(player.room.playerId).toBe(1);
    const states = new Set();
    watcher.room.on("confirmed", ({ state }) => states.add(state.players.get(1).connected));
    old.cut(world.time);
    world.run(6000);
    expect([[...states], player.room.stats.reconnects]).toEqual([[true], 0]);
  }));

test("a lost welcome does not cost a second seat", () =>
  play((world) => {
    const player = world.join({ link: { rttMs: 100 } });
    runUntil(world, () => logged(world, "joined").length);
    player.cut();
    runUntil(world, () => player.joined);
    expect(world.status().players).toHaveLength(1);
  }));

test("who stays away past the grace time leaves once, on one frame for everyone, and is told why", () =>
  play(
    (world) => {
      const [gone, ...others] = [
        seated(world),
        seated(world, { link: links.farAway }),
        seated(world),
      ];
      const { frame } = world.status();
      gone.cut(15_000);
      world.run(17_000);
      for (const { room } of others)
        expect(room.confirmed.state.left).toEqual([[1, expect.closeTo(frame + 600, -1)]]);
      expect(others[0].room.confirmed.state.left).toEqual(others[1].room.confirmed.state.left);
      const sockets = gone.connection;
      world.run(10_000);
      expect(gone.connection).toBe(sockets);
      expect(seated(world).room.playerId).toBe(4);
      expect(world.status().players.map(({ slot }) => slot)).toEqual([1, 2, 0]);
    },
    { room: { graceMs: 10_000 }, expected: [/Client 0 closed with seat_expired: .*Join again/] },
  ));

test("seats expire on wall time while the room is empty", () =>
  play(
    (world) => {
      seated(world).cut(100_000);
      world.run(59_000);
      expect(world.status()).toMatchObject({
        status: "sleeping",
        players: [{ id: 1, connected: false }],
      });
      world.crash();
      world.run(2000);
      expect(world.status().players).toEqual([]);
      expect(seated(world).room.confirmed.state.left).toHaveLength(1);
      world.run(45_000);
    },
    { room: { graceMs: 60_000 }, expected: [/seat_expired/] },
  ));

test("retries back off, and end after five minutes awake", () =>
  play(
    (world) => {
      const player = seated(world);
      const sockets = new Set();
      world.crash(1e9);
      world.run(5000);
      player.freeze(3_600_000);
      world.run(3_600_000);
      const tookMs = runUntil(
        world,
        () => sockets.add(player.connection) && player.room.error,
        400_000,
      );
      expect(tookMs).toBeGreaterThan(280_000);
      expect(sockets.size).toBeLessThan(tookMs / 500);
    },
    { expected: [/connection_lost/] },
  ));

test("a tab hidden for five minutes keeps its seat and lets go of its keys", () =>
  play((world) => {
    const player = seated(world, { link: links.cable });
    player.room.setInput({ x: 1, hold: true });
    world.run(500);
    player.hide(300_000);
    world.run(300_000);
    expect(player.events.status).toEqual(["connected"]);
    expect(player.self()).toMatchObject({
      connected: true,
      held: false,
      x: expect.closeTo(30, -1),
    });
  }));

test("a client frozen for 30 seconds plays again within two, by snapshot", () =>
  play((world) => {
    const [player] = [seated(world, { link: links.wifi }), seated(world, { play: undefined })];
    player.freeze(30_000);
    world.run(30_000);
    runUntil(world, () => player.stats.reconnects === 1, 1000);
    player.room.setInput({ tap: true });
    runUntil(world, () => player.self().taps === 1, 1000);
    expect(world.status().figures.snapshotsSent).toBe(3);
  }));

test("a gap of several seconds is filled by whichever is smaller, the log or a snapshot", async () => {
  for (const [words, snapshots] of [
    [0, 3],
    [20_000, 2],
  ]) {
    await play(
      (world) => {
        const [player] = [seated(world), seated(world)];
        player.cut(6000);
        world.run(8000);
        expect([player.room.status, world.status().figures.snapshotsSent]).toEqual([
          "connected",
          snapshots,
        ]);
      },
      { game: heavy(words), room: { hashEveryFrames: 2 } },
    );
  }
});

test("a client that cannot keep up is dropped with little queued, and slows nobody", () =>
  play((world) => {
    const [slow, other] = [seated(world), seated(world, { play: undefined })];
    slow.setLink({ downBytesPerSecond: 150 });
    let mostQueued = 0;
    runUntil(world, () => {
      mostQueued = Math.max(mostQueued, slow.connection.down.bytesInFlight);
      expect(world.status().frame - other.room.confirmed.frame).toBeLessThanOrEqual(1);
      return logged(world, "socket_closed").length;
    });
    expect(logged(world, "socket_closed")).toMatchObject([{ code: "too_slow", playerId: 1 }]);
    expect([mostQueued < 4000, other.stats.lateInputs]).toEqual([true, 0]);
    world.run(30_000);
  }));

test("a snapshot that takes ten seconds to arrive is waited for", () =>
  play(
    (world) => {
      const player = seated(world, { link: { rttMs: 50, downBytesPerSecond: 100_000 } });
      world.run(10_000);
      expect(player.events.status).toEqual(["connected"]);
      expect(logged(world, "socket_closed")).toEqual([]);
    },
    { game: heavy(250_000), room: { hashEveryFrames: 60 } },
  ));

test("a server that stalls or whose clock is set skips the gap, and drops nobody for it", () =>
  play((world) => {
    const player = seated(world, { play: undefined });
    for (const disturb of [
      () => world.freeze(2000),
      () => world.jumpClock(86_400_000),
      () => world.jumpClock(-86_400_000),
    ]) {
      const { frame } = world.status();
      disturb();
      world.run(5000);
      expect(world.status().frame - frame).toBeGreaterThan(170);
      expect(world.status().frame - frame).toBeLessThan(320);
    }
    expect(player.events.status).toEqual(["connected"]);
  }));

test("a player's data is checked, and a refused join leaves no room", () =>
  play(
    (world) => {
      seated(world, { data: { name: 7 } });
      expect(() => world.status()).toThrow(/There is no room/);
      expect(seated(world, { data: { name: " Ada " } }).self().data).toEqual({ name: "Ada" });
    },
    {
      game: probeWith({ playerData: ({ name }) => ({ name: name.trim() }) }),
      expected: [/bad_data: The game refused/],
    },
  ));
