// The game that docs/lobby.md gives for ready-up and teams, played through a queue.
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { blocksOf, writeFiles } from "../docs/blocks.ts";
import { scratchFolder } from "../support/processes.ts";
import { startCluster } from "./cluster.ts";

async function recipe() {
  const { code } = blocksOf("docs/lobby.md").find(({ name }) => name === "tug.ts");
  const folder = scratchFolder();
  onTestFinished(folder.remove);
  const source = code.replace('"rollroom"', JSON.stringify(resolve("src/sim/index.ts")));
  writeFiles(folder.path, [["tug.ts", source]]);
  return (await import(join(folder.path, "tug.ts"))).default;
}

test("the match waits for everyone, keeps a party on one side, and then takes no newcomer", async () => {
  const cluster = await startCluster({ game: await recipe() });
  const party = { id: "us", size: 2 };
  const rooms = [await cluster.seat("casual"), await cluster.seat("casual")];
  const friends = [party, party].map(() => cluster.queue("casual", { party }).promise);
  rooms.push(...(await cluster.settle(Promise.all(friends))));
  const [first, ...others] = rooms;
  for (const room of others) room.send("ready", true);
  await cluster.run(1000);
  expect(first.confirmed.state.teams).toBeNull();
  first.send("ready", true);
  await cluster.run(1000);
  expect(first.confirmed.state.teams).toEqual([
    [3, 4],
    [1, 2],
  ]);

  rooms[1].leave();
  await cluster.run(1000);
  expect((await cluster.seat("casual")).id).not.toBe(first.id);
  const ends = [];
  first.on("end", ({ result }) => ends.push(result));
  for (let pulls = 0; !ends.length && pulls < 30; pulls++) {
    first.setInput({ pull: true });
    await cluster.run(100);
  }
  expect(ends).toEqual([{ winners: [1, 2] }]);
});
