export { type ErrorCode, RollroomError } from "../sim/error.ts";
export { type JoinOptions, joinRoom } from "./join.ts";
export type {
  ClientRoom,
  Confirmed,
  EffectHandlers,
  Predicted,
  RoomEvents,
  Stats,
  Status,
} from "./types.ts";
