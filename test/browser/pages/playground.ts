// A page as a user would write it. It knows nothing of the playground, and names a room of its own.
import { joinRoom } from "rollroom/client";
import { bindControls, key } from "rollroom/controls";
import { gameFor } from "./playground-game.ts";

const game = gameFor(location.hash === "#hidden");
const roomId = location.search.slice(1) || `own${Math.random()}`;
history.replaceState(null, "", `?${roomId}${location.hash}`);
const data = { name: "<img src=x onerror=alert(1)>" };
// Its first try fails, as a return to a seat that has expired does.
const failing = {
  url: location.origin,
  roomId: `gone${Math.random()}`,
  signal: AbortSignal.abort(),
};
await joinRoom(game, failing).catch(() => {});
const room = await joinRoom(game, {
  url: location.origin,
  roomId,
  spectate: false,
  resume: true,
  data,
});
bindControls(game, room, { step: key("d"), spoil: key("x") });
addEventListener("pointerdown", (event) => event.preventDefault());
Object.assign(window, { room });
(function draw() {
  document.body.textContent = `frame ${room.view().frame}`;
  requestAnimationFrame(draw);
})();
