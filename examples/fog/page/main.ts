import { joinRoom, type RollroomError } from "rollroom/client";
import { axis, bindControls, gamepad, key, touchButton, touchStick } from "rollroom/controls";
import { createOverlay } from "rollroom/overlay";
import game from "../game.ts";
import { drawHud, element, write } from "./hud.ts";
import { Scene } from "./scene.ts";

const LAGGING_DRAW_MS = 100;

/** The worker turns this request into the game's server event. */
function offerMoon(roomId: string): void {
  const path = `/rooms/${encodeURIComponent(roomId)}/moon`;
  element("moon").onclick = () => {
    // Or the next flare would press the button again.
    element("moon").blur();
    // A request that fails leaves the button as it was, to be pressed again.
    fetch(path, { method: "POST" }).catch(() => {});
  };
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

async function play(address: URL): Promise<void> {
  // The address is the invitation. With `join` it makes no room, so one that is cut short leads nowhere.
  const given = address.searchParams.get("room")?.trim();
  const roomId = given || Math.random().toString(36).slice(2, 10);
  const create = !(given && address.searchParams.has("join"));
  if (!given) history.replaceState(null, "", `?join&room=${roomId}`);

  const spectate = address.searchParams.has("spectate");
  const overlay = createOverlay({ parent: element("panel") });
  const { WebSocket } = overlay;
  const room = await joinRoom(game, {
    url: address.origin,
    roomId,
    spectate,
    create,
    resume: true,
    WebSocket,
  });
  // Look for what is in the dark: `room.confirmed.state`, in the console.
  Object.assign(window, { room });
  element("network").onclick = () => {
    element("network").blur();
    if (!overlay.visible) return overlay.show(room);
    // Lag that no one can see must not stay on.
    overlay.setConditions({ latencyMs: 0, jitterMs: 0, stallMs: 0 });
    overlay.hide();
  };
  offerMoon(roomId);

  const canvas = element("wood") as HTMLCanvasElement;
  if (!spectate) {
    const [stick, pad] = [touchStick(canvas), gamepad()];
    bindControls(game, room, {
      x: [axis(key("a", "left"), key("d", "right")), stick.x, pad.leftStick.x],
      y: [axis(key("w", "up"), key("s", "down")), stick.y, pad.leftStick.y],
      flare: [key("space"), touchButton(element("flare")), pad.button("a")],
    });
    element("controls").hidden = false;
  }

  const scene = new Scene(canvas, room);
  let restsUntilMs = 0;
  requestAnimationFrame(function draw(nowMs) {
    if (room.error?.code === "idle") return offerRejoin();
    if (room.status === "closed") {
      write(element("banner"), room.error?.message ?? "You have left the wood.");
      return;
    }
    requestAnimationFrame(draw);
    if (nowMs < restsUntilMs) return;
    const state = room.view();
    scene.draw(state, nowMs);
    drawHud(state, room);
    // A machine that cannot both draw and read its socket gives up some of the drawing.
    if (room.stats.predictionFrames > game.tickRate) restsUntilMs = nowMs + LAGGING_DRAW_MS;
  });
}

play(new URL(location.href)).catch(showFailure);
