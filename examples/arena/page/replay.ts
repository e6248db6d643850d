import { playReplay } from "rollroom/replay";
import game from "../game.ts";
import { showWaiting } from "./notices.ts";
import { showCaption } from "./show/caption.ts";
import { byId, make } from "./show/dom.ts";
import { Hud } from "./show/hud.ts";
import { Scene } from "./show/scene.ts";
import { playEffects } from "./show/sounds.ts";
import { Synth } from "./show/synth.ts";
import { offerSound } from "./toolbar.ts";
import { type Player, Transport } from "./transport.ts";

/** Any faster, and the sounds are only noise. */
const MAX_AUDIBLE_SPEED = 2;

const synth = new Synth();
const soundIsOn = offerSound(synth);
const picker = byId<HTMLInputElement>("file");
let stopShowing: (() => void) | undefined;
let opening = 0;

function showNotice(title: string, text: string): void {
  const offer = make("button", "offer", "Open a file");
  offer.onclick = () => picker.click();
  stopShowing?.();
  stopShowing = undefined;
  showWaiting(undefined);
  const menu = Object.assign(make("a", "offer", "Menu"), { href: "./" });
  byId("notice").replaceChildren(make("h2", "", title), make("p", "", text), offer, menu);
  byId("notice").hidden = false;
}

const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : `${error}`);
const showFailure = (error: unknown): void => showNotice("This cannot be played", reasonOf(error));

/** A replay that is playing goes on. */
function showUnopened(error: unknown): void {
  if (stopShowing) showCaption(`That cannot be played. ${reasonOf(error)}`);
  else showFailure(error);
}

/** Returns a function that stops it. */
function show(player: Player): () => void {
  const scene = new Scene(byId("field"), player);
  const hud = new Hud(player);
  const transport = new Transport(player, {
    seeking: () => hud.hideWinner(),
    failed: showFailure,
  });
  const stops = [scene.stop, hud.stop, playEffects(player, synth), () => player.close()];
  let request = 0;
  const draw = (): void => {
    request = requestAnimationFrame(draw);
    const muted = !soundIsOn() || player.speed > MAX_AUDIBLE_SPEED;
    if (muted !== synth.muted) synth.muted = muted;
    hud.draw(scene.draw());
    transport.draw();
    const differs = player.desyncFrame !== null && "The game has changed since this was recorded.";
    showWaiting(player.error?.message ?? (differs || undefined));
  };
  draw();
  return () => {
    cancelAnimationFrame(request);
    for (const stop of stops) stop();
    transport.stop();
  };
}

async function open(name: string, source: Blob | Promise<Blob>): Promise<void> {
  const turn = ++opening;
  showWaiting("Loading…");
  const file = await source;
  const player = await playReplay(game, await file.arrayBuffer());
  if (turn !== opening) return player.close();
  stopShowing?.();
  stopShowing = show(player);
  // For trying things in the console.
  Object.assign(window, { player });
  const save = byId<HTMLAnchorElement>("save");
  URL.revokeObjectURL(save.href);
  Object.assign(save, { href: URL.createObjectURL(file), download: `${name}.replay` });
  byId("room-id").textContent = name;
  byId("notice").hidden = true;
  document.body.dataset.role = "viewer";
  if (player.truncated) showCaption("This file is cut short. It plays as far as it goes.");
}

async function download(roomId: string): Promise<Blob> {
  const response = await fetch(`/rooms/${encodeURIComponent(roomId)}/replay`);
  if (response.ok) return response.blob();
  const body = await response.json().catch(() => undefined);
  if (body?.error?.code === "room_not_found") {
    throw new Error(`There is no match "${roomId}". Check the link.`);
  }
  throw new Error(body?.error?.message ?? `The server answered with status ${response.status}.`);
}

/** A match that was played with no server, which its page holds at a `blob:` address. */
const takeFromPage = (address: string): Promise<Blob> =>
  fetch(address).then(
    (response) => response.blob(),
    () => Promise.reject(new Error("The page that played this match has closed.")),
  );

function openFile(file: File | undefined): void {
  if (file) open(file.name.replace(/\.replay$/i, ""), file).catch(showUnopened);
  // So that the same file can be picked again.
  picker.value = "";
}

byId("open").onclick = () => picker.click();
picker.onchange = () => openFile(picker.files?.[0]);
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  openFile(event.dataTransfer?.files[0]);
};

const query = new URLSearchParams(location.search);
const [roomId, file] = [query.get("room")?.trim(), query.get("file")];
if (roomId) open(roomId, download(roomId)).catch(showUnopened);
else if (file) open("local", takeFromPage(file)).catch(showUnopened);
else showNotice("Watch a replay", "Drop a saved match here, or press Replay during one.");
