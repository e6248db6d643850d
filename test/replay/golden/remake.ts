// Records the golden replays that are named, or all of them. Only the arena's should ever need it
// without a new SIMULATION_VERSION or REPLAY_FORMAT: the others stand for files that users keep.
import { writeFileSync } from "node:fs";
import { links, simulate } from "rollroom/testing";
import * as games from "./games.ts";

const PAYLOADS = { arena: { bots: [{ name: "Ace", aggression: 1 }, {}, {}] }, plain: { map: "é" } };

/** Joins, a command, a lost link, a crash and a leave. */
function script(world, game) {
  const players = Array.from({ length: game.maxPlayers }, (_, i) =>
    world.join({ joinAfterMs: 700 * i, playHz: 3 }),
  );
  const run = (frames) => world.run((1000 * frames) / game.tickRate);
  run(500);
  for (const name in game.commands) players[0].room.send(name, "Zoë 🚀");
  players[1].cut(3000);
  run(300);
  world.crash(200);
  run(200);
  players[2].room.leave();
  run(1300);
}

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(games)) {
  const game = new Map(Object.entries(games)).get(name);
  if (!game) throw new Error(`There is no golden "${name}". Use ${Object.keys(games).join(", ")}.`);
  const { problems, replay } = await simulate(game, {
    seed: name,
    link: links.wifi,
    payload: PAYLOADS[name],
    script: (world) => script(world, game),
  });
  if (problems.length) throw new Error(problems.join("\n"));
  const bytes = await replay();
  writeFileSync(`test/replay/golden/${name}.replay`, bytes);
  console.log(`${name}.replay: ${bytes.length} bytes`);
}
