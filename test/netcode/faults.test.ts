import { describe, expect, test } from "vitest";
import { simulate } from "../../src/testing/index.ts";
import { faultRun } from "../support/fault-run.ts";
import { probe } from "../support/games.ts";
import { seated } from "../support/play.ts";

test.each([0, 50, 100, 150])(
  "matches converge after random faults, seeds %i and the next 49",
  async (first) => {
    for (let seed = first; seed < first + 50; seed++) {
      expect((await faultRun(seed)).problems, `npm run soak -- --from ${seed} --seeds 1`).toEqual(
        [],
      );
    }
  },
);

describe("the checkers notice", () => {
  const commit = (world, changes) => {
    const { epoch, frame } = world.server.lastCommit;
    const record = {
      leaves: [],
      joins: [],
      links: [],
      events: [],
      commands: [],
      inputs: [],
      ...changes,
    };
    for (const checker of world.checkers)
      checker.committed?.({ ...world.server.lastCommit, epoch, frame, hash: 0, record });
  };

  test.each([
    [
      "a frame with two states",
      (world) => commit(world, {}),
      /committed frame \d+ of epoch 1 twice/,
    ],
    [
      "a press that nobody made",
      (world) => commit(world, { inputs: [{ slot: 0, patch: [0, 0, 1] }] }),
      /more often/,
    ],
    [
      "a second join",
      (world) => commit(world, { joins: [{ slot: 1, id: 1 }] }),
      /joined a second time/,
    ],
    [
      "a lost press",
      (_, { room }) => room.setInput(Object.create({ tap: true })),
      /lost tap 1 times/,
    ],
    [
      "a queue without bound",
      (_, { connection }) => Object.assign(connection.down, { bytesInFlight: 1e9 }),
      /over its limit/,
    ],
    [
      "a failure inside the server, though the players come back from it",
      (world) => {
        const { write } = world.server.storage;
        world.server.storage.write = () => {
          world.server.storage.write = write;
          throw new Error("The disk is full.");
        };
        world.run(1000);
      },
      /The server failed: Error: The disk is full/,
    ],
    ["a client that never returns", (_, player) => player.cut(1e9), /did not catch up/],
  ])("%s", async (_, sabotage, problem) => {
    const { problems } = await simulate(probe, {
      script: (world) => void sabotage(world, seated(world)),
    });
    expect(problems).toContainEqual(expect.stringMatching(problem));
  });
});
