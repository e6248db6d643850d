import { expect, test } from "vitest";
import { playTo } from "../../src/playground/probe/past.ts";
import { encodeFrame } from "../../src/protocol/downstream.ts";
import { encodeSnapshot } from "../../src/protocol/snapshot.ts";
import { prepare } from "../../src/sim/game.ts";
import { defineGame } from "../../src/sim/index.ts";
import { checkpointOf } from "../../src/sim/math/random.ts";
import { emptyRecord } from "../../src/sim/record.ts";
import { Simulation } from "../../src/sim/simulation.ts";

/** It stands still until frame 12. */
async function moving(speed) {
  const game = defineGame({
    ...{ name: "past", version: 1, tickRate: 60, maxPlayers: 1, input: {} },
    setup: () => ({ x: 0 }),
    step(state, { frame }) {
      if (frame >= 12) state.x += speed;
    },
  });
  await prepare(game);
  return new Simulation(game).setup(checkpointOf("seed"));
}

test("the playground shows no frame between two hashes that other rules made up", async () => {
  const room = await moving(1);
  const segment = { epoch: 1, frame: 0, snapshot: encodeSnapshot(room.game, room), frames: [] };
  while (room.frame < 35) {
    const record = emptyRecord();
    room.step(record);
    segment.frames.push(encodeFrame({ record, hash: room.frame % 10 ? null : room.hash() }));
  }
  const shown = (live) =>
    [0, 5, 10, 15, 20, 25, 35].map((frame) => playTo(live, segment, frame)?.simulation.state.x);
  expect(shown(await moving(1))).toEqual([0, 0, 0, 4, 9, 14, 24]);
  expect(shown(await moving(2))).toEqual([0, 0, 0, ...Array(4)]);
});
