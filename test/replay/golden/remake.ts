// Records the arena's golden replay again, and those that have no file yet. The others stand for
// files that users keep, and are never written twice.
import { existsSync, writeFileSync } from "node:fs";
import { links, simulate } from "rollroom/testing";
import * as games from "./games.ts";

const PAYLOADS = { arena: { bots: [{ name: "Ace", aggression: 1 }, {}, {}] }, plain: { map: "é" } };

/** A player who draws, so that their inputs carry stamps. */
const aimed = (room, random) => {
  room.view();
  room.setInput({ aim: 6 * random.next(), fire: random.next() < 0.5, spray: random.next() < 0.2 });
};

/** Joins, a command, a lost link, a crash and a leave. */
function script(world, game) {
  const players = Array.from({ length: game.maxPlayers }, (_, i) =>
    world.join({ joinAfterMs: 700 * i, playHz: 3, ...(game.rewind && { play: aimed }) }),
  );
  const run = (frames) => world.run((1000 * frames) / game.tickRate);
  run(500);
  for (const name in game.commands) {
    players[0].room.send(name, ["ready", "pause"].includes(name) || "Zoë 🚀");
  }
  players[1].cut(3000);
  run(300);
  world.crash(200);
  run(200);
  players[2].room.leave();
  run(1300);
}

for (const [name, game] of Object.entries(games)) {
  const path = `test/replay/golden/${name}.replay`;
  if (name !== "arena" && existsSync(path)) continue;
  const { problems, replay } = await simulate(game, {
    seed: name,
    link: links.wifi,
    payload: PAYLOADS[name],
    script: (world) => script(world, game),
  });
  if (problems.length) throw new Error(problems.join("\n"));
  const bytes = await replay();
  writeFileSync(path, bytes);
  console.log(`${name}.replay: ${bytes.length} bytes`);
}
