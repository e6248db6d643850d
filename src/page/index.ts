export { type ErrorCode, RollroomError } from "../base/error.ts";
export type {
  ClientRoom,
  Confirmed,
  Desync,
  EffectHandlers,
  EffectInfo,
  PlayOptions,
  Predicted,
  RequestOptions,
  RequestResult,
  RoomEvents,
  Stats,
  Status,
} from "../client-sdk/types.ts";
export type { MessageOutcome } from "../protocol/chat.ts";
export type { Hint } from "../protocol/hint.ts";
export { copyState } from "./copy-state.ts";
export { type JoinOptions, joinRoom } from "./join.ts";
export type { Token, WebSocketClass } from "./web-socket.ts";
