import { joinRoom, RollroomError } from "rollroom/client";
import { joinByCode, quickMatch, rematch } from "rollroom/lobby";
import { createOverlay } from "rollroom/overlay";
import { webTransport } from "rollroom/webtransport";
import game from "../game.ts";
import type { Result } from "../rules/types.ts";
import { complain, showDoor } from "./door.ts";
import { addressOf, type Destination, linkTo, readLink } from "./links.ts";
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
  const create = !(to.join || to.spectate);
  return joinRoom(game, { ...options, roomId: to.room, spectate: to.spectate, create });
}

function play({ room, guest }: Seats, asked: Destination): void {
  const to = addressOf(room, asked);
  history.replaceState(null, "", linkTo(to));
  const playAgain = async (): Promise<void> => {
    if ("local" in to) {
      for (const seat of [room, guest]) seat?.leave();
      return enter(to);
    }
    // The others expect the player by this name.
    const name = room.confirmed.state.ships.get(room.playerId ?? NaN)?.name;
    play({ room: await rematch(room, { data: { name } }) }, to);
  };
  let hasEnded = false;
  showMatch({ room, guest }, overlay, "code" in to ? to.code : undefined);
  room.on("end", ({ result }) => {
    hasEnded = true;
    showResult(result as Result, room, to, playAgain);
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
