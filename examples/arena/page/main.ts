import { joinRoom } from "rollroom/client";
import { createOverlay } from "rollroom/overlay";
import game from "../game.ts";
import { bindArenaControls } from "./controls.ts";
import { linkTo, readLink } from "./links.ts";
import { showClosed, showWaiting } from "./notices.ts";
import { recall } from "./settings.ts";
import { showCaption } from "./show/caption.ts";
import { byId } from "./show/dom.ts";
import { Hud } from "./show/hud.ts";
import { Scene } from "./show/scene.ts";
import { playEffects } from "./show/sounds.ts";
import { Synth } from "./show/synth.ts";
import { offerLink, offerRename, offerSound, toggle } from "./toolbar.ts";

async function play(roomId: string, spectate: boolean): Promise<void> {
  const overlay = createOverlay();
  const room = await joinRoom(game, {
    url: location.origin,
    roomId,
    spectate,
    resume: true,
    data: { name: recall("name") },
    WebSocket: overlay.WebSocket,
  });
  // For trying things in the console.
  Object.assign(window, { room });
  showWaiting(undefined);
  document.body.dataset.role = spectate ? "spectator" : "player";

  const scene = new Scene(byId("field"), room);
  const hud = new Hud(room);
  const synth = new Synth();
  playEffects(room, synth);

  const ship = room.confirmed.state.ships.get(room.playerId ?? NaN);
  const unbind = ship && bindArenaControls(room, scene);
  if (ship) offerRename(ship.name, (name) => room.status !== "closed" && room.send("rename", name));

  offerLink(linkTo(roomId));
  byId<HTMLAnchorElement>("replay").search = `room=${encodeURIComponent(roomId)}`;
  const showsGhost = toggle("ghost", false);
  toggle("network", false, (on) => (on ? overlay.show(room) : overlay.hide()));
  offerSound(synth);

  room.on("hint", ({ channel, payload }) => {
    const { text } = Object(payload);
    if (channel === "commentary" && typeof text === "string") showCaption(text);
  });

  room.on("status", (status) => {
    showWaiting(status === "reconnecting" ? "Reconnecting…" : undefined);
    if (status !== "closed") return;
    unbind?.();
    showClosed(room.error, roomId);
  });

  const draw = (): void => {
    if (room.status !== "closed") requestAnimationFrame(draw);
    const ghost = showsGhost() ? room.confirmed.state : undefined;
    hud.draw(scene.draw(ghost));
  };
  draw();
}

const { roomId, spectate } = readLink();
byId("room-id").textContent = roomId;
play(roomId, spectate).catch((error) => showClosed(error, roomId));
