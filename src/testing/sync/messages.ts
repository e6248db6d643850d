import { messageOf, quietly } from "../../base/error.ts";
import { fromJson } from "../../base/json.ts";
import type { Game } from "../../sim/game-types.ts";
import { checkpointOf, Generator } from "../../sim/math/random.ts";
import { audienceOf, parseMessage } from "../../sim/messages.ts";
import { guess } from "./guess.ts";
import type { Watcher } from "./watcher.ts";

const GUESSES = 4;
/** Each look costs two hashes. */
const EVERY_FRAMES = 7;

/** Puts guessed messages to `messageVisibleTo`, which must neither throw nor change the state. */
export function watchMessages(game: Game): Watcher {
  if (!game.messageVisibleTo) return {};
  const random = new Generator().restore(checkpointOf("messages"));
  const samples: { name: string; json: string }[] = [];
  const notes: string[] = [];
  for (const [name, parser] of Object.entries(game.messages)) {
    const guesses = Array.from({ length: GUESSES }, () => guess(parser, random) ?? "");
    // A guess that the parser refuses is no sample.
    for (const it of guesses)
      quietly(() => samples.push({ name, json: parseMessage(game, name, it) }));
    if (samples.at(-1)?.name === name) continue;
    notes.push(`The message "${name}" was not tested: its parser refused every guess.`);
  }
  return {
    notes,
    frame({ simulation }) {
      const people = simulation.roster.filter(({ player }) => !player.bot);
      if (simulation.frame % EVERY_FRAMES || !people.length || !samples.length) return undefined;
      const { name, json } = random.pick(samples);
      const { player: from } = random.pick(people);
      const before = simulation.hash();
      try {
        audienceOf(simulation, { name, data: fromJson(json), from });
      } catch (thrown) {
        const why = messageOf(Object(thrown).cause);
        return `messageVisibleTo threw on "${name}" from player ${from.id}: ${why}. For spectators, \`to\` is null.`;
      }
      if (simulation.hash() === before) return undefined;
      return "messageVisibleTo changed the room's state. Only read it.";
    },
  };
}
