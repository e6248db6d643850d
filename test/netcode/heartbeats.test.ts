import { expect, test, vi } from "vitest";
import { Client } from "../../src/client-sdk/client.ts";
import { ASLEEP, decodeDownstream, FRAMES, PONG } from "../../src/protocol/downstream.ts";
import { HEARTBEAT_MS } from "../../src/protocol/limits.ts";
import { decodeUpstream, PING } from "../../src/protocol/upstream.ts";
import { defineGame, input } from "../../src/sim/index.ts";
import { Peer } from "../../src/stream/peer.ts";
import { play, seated } from "../support/play.ts";

/** A WebSocket's header and mask. */
const FRAMING_BYTES = 6;

const game = defineGame({
  ...{ name: "turns", version: 1, tickRate: 60, maxPlayers: 1 },
  input: { direction: input.int(0, 3) },
  setup: () => ({}),
  step() {},
});

/** All that a player sends in ten seconds of turning every `everyMs`, while the link gets slower. */
async function turning(everyMs) {
  const sent = [];
  const { players } = await play(
    (world) => {
      const player = seated(world, { link: { rttMs: 40 } });
      const { connection, room } = player;
      const { send } = connection;
      connection.send = (bytes) => {
        sent.push({ atMs: world.timeMs, size: bytes.length, ...decodeUpstream(bytes, 1e6) });
        send.call(connection, bytes);
      };
      player.setLink({ rttMs: 90 });
      for (let turn = 1; turn * everyMs <= 10_000.5; turn++) {
        room.setInput({ direction: turn % 4 });
        world.run(everyMs);
      }
      connection.send = send;
    },
    { game },
  );
  return { sent, rttMs: players[0].stats.rttMs };
}

test("a player who turns six times a second sends no heartbeat, and under 70 bytes a second", async () => {
  const { sent } = await turning(1000 / 6);
  expect(sent.filter(({ type }) => type === PING)).toEqual([]);
  expect(sent.length).toBe(60);
  expect(sent.reduce((sum, { size }) => sum + size + FRAMING_BYTES, 0) / 10).toBeLessThan(70);
});

test.each([20, 125, 400, 625, 10_000])(
  "turning every %i ms, a player is heard from and times the link twice a second",
  async (everyMs) => {
    const { sent, rttMs } = await turning(everyMs);
    const gaps = sent.slice(1).map(({ atMs }, i) => atMs - sent[i].atMs);
    // A timer is rounded up to a millisecond.
    expect(Math.max(...gaps)).toBeLessThanOrEqual(HEARTBEAT_MS + 1);
    expect(sent.filter(({ pings }) => pings).length).toSatisfy((n) => n >= 19 && n <= 21);
    expect(rttMs).toBeCloseTo(90, 0);
  },
);

test.each([
  ["go with the frames", { sendRateHz: 20 }, false],
  ["do not wait for frames that are far apart", { sendRateHz: 10 }, true],
])("a player's pongs %s, and give the link's own round trip", (_, room, goAlone) =>
  play(
    (world) => {
      const received = vi.spyOn(Client.prototype, "receive");
      const player = seated(world, { link: { rttMs: 90 } });
      received.mockClear();
      world.run(3000);
      const messages = received.mock.calls.map(([bytes]) => decodeDownstream(bytes));
      const pongs = messages.filter(({ pong }) => pong);
      expect(pongs.map(({ type }) => type)).toEqual(Array(6).fill(goAlone ? PONG : FRAMES));
      expect(pongs.some(({ pong }) => pong.heldMs > 2)).toBe(!goAlone);
      expect(Math.abs(player.stats.rttMs - 90)).toBeLessThanOrEqual(0.5);
    },
    { game, room },
  ),
);

test("a pong that no frame took along goes ahead of the next", () => {
  const sent = [];
  const peer = new Peer({ send: (bytes) => sent.push(decodeDownstream(bytes).pong) }, 60, {}, 0);
  peer.pong(1000, true);
  peer.heardAtMs = 500;
  peer.pong(1500, false);
  expect(sent).toEqual([
    { timeMs: 1000, heldMs: 500 },
    { timeMs: 1500, heldMs: 0 },
  ]);
});

test("a pong that no frame took along goes before its peer rests, and may leave memory", () => {
  const sent = [];
  const peer = new Peer({ send: (bytes) => sent.push(decodeDownstream(bytes)) }, 60, {}, 0);
  peer.pong(1000, true);
  peer.rest(1750, 750);
  peer.pong(2000, false);
  expect(sent).toEqual([
    { type: PONG, pong: { timeMs: 1000, heldMs: 750 } },
    { type: ASLEEP, timeMs: 1750 },
    { type: PONG, pong: { timeMs: 2000, heldMs: 0 } },
  ]);
});
