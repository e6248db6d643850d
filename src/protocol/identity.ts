import { utf8 } from "../base/bytes.ts";
import { digest, hex } from "../base/digest.ts";
import { fail, RollroomError } from "../base/error.ts";
import type { Game } from "../sim/game-types.ts";
import { SIMULATION_VERSION } from "../sim/simulation.ts";

/** What two ends must share to compute the same match from the same records. */
export interface Identity {
  readonly simulation: number;
  readonly name: string;
  readonly version: number;
  /** Covers the tick rate, the input fields, the names of commands and events, the mode, and lag compensation. */
  readonly fingerprint: string;
}

export function identityOf(game: Game): Identity {
  const { name, version, tickRate, input, commands, events, mode, rewind } = game;
  const shape = [
    tickRate,
    input,
    Object.keys(commands),
    Object.keys(events),
    mode.fingerprint,
    ...(rewind ? [rewind.fingerprint] : []),
  ];
  const fingerprint = hex(digest(utf8(JSON.stringify(shape))));
  return { simulation: SIMULATION_VERSION, name, version, fingerprint };
}

/** The game with the generator that `identity` was made under, since a match keeps its own for life. */
export function withGeneratorOf(game: Game, { fingerprint }: Identity): Game {
  const mode = game.mode.withOtherGenerator?.();
  const other = mode && { ...game, mode };
  return other && identityOf(other).fingerprint === fingerprint ? other : game;
}

/**
 * How long a page that is newer than its server waits. After a deploy, a Durable Object that is in
 * use may run the old code for five minutes.
 */
export const DEPLOY_WAIT_MS = 330_000;

/** The refusal of a page that is newer than its server, which a deploy may yet mend. */
export class AheadOfDeploy extends RollroomError {}

export const isAheadOfDeploy = (error: unknown): boolean => error instanceof AheadOfDeploy;

export function versionMismatch(page: number, server: number): RollroomError {
  const why = `The page has version ${page} of the game and the server has ${server}.`;
  return page < server
    ? new RollroomError("version_mismatch", `${why} Reload the page.`)
    : new AheadOfDeploy("version_mismatch", `${why} Deploy the server.`);
}

/** Refuses a client that could not stay in sync with the room. */
export function checkIdentity(client: Identity, room: Identity): void {
  if (client.name !== room.name) {
    fail("game_mismatch", `This server runs "${room.name}", not "${client.name}". Check the url.`);
  }
  if (client.version !== room.version) throw versionMismatch(client.version, room.version);
  if (client.simulation !== room.simulation) {
    fail(
      "protocol_mismatch",
      "The page and the server were built with releases of Rollroom that simulate differently. Reload the page, or build both with one release.",
    );
  }
  if (client.fingerprint !== room.fingerprint) {
    fail(
      "input_mismatch",
      "The page and the server declare different inputs, commands, events, mode or tickRate. Reload the page, or build both from one game file.",
    );
  }
}
