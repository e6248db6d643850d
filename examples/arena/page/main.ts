import { joinRoom, RollroomError } from "rollroom/client";
import { joinByCode, quickMatch, rematch } from "rollroom/lobby";
import { createOverlay } from "rollroom/overlay";
import game from "../game.ts";
import type { Result } from "../rules/types.ts";
import { complain, showDoor } from "./door.ts";
import { type Destination, linkTo, readLink } from "./links.ts";
import { showMatch } from "./match.ts";
import { showClosed, showResult, showWaiting } from "./notices.ts";
import type { Room } from "./room.ts";
import { recall } from "./settings.ts";
import { byId } from "./show/dom.ts";

const overlay = createOverlay({ parent: byId("panel") });
const pilot = () => ({ name: recall("name") });

function enter(to: Destination): Promise<Room> {
  const { WebSocket } = overlay;
  const options = { url: location.origin, resume: true, data: pilot(), WebSocket };
  if ("queue" in to) return quickMatch(game, { ...options, queue: to.queue });
  if ("code" in to) return joinByCode(game, { ...options, code: to.code });
  // A spectator who made a room would watch an empty field.
  return joinRoom(game, {
    ...options,
    roomId: to.room,
    spectate: to.spectate,
    create: !to.spectate,
  });
}

function play(room: Room, to: Destination): void {
  const playAgain = async (): Promise<void> => {
    const next = await rematch(room, { data: pilot() });
    // A tab that came by the queue is led back to its match by that.
    const nextLink = "queue" in to ? to : { room: next.id };
    history.replaceState(null, "", linkTo(nextLink));
    play(next, nextLink);
  };
  let hasEnded = false;
  showMatch(room, overlay, "code" in to ? room.id : undefined);
  room.on("end", ({ result }) => {
    hasEnded = true;
    showResult(result as Result, room, () => playAgain().catch((error) => showClosed(error, to)));
  });
  room.on("status", (status) => status === "closed" && !hasEnded && showClosed(room.error, to));
}

function refused(error: unknown, to: Destination): void {
  const code = error instanceof RollroomError && error.code;
  if ("code" in to && (code === "room_not_found" || code === "rate_limited")) {
    showDoor(to.code);
    complain(
      code === "room_not_found" ? "No room has that code." : "Too many wrong codes. Wait a little.",
    );
  } else {
    showClosed(error, to);
  }
}

// A page that comes back from the browser's history has left its room, or lost its socket.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

const to = readLink();
if (to) {
  showWaiting("queue" in to ? "Finding a match…" : "Joining…");
  enter(to).then(
    (room) => play(room, to),
    (error) => refused(error, to),
  );
} else {
  showDoor();
}
