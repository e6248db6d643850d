export type { Hint } from "../protocol/hint.ts";
export { type ErrorCode, RollroomError } from "../sim/error.ts";
export { type JoinOptions, joinRoom } from "./join.ts";
export type {
  ClientRoom,
  Confirmed,
  Desync,
  EffectHandlers,
  Predicted,
  RoomEvents,
  Stats,
  Status,
} from "./types.ts";
