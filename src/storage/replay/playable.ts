// What a given game can make of a replay.
import { same } from "../../base/equal.ts";
import { fail, messageOf, RollroomError } from "../../base/error.ts";
import { type Identity, identityOf, withGeneratorOf } from "../../protocol/identity.ts";
import { decodeSnapshot } from "../../protocol/snapshot.ts";
import type { Game } from "../../sim/game-types.ts";
import type { Simulation } from "../../sim/simulation.ts";
import { migrateReplaySnapshot } from "../migrations/index.ts";
import type { ReplayFile, Segment } from "./read.ts";
import { contentOf, within } from "./sections.ts";

function refuse(recorded: Identity, game: Identity): never {
  if (recorded.name !== game.name) {
    const name = JSON.stringify(recorded.name);
    fail("game_mismatch", `The replay is of the game ${name}, not "${game.name}".`);
  }
  if (recorded.version !== game.version) {
    fail(
      "version_mismatch",
      `The replay is of version ${recorded.version} of the game, and this is version ${game.version}. Use the game as it was then.`,
    );
  }
  if (recorded.simulation !== game.simulation) {
    fail(
      "protocol_mismatch",
      `The replay needs a release of Rollroom with simulation version ${recorded.simulation}, and this one has ${game.simulation}.`,
    );
  }
  return fail(
    "input_mismatch",
    "The replay was recorded with other inputs, commands, events, mode or tickRate than the game declares. Use the game as it was then.",
  );
}

/** The game with the generator that its part of the replay was recorded under. */
export function recordedGame(game: Game, { segments }: ReplayFile): Game {
  const segment = segments.findLast(({ identity }) => identity.version === game.version);
  return segment ? withGeneratorOf(game, segment.identity) : game;
}

/**
 * The segments that this build of the game recorded.
 *
 * @throws `game_mismatch`, `version_mismatch`, `protocol_mismatch` or `input_mismatch` if none.
 */
export function playableSegments(game: Game, { segments }: ReplayFile): [Segment, ...Segment[]] {
  const identity = identityOf(game);
  const [first, ...rest] = segments.filter((segment) => same(segment.identity, identity));
  return first ? [first, ...rest] : refuse((segments.at(-1) as Segment).identity, identity);
}

export const snapshotOf = ({ section }: Segment): Promise<Uint8Array> =>
  within(section, async () => migrateReplaySnapshot(section.format, await contentOf(section)));

/** @throws `game_error`: the checksums held, so it is the game that has changed. */
export function restoreFrom(
  simulation: Simulation,
  segment: Segment,
  bytes: Uint8Array,
): Simulation {
  try {
    const moment = decodeSnapshot(simulation.game, bytes);
    if (moment.frame !== segment.frame) throw new Error(`It is of frame ${moment.frame}.`);
    return simulation.restore(moment);
  } catch (cause) {
    const message = `The game cannot read the replay's snapshot of frame ${segment.frame}: ${messageOf(cause)}`;
    throw new RollroomError("game_error", message, { cause });
  }
}
