import { joinRoom, type RollroomError } from "rollroom/client";
import { axis, bindControls, gamepad, key, touchButton, touchStick } from "rollroom/controls";
import { createOverlay } from "rollroom/overlay";
import game, { MOTES, type State } from "../game.ts";
import { colourOf, Painter } from "./painter.ts";

/** A rollback runs every predicted frame again, and these frames are not cheap. */
const MAX_PREDICTION_FRAMES = 12;
const FRAME_MS = 1000 / game.tickRate;
/** The most of its time that a page spends drawing, so that a slow machine keeps up with the room. */
const DRAWING_SHARE = 0.5;
const LAGGING_SHARE = 0.1;

const element = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;
const number = (value: number): string => Math.round(value).toLocaleString("en");

function showStatus(text: string): void {
  Object.assign(element("status"), { textContent: text, hidden: !text });
}

function showScores({ beacons }: State, playerId: number | null): void {
  const rows = beacons.flatMap((beacon, slot) => {
    if (!beacon) return [];
    const row = document.createElement("li");
    const name = beacon.playerId === playerId ? "You" : `Player ${beacon.playerId}`;
    row.textContent = `${name}: ${number(beacon.motes)}`;
    row.style.color = colourOf(slot);
    return row;
  });
  element("scores").replaceChildren(...rows);
}

function offerRejoin(): void {
  const link = Object.assign(document.createElement("a"), { href: "", text: "Rejoin" });
  showStatus("No one was playing. ");
  element("status").append(link);
}

/** Says why there is no match, and offers a new one. */
function showFailure({ code, message }: RollroomError): void {
  const link = Object.assign(document.createElement("a"), { href: "./", text: "New match" });
  const why = code === "room_not_found" ? "There is no such match. Check the link." : message;
  element("status").replaceChildren(`${why} `, link);
}

async function play(address: URL): Promise<void> {
  // The address is the invitation. With `join` it makes no room, so one that is cut short leads nowhere.
  const given = address.searchParams.get("room")?.trim();
  const roomId = given || Math.random().toString(36).slice(2, 10);
  const create = !(given && address.searchParams.has("join"));
  if (!given) history.replaceState(null, "", `?join&room=${roomId}`);

  const spectate = address.searchParams.has("spectate");
  const overlay = createOverlay({ parent: element("panel") });
  const room = await joinRoom(game, {
    url: location.origin,
    roomId,
    spectate,
    create,
    resume: true,
    maxPredictionFrames: MAX_PREDICTION_FRAMES,
    WebSocket: overlay.WebSocket,
  });
  // For trying things in the console.
  Object.assign(window, { room });
  showStatus("");
  element("network").onclick = () => {
    if (!overlay.visible) return overlay.show(room);
    // Lag that no one can see must not stay on.
    overlay.setConditions({ latencyMs: 0, jitterMs: 0, stallMs: 0 });
    overlay.hide();
  };

  if (!spectate) {
    const pad = gamepad();
    const thumb = touchStick(element("field"));
    bindControls(game, room, {
      x: [axis(key("a", "left"), key("d", "right")), thumb.x, pad.leftStick.x],
      y: [axis(key("w", "up"), key("s", "down")), thumb.y, pad.leftStick.y],
      blast: [key("space"), touchButton(element("blast")), pad.button("a")],
    });
    element("controls").hidden = false;
  }

  room.on("status", (status) => {
    if (room.error?.code === "idle") offerRejoin();
    else if (status === "closed") showStatus(room.error?.message ?? "You left the room.");
    else showStatus(status === "reconnecting" ? "Reconnecting…" : "");
  });

  let before = { bytes: room.stats.bytesReceived, atMs: performance.now() };
  setInterval(() => {
    const now = { bytes: room.stats.bytesReceived, atMs: performance.now() };
    const rate = (1000 * (now.bytes - before.bytes)) / (now.atMs - before.atMs);
    element("figures").textContent = `${number(MOTES)} motes on ${number(rate)} bytes a second`;
    before = now;
  }, 1000);

  const painter = new Painter(element("field") as HTMLCanvasElement);
  let newest = { frame: 0, sinceMs: 0 };
  let restsUntilMs = 0;
  const draw = (nowMs: number): void => {
    if (room.status !== "closed") requestAnimationFrame(draw);
    const startMs = performance.now();
    if (startMs < restsUntilMs) return;
    const state = room.view();
    const { frame } = room.predicted;
    if (frame !== newest.frame) newest = { frame, sinceMs: nowMs };
    painter.draw(state, Math.max(0, 1 - (nowMs - newest.sinceMs) / FRAME_MS), room.playerId);
    showScores(state, room.playerId);
    const lagging = room.stats.predictionFrames >= MAX_PREDICTION_FRAMES;
    restsUntilMs =
      startMs + (performance.now() - startMs) / (lagging ? LAGGING_SHARE : DRAWING_SHARE);
  };
  requestAnimationFrame(draw);
}

play(new URL(location.href)).catch(showFailure);
