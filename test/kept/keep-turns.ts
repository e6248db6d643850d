// Stores the two rooms of turns.ts on every kind of storage, while their backend is down.
import { mkdirSync, writeFileSync } from "node:fs";
import { joinRoom } from "rollroom/client";
import WebSocket from "ws";
import { encodeVisibility } from "../../src/protocol/upstream.ts";
import { RUNTIMES, until } from "../support/processes.ts";
import { ask, dumpCluster, replayOf, startServer, startWorker } from "./hosts.ts";
import { ASLEEP, ENDED, turns } from "./turns.ts";

const KIND = "turns-backend-down";

async function play(server) {
  let newest;
  class Noted extends WebSocket {
    constructor(...args) {
      super(...args);
      newest = this;
    }
  }
  const enter = (roomId, token) =>
    joinRoom(turns, { url: server.url, roomId, token, WebSocket: Noted });

  const [ada, gone, banned] = [
    await enter(ASLEEP, "ada"),
    await enter(ASLEEP, "gone"),
    await enter(ASLEEP, "banned"),
  ];
  await gone.request("say", "bye");
  gone.leave();
  await ask(server, `/rooms/${ASLEEP}/kick`, { userId: "banned", ban: true, reason: "Rude." });
  const zoe = await enter(ASLEEP, "zoë");
  // Only a page in a browser says this by itself.
  newest.send(encodeVisibility(true));
  await zoe.request("say", "").catch(() => {});
  await zoe.request("say", "é 🚀");
  await until(() => ada.timeMs > ada.confirmed.state.timeMs + 2000);
  await ada.request("say", "later");
  await until(() => ada.timeMs > ada.confirmed.state.timeMs + 1000);

  const last = await enter(ENDED, "ada");
  await last.request("say", "end");
  await until(() => last.status === "closed");
  const { frame, state } = ada.confirmed;
  const leave = () => [ada, zoe, banned].map((room) => room.disconnect());
  return { facts: { frame, timeMs: state.timeMs }, leave };
}

export async function keepTurns(folder) {
  mkdirSync(folder, { recursive: true });
  const writeJson = (name, value) =>
    writeFileSync(`${folder}/${name}`, `${JSON.stringify(value, null, 2)}\n`);

  const worker = await startWorker(KIND);
  const object = await play(worker);
  for (const id of [ASLEEP, ENDED]) {
    writeJson(`${id}.json`, await (await ask(worker, `/rows?id=${id}`)).json());
  }
  writeFileSync(`${folder}/match.replay`, await replayOf(worker, ASLEEP));
  object.leave();
  await worker.close();

  const onProcess = async (storage) => {
    const server = await startServer("bun", RUNTIMES.bun, storage, KIND);
    const { facts, leave } = await play(server);
    await server.kill("SIGTERM");
    leave();
    return facts;
  };
  const sqlite = await onProcess(`${folder}/data`);
  const postgres = await dumpCluster(`${folder}/postgres.sql`, onProcess);
  writeJson("facts.json", { object: object.facts, sqlite, postgres });
}
