export type { ListedRoom, Listing, Party, RoomPage, Waiting } from "../../protocol/lobby.ts";
export {
  type CreateRoomOptions,
  createRoom,
  type JoinByCodeOptions,
  joinByCode,
} from "./codes.ts";
export { type ListRoomsOptions, listRooms } from "./list.ts";
export { type QuickMatchOptions, quickMatch } from "./quick-match.ts";
export { type RematchOptions, rematch } from "./rematch.ts";
export type { RequestOptions } from "./request.ts";
