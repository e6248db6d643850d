import type { ClientMode, ClientParts } from "../client-sdk/mode.ts";
import { InputsClient } from "./inputs/client.ts";
import type { StateMode } from "./state/mode.ts";

/** Chooses the client's half of the game's mode. */
export function createClientMode(parts: ClientParts): ClientMode {
  const { mode } = parts.game;
  switch (mode.name) {
    case "inputs":
      return new InputsClient(parts);
    case "state":
      // The game brings this half with it, so that the pages of other games do not bundle it.
      return (mode as StateMode).createClient(parts);
  }
}
