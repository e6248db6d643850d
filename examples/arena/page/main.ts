import { joinRoom, RollroomError } from "rollroom/client";
import { joinByCode, quickMatch, rematch } from "rollroom/lobby";
import { createOverlay } from "rollroom/overlay";
import { webTransport } from "rollroom/webtransport";
import game from "../game.ts";
import type { Result } from "../rules/types.ts";
import { complain, showDoor } from "./door.ts";
import { type Destination, linkTo, readLink } from "./links.ts";
import { type Seats, startLocal } from "./local.ts";
import { showMatch } from "./match.ts";
import { showClosed, showResult, showWaiting } from "./notices.ts";
import type { Room } from "./room.ts";
import { recall } from "./settings.ts";
import { byId } from "./show/dom.ts";

const overlay = createOverlay({ parent: byId("panel") });
const pilot = () => ({ name: recall("name") });

function join(to: Exclude<Destination, { local: string }>): Promise<Room> {
  const { WebSocket } = overlay;
  const transport = webTransport();
  const options = { url: location.origin, resume: true, data: pilot(), WebSocket, transport };
  if ("queue" in to) return quickMatch(game, { ...options, queue: to.queue });
  if ("code" in to) return joinByCode(game, { ...options, ...to });
  // A spectator who made a room would watch an empty field.
  return joinRoom(game, {
    ...options,
    roomId: to.room,
    spectate: to.spectate,
    create: !to.spectate,
  });
}

function play({ room, guest }: Seats, to: Destination): void {
  const playAgain = async (): Promise<void> => {
    if ("local" in to) {
      for (const seat of [room, guest]) seat?.leave();
      return enter(to);
    }
    const next = await rematch(room, { data: pilot() });
    // A tab that came by the queue is led back to its match by that.
    const nextLink = "queue" in to ? to : { room: next.id };
    history.replaceState(null, "", linkTo(nextLink));
    play({ room: next }, nextLink);
  };
  let hasEnded = false;
  showMatch({ room, guest }, overlay, "code" in to ? room.id : undefined);
  room.on("end", ({ result }) => {
    hasEnded = true;
    const again = () => playAgain().catch((error) => showClosed(error, to));
    showResult(result as Result, room, to, again);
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

function enter(to: Destination): void {
  showWaiting("queue" in to ? "Finding a match…" : "Joining…");
  const seats: Promise<Seats> =
    "local" in to ? startLocal(to.local, pilot().name) : join(to).then((room) => ({ room }));
  seats.then(
    (seats) => play(seats, to),
    (error) => refused(error, to),
  );
}

// A page on plain http has no service workers, and then needs the network to load.
navigator.serviceWorker?.register("offline.js").catch(console.warn);

// A page that comes back from the browser's history has left its room, or lost its socket.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

const to = readLink();
if (to) enter(to);
else showDoor();
