import { joinRoom, type RollroomError } from "rollroom/client";
import { axis, bindControls, gamepad, key, touchButton, touchStick } from "rollroom/controls";
import { createOverlay } from "rollroom/overlay";
import game from "../game.ts";
import { WINNING_SCORE } from "../rules/match.ts";
import { HALF_WIDTH, HEIGHT } from "../rules/pitch.ts";
import type { State } from "../rules/types.ts";
import { Confetti } from "./confetti.ts";
import { drawBodies } from "./draw-bodies.ts";
import { drawPitch } from "./draw-pitch.ts";
import { playEffects } from "./effects.ts";
import { KITS, type Pen } from "./pen.ts";

const element = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;
const pen = (element("pitch") as HTMLCanvasElement).getContext("2d") as Pen;
const backdrop = document.createElement("canvas").getContext("2d") as Pen;

function write(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** Both pens draw in metres. */
function fitToCanvas(): void {
  const { clientWidth, clientHeight } = pen.canvas;
  const [width, height] = [clientWidth * devicePixelRatio, clientHeight * devicePixelRatio];
  const scale = Math.min(width / (2 * HALF_WIDTH + 1), height / (HEIGHT + 4));
  for (const each of [pen, backdrop]) {
    Object.assign(each.canvas, { width, height });
    each.setTransform(scale, 0, 0, -scale, width / 2, (height + scale * HEIGHT) / 2);
  }
  drawPitch(backdrop);
  clear();
}

function clear(): void {
  pen.save();
  pen.resetTransform();
  pen.drawImage(backdrop.canvas, 0, 0);
  pen.restore();
}

function headline({ goal, score }: State): string {
  if (!goal) return "";
  const { name } = KITS[goal.team];
  return score[goal.team] >= WINNING_SCORE ? `${name} wins!` : `Goal for ${name}!`;
}

function offerRejoin(): void {
  const link = Object.assign(document.createElement("a"), { href: "", text: "Rejoin" });
  element("banner").replaceChildren("No one was playing. ", link);
}

/** Says why there is no match, and offers a new one. */
function showFailure({ code, message }: RollroomError): void {
  const link = Object.assign(document.createElement("a"), { href: "./", text: "New match" });
  const why = code === "room_not_found" ? "There is no such match. Check the link." : message;
  element("banner").replaceChildren(`${why} `, link);
}

async function play(url: URL): Promise<void> {
  // The address is the invitation. With `join` it makes no room, so one that is cut short leads nowhere.
  const given = url.searchParams.get("room")?.trim();
  const roomId = given || Math.random().toString(36).slice(2, 10);
  const create = !(given && url.searchParams.has("join"));
  if (!given) history.replaceState(null, "", `?join&room=${roomId}`);

  const overlay = createOverlay({ parent: element("panel") });
  const room = await joinRoom(game, {
    url: url.origin,
    roomId,
    create,
    resume: true,
    spectate: url.searchParams.has("spectate"),
    WebSocket: overlay.WebSocket,
  });
  // For trying things in the console.
  Object.assign(window, { room });

  document.body.dataset.role = room.playerId === null ? "spectator" : "player";
  (element("join") as HTMLAnchorElement).search = `join&room=${encodeURIComponent(roomId)}`;
  const pad = gamepad();
  if (room.playerId !== null) {
    bindControls(game, room, {
      x: [
        axis(key("a", "left"), key("d", "right")),
        touchStick(element("stick")).x,
        pad.leftStick.x,
      ],
      jump: [key("w", "up"), touchButton(element("jump")), pad.button("a")],
      kick: [key("space"), touchButton(element("kick")), pad.button("x", "rt")],
    });
  }
  const network = element("network");
  network.onclick = () => {
    const shows = network.getAttribute("aria-pressed") !== "true";
    network.setAttribute("aria-pressed", `${shows}`);
    if (shows) overlay.show(room);
    else {
      // Lag that no one can see must not stay on.
      overlay.setConditions({ latencyMs: 0, jitterMs: 0, stallMs: 0 });
      overlay.hide();
    }
    // Or the next kick would press the button again.
    network.blur();
  };

  const confetti = new Confetti();
  playEffects(room, confetti);
  const draw = (): void => {
    if (room.status === "closed") {
      if (room.error?.code === "idle") offerRejoin();
      else write("banner", room.error?.message ?? "You have left.");
      return;
    }
    requestAnimationFrame(draw);
    clear();
    drawBodies(pen, room.view(), room.playerId);
    confetti.draw(pen);
    // A predicted goal may be taken back, so the score is the confirmed one.
    const { state } = room.confirmed;
    write("left", `${state.score[1]}`);
    write("right", `${state.score[-1]}`);
    write("banner", room.status === "reconnecting" ? "Reconnecting…" : headline(state));
  };
  draw();
}

new ResizeObserver(fitToCanvas).observe(pen.canvas);
play(new URL(location.href)).catch(showFailure);
