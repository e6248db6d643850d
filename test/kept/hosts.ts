import { existsSync, readdirSync } from "node:fs";
import { joinRoom } from "rollroom/client";
import WebSocket from "ws";
import { dump, startPostgres } from "../cluster/postgres.ts";
import { bundleScript, scratchFolder, startProcess } from "../support/processes.ts";
import { startWorkerd } from "../support/workerd.ts";
import { game } from "./game.ts";
import { ROOM_ID } from "./story.ts";

export const ROOM_PATH = `/rooms/${encodeURIComponent(ROOM_ID)}`;

/** The versions of the releases that kept this file or folder. */
export const releasesWith = (name) =>
  readdirSync("test/kept/releases").filter((it) => existsSync(`test/kept/releases/${it}/${name}`));

/** served.ts has the kinds. Without one, a host runs the plain game. */
export const startWorker = (kind = "") =>
  startWorkerd("test/kept/worker.ts", { define: { KIND: JSON.stringify(kind) } });

export async function startServer(RUNTIME, command, DATA_DIR, KIND = "") {
  const folder = scratchFolder();
  const script = await bundleScript("test/kept/server.ts", folder.path);
  return startProcess([...command, script], { RUNTIME, DATA_DIR, KIND }).finally(folder.remove);
}

/** Has `use` fill a new database, and writes all of it to `path`. */
export async function dumpCluster(path, use) {
  const { url, stop } = await startPostgres();
  try {
    const result = await use(url);
    dump(url, path);
    return result;
  } finally {
    await stop();
  }
}

export const enter = ({ url }, options) =>
  joinRoom(game, { url, roomId: ROOM_ID, WebSocket, ...options });

export async function ask({ url }, path, body?, method = body ? "POST" : "GET") {
  const response = await fetch(url + path, { method, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response;
}

export const replayOf = async (server, roomId = ROOM_ID) =>
  new Uint8Array(
    await (await ask(server, `/rooms/${encodeURIComponent(roomId)}/replay`)).arrayBuffer(),
  );
