import { joinRoom } from "rollroom/client";
import { bindControls, gamepad, key, pointer, touchButton } from "rollroom/controls";
import game from "../game.ts";
import { MAX_NAME_LENGTH } from "../rules/parsers.ts";
import { offerChat } from "./chat.ts";
import { byId } from "./dom.ts";
import { drawField } from "./field.ts";
import { showHud } from "./hud.ts";

const HUD_MS = 500;

function showStatus(text: string): void {
  Object.assign(byId("status"), { textContent: text, hidden: !text });
}

async function play(name: string): Promise<void> {
  const roomId = new URL(location.href).searchParams.get("room")?.trim() || "world";
  const room = await joinRoom(game, { url: location.origin, roomId, data: { name }, resume: true });
  // A seat that is resumed has the name that it joined with.
  room.send("rename", { name });
  // For trying things in the console.
  Object.assign(window, { room });
  showStatus("");
  byId("hud").hidden = false;

  const pad = gamepad();
  bindControls(game, room, {
    aim: [pointer(byId("field")).angle(), pad.leftStick.angle],
    split: [key("space"), touchButton(byId("split")), pad.button("a")],
  });
  offerChat(room);
  room.on("status", (status) => {
    if (status !== "closed") return showStatus(status === "connected" ? "" : "Reconnecting…");
    const again = Object.assign(document.createElement("a"), { href: "", text: "Play again" });
    showStatus(room.error?.code === "idle" ? "No one was playing." : (room.error?.message ?? ""));
    byId("status").append(again);
  });

  let hudAtMs = 0;
  const draw = (nowMs: number): void => {
    if (room.status === "closed" || room.playerId === null) return;
    requestAnimationFrame(draw);
    const view = room.view();
    drawField(view, room.playerId, nowMs);
    if (nowMs < hudAtMs) return;
    hudAtMs = nowMs + HUD_MS;
    showHud(view, room.playerId);
  };
  requestAnimationFrame(draw);
}

const [door, nameBox] = [byId("door"), byId<HTMLInputElement>("name")];
nameBox.maxLength = MAX_NAME_LENGTH;
door.onsubmit = (event) => {
  event.preventDefault();
  door.hidden = true;
  showStatus("Joining…");
  play(nameBox.value).catch((error: Error) => {
    door.hidden = false;
    showStatus(error.message);
  });
};
