import type { Game } from "../sim/game-types.ts";
import { wholeStore } from "../sim/state/plain/plain.ts";
import { Filter } from "./state/filter.ts";
import type { StateMode } from "./state/mode.ts";

export type { Filter };

/** Chooses what hides parts of a match from a player, if the game's mode does. */
export function createFilter({ mode, store }: Game): Filter | undefined {
  switch (mode.name) {
    case "inputs":
      return undefined;
    case "state":
      return new Filter(wholeStore(store), mode as StateMode);
  }
}
