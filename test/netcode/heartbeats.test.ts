import { expect, test } from "vitest";
import { HEARTBEAT_MS } from "../../src/protocol/limits.ts";
import { decodeUpstream, PING } from "../../src/protocol/upstream.ts";
import { defineGame, input } from "../../src/sim/index.ts";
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
