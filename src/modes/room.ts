import type { MatchParts, RoomMode } from "../room/mode.ts";
import { InputsRoom } from "./inputs/room.ts";
import type { StateMode } from "./state/mode.ts";
import { StateRoom } from "./state/room/state-room.ts";

/** Chooses the room's half of the game's mode. Only hosts import this, so no page bundles one. */
export function createRoomMode(parts: MatchParts): RoomMode {
  const { mode } = parts.room.game;
  switch (mode.name) {
    case "inputs":
      return new InputsRoom(parts);
    case "state":
      return new StateRoom(parts, mode as StateMode);
  }
}
