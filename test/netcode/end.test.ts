import { expect, test } from "vitest";
import { checkpointOf, Generator } from "../../src/sim/math/random.ts";
import { links, simulate } from "../../src/testing/index.ts";
import { openProbeWith, probeRules, probeWith } from "../support/games.ts";

test.each(Array.from({ length: 16 }, (_, i) => i + 1))(
  "a match that ends amid faults ends once, and on one frame for all who joined: seed %i",
  async (seed) => {
    const random = new Generator().restore(checkpointOf(seed));
    const lastFrame = random.int(30, 100);
    const game = random.pick([probeWith, openProbeWith])({
      tickRate: 15,
      step(state, ctx) {
        probeRules.step(state, ctx);
        if (ctx.frame === lastFrame) ctx.end("over");
      },
    });
    let world;
    const { problems, players } = await simulate(game, {
      seed,
      faults: true,
      durationMs: 12_000,
      players: [false, false, true, true].map((spectate) => ({
        spectate,
        link: random.pick(Object.values(links)),
      })),
      room: {
        sendRateHz: random.pick([15, 2]),
        lateWindowFrames: random.pick([0, 2, 15]),
        hashEveryFrames: random.pick([1, 7]),
        spectatorDelayMs: random.pick([0, 2000, 9000]),
      },
      script: (made) => {
        world = made;
      },
    });
    world.run(30_000);
    // A page that is loaded after the end is turned away.
    expect(problems.filter((problem) => !problem.includes("room_ended"))).toEqual([]);
    for (const { room } of players.filter(({ joined }) => joined)) {
      expect([room.status, room.error, room.confirmed.frame]).toEqual(["closed", null, lastFrame]);
    }
    expect([world.server.ends.length, world.server.hasTimer]).toEqual([1, false]);
  },
);
