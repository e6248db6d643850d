import type { CreateRoomMode } from "../room/mode.ts";
import { InputsRoom } from "./inputs/room.ts";
import { isStateMode } from "./state/mode.ts";
import { StateRoom } from "./state/room/state-room.ts";

/** Chooses the room's half of the game's mode. Only hosts import this, so no page bundles one. */
export const createRoomMode: CreateRoomMode = (parts) => {
  const { mode } = parts.room.game;
  return isStateMode(mode) ? new StateRoom(parts, mode) : new InputsRoom(parts);
};
