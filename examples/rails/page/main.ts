import { joinRoom, type RollroomError } from "rollroom/client";
import { axis, bindControls, key, pointer, touchStick } from "rollroom/controls";
import { createOverlay } from "rollroom/overlay";
import game, { type Shot } from "../game.ts";
import { WIDTH } from "../rules/field.ts";
import type { Runner } from "../rules/runners.ts";
import { killCam } from "./kill-cam.ts";
import * as paint from "./paint.ts";

const RAIL_MS = 450;
const REWOUND_MS = 2500;
const NEWS_MS = 4000;

const byId = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;

function write(id: string, text: string): void {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

function offerRejoin(): void {
  const link = Object.assign(document.createElement("a"), { href: "", text: "Rejoin" });
  byId("banner").replaceChildren("No one was playing. ", link);
}

/** Says why there is no match, and offers a new one. */
function showFailure({ code, message }: RollroomError): void {
  const link = Object.assign(document.createElement("a"), { href: "./", text: "New match" });
  const why = code === "room_not_found" ? "There is no such match. Check the link." : message;
  byId("banner").replaceChildren(`${why} `, link);
}

async function play(address: URL): Promise<void> {
  // The address is the invitation. With `join` it makes no room, so one that is cut short leads nowhere.
  const given = address.searchParams.get("room")?.trim();
  const roomId = given || Math.random().toString(36).slice(2, 10);
  const create = !(given && address.searchParams.has("join"));
  if (!given) history.replaceState(null, "", `?join&room=${roomId}`);

  const overlay = createOverlay({ parent: byId("panel") });
  const { WebSocket } = overlay;
  const room = await joinRoom(game, {
    url: address.origin,
    roomId,
    create,
    resume: true,
    WebSocket,
  });
  // For trying things in the console.
  Object.assign(window, { room });
  byId("network").onclick = () => {
    if (!overlay.visible) return overlay.show(room);
    // Lag that no one can see must not stay on.
    overlay.setConditions({ latencyMs: 0, jitterMs: 0, stallMs: 0 });
    overlay.hide();
  };
  const rewoundSwitch = byId("rewound") as HTMLInputElement;

  let ownOnScreen = { x: 0, y: 0 };
  const mouse = pointer(paint.canvas);
  const [moveStick, aimStick] = [touchStick(byId("move")), touchStick(byId("aim"))];
  bindControls(game, room, {
    x: [axis(key("a", "left"), key("d", "right")), moveStick.x],
    y: [axis(key("w", "up"), key("s", "down")), moveStick.y],
    aim: [mouse.angle(() => ownOnScreen), aimStick.angle],
    fire: [mouse.left, key("space")],
  });
  // A thumb aims, and fires as it lifts.
  byId("aim").onpointerup = () => room.setInput({ fire: true });

  // A predicted shot is drawn at once. The room's verdict replaces it, or takes it away.
  const shots = new Set<{ shot: Shot; atMs: number }>();
  room.onEffect("shot", {
    play(shot) {
      const shown = { shot, atMs: performance.now() };
      shots.add(shown);
      return shown;
    },
    confirm: (shown, shot) => Object.assign(shown, { shot }),
    cancel: (shown) => shots.delete(shown),
  });
  let news = { text: "", untilMs: 0 };
  room.onEffect("won", {
    play: ({ team }) => {
      news = { text: `${team ? "Red" : "Blue"} wins`, untilMs: performance.now() + NEWS_MS };
    },
  });
  const replayDeath = killCam(room);

  const nameOf = ({ id, slot, isBot }: Runner): string =>
    id === room.playerId ? "You" : `${isBot ? "Bot" : "Player"} ${slot + 1}`;

  requestAnimationFrame(function draw() {
    if (room.error?.code === "idle") return offerRejoin();
    if (room.status === "closed") return write("banner", room.error?.message ?? "You have left.");
    requestAnimationFrame(draw);
    const { runners, scores } = room.view();
    const death = replayDeath();
    let caption = death ? `Kill cam: as ${nameOf(death.shot.from)} saw it` : "";
    if (performance.now() < news.untilMs) caption = news.text;
    write("banner", room.status === "reconnecting" ? "Reconnecting…" : caption);
    for (const [team, score] of scores.entries()) write(`team-${team}`, `${score}`);
    document.body.classList.toggle("kill-cam", !!death);

    paint.paintField();
    const scale = paint.canvas.clientWidth / WIDTH;
    for (const runner of death?.runners ?? runners.values()) {
      const isOwn = runner.id === room.playerId;
      if (isOwn) ownOnScreen = { x: runner.x * scale, y: runner.y * scale };
      if (death ? runner.id === death.shot.from.id : isOwn && runner.health)
        paint.paintSight(runner);
      paint.paintRunner(runner, nameOf(runner));
    }
    if (death?.hasFired) {
      paint.paintRail(death.shot, 0);
      paint.paintHitMarker(death.shot, 0.5);
    }
    for (const shown of shots) {
      const { shot } = shown;
      const ageMs = performance.now() - shown.atMs;
      const isOwn = shot.from.id === room.playerId;
      if (ageMs > REWOUND_MS) shots.delete(shown);
      if (death) continue;
      paint.paintRail(shot, ageMs / RAIL_MS);
      if (isOwn && shot.hit !== null) paint.paintHitMarker(shot, ageMs / RAIL_MS);
    }
    const latest = death?.shot ?? [...shots].findLast(({ shot }) => !shot.from.isBot)?.shot;
    if (latest && rewoundSwitch.checked && death?.hasFired !== false) paint.paintRewound(latest);
  });
}

play(new URL(location.href)).catch(showFailure);
