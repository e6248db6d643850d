import type { Journal } from "../../storage/journal.ts";
import type { Deliveries } from "../backend/deliveries.ts";
import type { MatchParts, RoomMode } from "../mode.ts";
import type { Activity } from "./activity.ts";
import type { Connections } from "./connections.ts";
import type { Durability } from "./durability.ts";
import type { FrameClock } from "./frame-clock.ts";
import type { FrameMaker } from "./frame-maker.ts";
import type { Removals } from "./removals.ts";
import type { SharedClock } from "./shared-clock.ts";
import type { Sleep } from "./sleep.ts";

/** The parts of a match that making and committing its frames takes. */
export interface LoopParts extends MatchParts {
  readonly journal: Journal;
  readonly deliveries: Deliveries;
  readonly durability: Durability;
  readonly connections: Connections;
  readonly mode: RoomMode;
  readonly sleep: Sleep;
  readonly activity: Activity;
  readonly removals: Removals;
  readonly maker: FrameMaker;
  readonly clock: FrameClock;
  readonly sharedClock: SharedClock | undefined;
}
