import { utf8 } from "../base/bytes.ts";
import { digest, hex } from "../base/digest.ts";
import { fail } from "../base/error.ts";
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

const SERVER_IS_OLDER = "Deploy the server.";
/** A deploy reaches pages and rooms at different moments, so a page that is newer waits this long. */
export const DEPLOY_WAIT_MS = 30_000;

/** Whether the page was refused for being newer. By the words, which release 0.1.0 also sends. */
export const isAheadOfDeploy = ({ message }: Error): boolean => message.endsWith(SERVER_IS_OLDER);

/** Refuses a client that could not stay in sync with the room. */
export function checkIdentity(client: Identity, room: Identity): void {
  if (client.name !== room.name) {
    fail("game_mismatch", `This server runs "${room.name}", not "${client.name}". Check the url.`);
  }
  if (client.version !== room.version) {
    const fix = client.version < room.version ? "Reload the page." : SERVER_IS_OLDER;
    fail(
      "version_mismatch",
      `The page has version ${client.version} of the game and the server has ${room.version}. ${fix}`,
    );
  }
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
