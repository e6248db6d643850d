import { hex } from "../base/digest.ts";
import type { Expectations } from "../client-sdk/mode.ts";
import type { Game } from "../sim/game-types.ts";
import { FilterAudit } from "./state/audit.ts";
import { stateExpectations } from "./state/expected.ts";
import type { StateMode } from "./state/mode.ts";

const SAME_HASH: Expectations = {
  of: (_, hash) => (client) => hash === null || client.confirmed.hash === hex(hash),
};

/** Chooses the mode's side of `simulate`'s agreement checker. */
export function expectationsFor(game: Game, report: (problem: string) => void): Expectations {
  switch (game.mode.name) {
    case "inputs":
      return SAME_HASH;
    case "state":
      return stateExpectations(game, report);
  }
}

/** Chooses what the sync test checks of a mode's own rules, if the mode has any. */
export function auditFor(game: Game): FilterAudit | undefined {
  switch (game.mode.name) {
    case "inputs":
      return undefined;
    case "state":
      return new FilterAudit(game, game.mode as StateMode);
  }
}
