import type { CreateClientMode } from "../client-sdk/mode.ts";
import { InputsClient } from "./inputs/client.ts";
import { isStateMode } from "./state/mode.ts";

/**
 * Chooses the client's half of the game's mode. A game in state mode brings that half with it, so
 * that the pages of other games do not bundle it.
 */
export const createClientMode: CreateClientMode = (parts) => {
  const { mode } = parts.game;
  return isStateMode(mode) ? mode.createClient(parts) : new InputsClient(parts);
};
