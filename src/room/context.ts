import type { Identity } from "../protocol/identity.ts";
import type { Game } from "../sim/game-types.ts";
import type { Log } from "../storage/context.ts";
import type { RoomClock } from "./clock.ts";
import type { RoomFigures } from "./figures.ts";
import type { RoomSettings } from "./options.ts";
import type { RoomPort } from "./port.ts";

/** What the parts of one room share. */
export interface RoomContext {
  readonly game: Game;
  readonly identity: Identity;
  readonly settings: RoomSettings;
  readonly port: RoomPort;
  readonly clock: RoomClock;
  readonly figures: RoomFigures;
  readonly log: Log;
}
