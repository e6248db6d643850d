import { expect, test } from "vitest";
import { defineGame, input } from "../../src/sim/index.ts";
import { play } from "../support/play.ts";

const FREEZE_MS = 1500;
const game = defineGame({
  ...{ name: "still", version: 1, tickRate: 60, maxPlayers: 2, input: { x: input.axis() } },
  setup: () => ({}),
  step() {},
});

const FREEZES = {
  "the page, between two events"(world, player) {
    world.run(100);
    player.freeze(FREEZE_MS);
  },
  "the page, in a listener"(world, player) {
    const stop = player.room.on("status", () => {
      stop();
      // The page's other events must wait until the listener has returned.
      player.freeze(FREEZE_MS + 1);
      world.run(FREEZE_MS);
    });
  },
  "the server, with the hello waiting"(world) {
    world.run(30);
    world.freeze(FREEZE_MS);
  },
};

/** The most that the client is off the room's frame, from 0.4 s to 8 s after the freeze. */
function offsetAfter(world, player) {
  world.run(FREEZE_MS + 500);
  const offsets = Array.from({ length: 40 }, () => {
    world.run(200);
    return Math.abs(player.room.predicted.frame - world.status().frame);
  });
  return Math.max(...offsets);
}

test.each(Object.keys(FREEZES))("a freeze at the start, of %s, leaves the lead as it is", (name) =>
  play(
    (world) => {
      const player = world.join({ link: { rttMs: 50 } });
      FREEZES[name](world, player);
      // Half the round trip, the margin and a frame come to 3.1 frames.
      expect(offsetAfter(world, player)).toBeLessThanOrEqual(3);
    },
    { game },
  ),
);

test("a spectator who freezes while joining is not left behind", () =>
  play(
    (world) => {
      world.join();
      const spectator = world.join({ link: { rttMs: 50 }, spectate: true });
      world.run(50);
      spectator.freeze(FREEZE_MS);
      expect(offsetAfter(world, spectator)).toBeLessThanOrEqual(4);
    },
    { game },
  ));
