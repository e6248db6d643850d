// Needed after a change to a game, or to the version of Rapier.
import { writeFileSync } from "node:fs";
import { simulate } from "../../../src/testing/index.ts";
import * as games from "./games.ts";

for (const [name, game] of Object.entries(games)) {
  if (!process.argv.includes(name)) continue;
  const players = [{}, { joinAfterMs: 1000 }];
  const { problems, replay } = await simulate(game, { seed: name, players, durationMs: 4000 });
  if (problems.length) throw new Error(problems.join("\n"));
  writeFileSync(`test/rapier/golden/${name}.replay`, await replay());
}
