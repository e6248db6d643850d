import type { StateOf } from "rollroom";
import { joinRoom } from "rollroom/client";
import { axis, bindControls, key, touchStick } from "rollroom/controls";
import game from "./game.ts";

const canvas = document.querySelector("canvas") as HTMLCanvasElement;
const notice = document.querySelector("output") as HTMLOutputElement;
const rejoin = document.querySelector("button") as HTMLButtonElement;
const pen = canvas.getContext("2d") as CanvasRenderingContext2D;

function disc({ x, y }: { x: number; y: number }, radius: number, color: string): void {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fillStyle = color;
  pen.fill();
}

function draw(state: StateOf<typeof game>, me: number | null): void {
  pen.setTransform(canvas.width / 600, 0, 0, canvas.height / 400, 0, 0);
  pen.clearRect(0, 0, 600, 400);
  pen.font = "bold 14px system-ui";
  pen.textAlign = "center";
  disc(state.coin, 8, "gold");
  for (const [id, player] of state.players) {
    if (id === me) disc(player, 19, "white");
    disc(player, 16, `hsl(${id * 137} 70% 70%)`);
    pen.fillStyle = "black";
    pen.fillText(`${player.score}`, player.x, player.y + 5);
  }
}

function showError(error: Error & { code?: string }): void {
  notice.value =
    error.code === "idle" ? "No one is playing, so the room has stopped." : error.message;
  rejoin.hidden = false;
  rejoin.onclick = () => location.reload();
  // A bug also goes to the console, and in development to Vite's overlay.
  if ([undefined, "game_error", "bad_option"].includes(error.code)) reportError(error);
}

async function play(): Promise<void> {
  const roomId = new URLSearchParams(location.search).get("room") || "lobby";
  // With `resume`, a reload keeps the seat.
  const room = await joinRoom(game, { url: location.origin, roomId, resume: true });
  const showStatus = (): void => {
    const seat = `Player ${room.playerId} in room "${room.id}"`;
    notice.value = room.status === "connected" ? seat : `The room is ${room.status}.`;
    if (room.error) showError(room.error);
  };
  room.on("error", reportError);
  room.on("status", showStatus);
  showStatus();

  const stick = touchStick(canvas);
  bindControls(game, room, {
    x: [axis(key("a", "left"), key("d", "right")), stick.x],
    y: [axis(key("w", "up"), key("s", "down")), stick.y],
  });

  requestAnimationFrame(function frame() {
    draw(room.view(), room.playerId);
    requestAnimationFrame(frame);
  });
}

function start(): void {
  play().catch((error) => {
    if (!["unreachable", "restarting", "timeout"].includes(error.code)) return showError(error);
    notice.value = error.message;
    setTimeout(start, 1000);
  });
}
start();
