import type { RollroomError } from "rollroom/client";
import { showCaption } from "./caption.ts";

/** For a request that failed. A room that has closed has a notice of its own. */
export function showRefusal({ code, message }: RollroomError): void {
  if (code !== "closed" && code !== "room_ended") showCaption(message);
}
