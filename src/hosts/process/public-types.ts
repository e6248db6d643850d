// The types that the Bun, Deno and Node entry points export.
export type { RoomSummary } from "../../room/summary.ts";
export type { FoundRooms, RoomQuery } from "../../server/find-rooms.ts";
export type * from "../../server/public-types.ts";
export type { RoomServer, ServeOptions } from "./serve.ts";
export type { Server } from "./server.ts";
