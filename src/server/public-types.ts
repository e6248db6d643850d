// The types that every host's entry point exports.

export type { QueueMatch, QueueOptions, Queues, RatingWindow } from "../matchmaking/queues.ts";
export type { Hint } from "../protocol/hint.ts";
export type { MatchEffect, MatchEnd, MatchPlayer, PlayerMessage } from "../room/backend/reports.ts";
export type { RoomFigures } from "../room/figures.ts";
export type { EventReceipt, RejectedEvent, ServerEvent } from "../room/match/events.ts";
export type { RoomState } from "../room/match/room-state.ts";
export type { ServerMessage } from "../room/match/server-message.ts";
export type { RoomStatus } from "../room/match/status.ts";
export type { RoomOptions } from "../room/options.ts";
export type { Grant } from "../room/seats/grant.ts";
export type { KickReceipt, KickRequest } from "../room/seats/kicks.ts";
export type { ReplayRange } from "../storage/export-replay.ts";
export type {
  Access,
  AdminAccess,
  Authorize,
  AuthorizeAdmin,
  Decision,
} from "./admission/access.ts";
export type { RoomApi } from "./api.ts";
export type { LogEntry } from "./log/entries.ts";
export type { NewRoomOptions } from "./new-room.ts";
export type { MessageVerdict, ServerOptions } from "./options.ts";
