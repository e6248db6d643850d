import { joinRoom } from "rollroom/client";
import WebSocket from "ws";
import { bundleScript, scratchFolder, startProcess } from "../support/processes.ts";
import { startWorkerd } from "../support/workerd.ts";
import { game } from "./game.ts";
import { ROOM_ID } from "./story.ts";

export const ROOM_PATH = `/rooms/${encodeURIComponent(ROOM_ID)}`;

export const startWorker = () => startWorkerd("test/kept/worker.ts");

export async function startServer(RUNTIME, command, DATA_DIR) {
  const folder = scratchFolder();
  const script = await bundleScript("test/kept/server.ts", folder.path);
  return startProcess([...command, script], { RUNTIME, DATA_DIR }).finally(folder.remove);
}

export const enter = ({ url }, options) =>
  joinRoom(game, { url, roomId: ROOM_ID, WebSocket, ...options });

export async function ask({ url }, path, body?, method = body ? "POST" : "GET") {
  const response = await fetch(url + path, { method, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response;
}

export const replayOf = async (server) =>
  new Uint8Array(await (await ask(server, `${ROOM_PATH}/replay`)).arrayBuffer());
