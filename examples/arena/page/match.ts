import type { Overlay } from "rollroom/overlay";
import { offerChat } from "./chat.ts";
import { bindArenaControls, bindCouchControls } from "./controls.ts";
import { offerReady } from "./gathering.ts";
import { hasMadeUpId, linkTo } from "./links.ts";
import type { Seats } from "./local.ts";
import { showWaiting } from "./notices.ts";
import { offerPause } from "./pause.ts";
import { offerRename } from "./rename.ts";
import { showCaption } from "./show/caption.ts";
import { byId } from "./show/dom.ts";
import { Hud } from "./show/hud.ts";
import { Scene } from "./show/scene.ts";
import { playEffects } from "./show/sounds.ts";
import { Synth } from "./show/synth.ts";
import { offerLink, offerNetwork, offerSound, toggle } from "./toolbar.ts";
import { linkToViewer } from "./viewer-link.ts";

const synth = new Synth();
let nextDraw = 0;

/** Plays in a room until it closes, and shows it until the next. `code` is the one that it was joined by. */
export function showMatch({ room, guest }: Seats, overlay: Overlay, code?: string): void {
  // For trying things in the console.
  Object.assign(window, { room, guest });
  showWaiting(undefined);
  byId("notice").hidden = true;
  document.body.dataset.role = room.playerId === null ? "spectator" : "player";

  // A screen that two share is no one's own, and shows the whole field.
  const shared = { view: () => room.view(), onEffect: room.onEffect.bind(room), playerId: null };
  const scene = new Scene(byId("field"), guest ? shared : room, { wholeField: !!guest });
  const hud = new Hud(guest ? shared : room);
  const drawGathering = offerReady(room, code);
  // A match in this page has a pause of its own.
  const drawPause = document.body.dataset.local ? undefined : offerPause(room);
  playEffects(room, synth);

  const ship = room.confirmed.state.ships.get(room.playerId ?? NaN);
  const unbind = guest ? bindCouchControls(room, guest) : ship && bindArenaControls(room, scene);
  if (ship) offerRename(room, ship.name);
  if (!document.body.dataset.local) offerChat(room);

  byId("room-id").textContent = code ?? (hasMadeUpId(room) ? "" : room.id);
  const invitation = linkTo(code ? { code } : { join: true, room: room.id });
  offerLink(invitation);
  byId<HTMLAnchorElement>("join").href = invitation;
  linkToViewer(byId("replay"), room);
  byId("home").onclick = () => room.leave();
  const showsGhost = toggle("ghost", false);
  offerNetwork(overlay, room);
  offerSound(synth);

  room.on("hint", ({ channel, payload }) => {
    const { text } = Object(payload);
    if (channel === "commentary" && typeof text === "string") showCaption(text);
  });

  room.on("status", (status) => {
    showWaiting(status === "reconnecting" ? "Reconnecting…" : undefined);
    if (status !== "closed") return;
    unbind?.();
    hud.hideWinner();
  });

  cancelAnimationFrame(nextDraw);
  const draw = (): void => {
    nextDraw = requestAnimationFrame(draw);
    const state = scene.draw(showsGhost() ? room.confirmed.state : undefined);
    hud.draw(state);
    drawGathering(state);
    drawPause?.(state);
  };
  draw();
}
