// Whole matches on lossy links, by both transports.
import { describe, expect, test } from "vitest";
import { Link } from "../../src/base/link/link.ts";
import { Pipe } from "../../src/base/link/pipe.ts";
import { VirtualTime } from "../../src/base/virtual-time.ts";
import { checkpointOf, Generator } from "../../src/sim/math/random.ts";
import { simulate } from "../../src/testing/index.ts";
import { openProbeWith, probe } from "../support/games.ts";
import { play, runUntil, seated } from "../support/play.ts";

const LOSSY = { rttMs: 50, loss: 0.05 };
const transport = "webtransport";
const quantile = (values, share) => values.sort((a, b) => a - b)[Math.floor(share * values.length)];

describe("a lossy link", () => {
  /** Sends a packet every 10 ms, and gives `[its number, ms taken]` for each arrival. */
  function arrivals(options, how) {
    const time = new VirtualTime();
    const pipe = new Pipe(new Link(time, new Generator().restore(checkpointOf(1)), options), true);
    const arrived = [];
    for (let i = 0; i < 20_000; i++) {
      time.at(10 * i, () => pipe[how](20, () => arrived.push([i, time.nowMs - 10 * i])));
    }
    time.runUntil(300_000);
    return arrived;
  }
  const steps = (arrived) => arrived.slice(1).map(([i], at) => i - arrived[at][0]);

  test.each([
    [0, 1, 1.1],
    [100, 8, 13],
  ])("with bursts of %i ms loses its share, %i to %d in a row", (lossBurstMs, least, most) => {
    const arrived = arrivals({ ...LOSSY, lossBurstMs }, "sendOnce");
    const lost = 20_000 - arrived.length;
    expect(Math.abs(lost / 20_000 - 0.05)).toBeLessThan(0.015);
    const inARow = lost / steps(arrived).filter((step) => step > 1).length;
    expect([inARow >= least, inARow <= most]).toEqual([true, true]);
  });

  test("reorders datagrams, and never a socket", () => {
    expect(Math.min(...steps(arrivals({ reorder: 0.1 }, "sendOnce")))).toBeLessThan(0);
    expect(new Set(steps(arrivals({ ...LOSSY, reorder: 0.1 }, "send")))).toEqual(new Set([1]));
  });

  test("holds a socket's messages up behind a lost one, for over a round trip", () => {
    const delays = arrivals(LOSSY, "send").map(([, ms]) => ms);
    expect(delays).toHaveLength(20_000);
    expect(delays.filter((ms) => ms > 25).length / 20_000).toBeGreaterThan(0.25);
    expect(quantile(delays, 0.96)).toBeGreaterThan(25 + 50);
  });

  test.each([{ loss: 5 }, { loss: "5%" }, { reorder: 2 }, { lossBurstMs: 1e-9 }])(
    "is refused with %o",
    (link) =>
      expect(simulate(probe, { link })).rejects.toThrow(`link.${Object.keys(link)} must be`),
  );
});

test("at 5% loss datagrams keep inputs on time and frames even, and a socket does neither", async () => {
  const measure = async (transport) => {
    const delays = [];
    const script = (world) => {
      const { room } = seated(world, { transport, play: undefined, playHz: 20 });
      room.on("confirmed", ({ frame }) => delays.push(world.timeMs - (frame * 1000) / 60));
      world.run(90_000);
    };
    const [{ stats }] = (await play(script, { link: LOSSY })).players;
    const spreadMs = quantile(delays, 0.99) - quantile(delays, 0);
    return { late: stats.lateInputs / stats.inputs, spreadMs, ...stats };
  };
  const [datagrams, socket] = [await measure(transport), await measure("websocket")];
  expect([datagrams.transport, socket.transport, socket.loss]).toEqual([
    transport,
    "websocket",
    null,
  ]);
  expect(datagrams.loss).toBeCloseTo(0.05, 1);
  expect(datagrams.late).toBeLessThanOrEqual(0.005);
  expect(datagrams.spreadMs).toBeLessThanOrEqual(35);
  expect(socket.late).toBeGreaterThan(0.01);
  expect(socket.spreadMs).toBeGreaterThan(60);
});

test("at 30% loss datagrams carry on, where a socket would stall for seconds", () =>
  play((world) => {
    const player = seated(world, { transport, link: { rttMs: 50 }, play: undefined });
    player.setLink({ rttMs: 50, loss: 0.3 });
    const used = new Set();
    player.room.on("confirmed", () => used.add(player.room.stats.transport));
    world.run(30_000);
    expect([...used]).toEqual([transport]);
  }));

test("the first join takes exactly as long as on a socket", async () => {
  const tookMs = [];
  for (const transport of ["websocket", "webtransport"]) {
    await play((world) => {
      const player = world.join({ transport, link: { rttMs: 80 } });
      tookMs.push(runUntil(world, () => player.joined));
    });
  }
  expect(tookMs[1]).toBe(tookMs[0]);
});

test.each([
  ["the default mode", probe],
  ["state mode", openProbeWith({})],
])("in %s, a player whose UDP dies plays on in the same seat, with nothing doubled", (_, game) =>
  play(
    (world) => {
      const player = seated(world, { transport, link: { rttMs: 50 } });
      const { room } = player;
      expect(room.stats.transport).toBe(transport);
      player.blockUdp(3000);
      for (const said of [1, 2, 3]) room.send("say", said);
      expect(runUntil(world, () => player.self().said.length === 3)).toBeLessThan(1100);
      expect(room.stats.transport).toBe("websocket");
      runUntil(world, () => room.stats.transport === transport, 3000);
      expect([player.self().said, room.stats.reconnects]).toEqual([[1, 2, 3], 0]);
      expect(player.events.status).toEqual(["connected"]);
    },
    { game },
  ),
);

test("a hidden tab, whose timers stop, stays on datagrams", () =>
  play((world) => {
    const player = seated(world, { transport, link: LOSSY });
    player.hide(20_000);
    world.run(15_000);
    expect(player.room.stats).toMatchObject({ transport, reconnects: 0 });
  }));

test("a spectator and a late window work over datagrams", () =>
  play(
    (world) => {
      const players = [{ play: undefined }, { spectate: true }].map((options) =>
        seated(world, { transport, ...options }),
      );
      world.run(5000);
      expect(players.map(({ stats }) => stats.transport)).toEqual([transport, transport]);
    },
    { link: { ...LOSSY, lossBurstMs: 30, reorder: 0.1 }, room: { lateWindowFrames: 6 } },
  ));

test.each([0, -3_600_000])(
  "the hello of a page that was reloaded, held up by a loss, does not take the new page's seat, with the server's clock set by %i ms",
  (byMs) =>
    play((world) => {
      const player = world.join({ link: { rttMs: 50 }, play: false });
      world.run(49);
      player.setLink({ rttMs: 4000 });
      world.run(2);
      player.setLink({ rttMs: 50 });
      player.refresh();
      world.run(50);
      world.jumpClock(byMs);
      world.run(3000);
      expect([player.room.status, player.room.error]).toEqual(["connected", null]);
    }),
);
