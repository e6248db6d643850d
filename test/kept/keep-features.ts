// Stores a match of each game in features.ts, on both kinds of storage and as a local match.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { quickMatch } from "rollroom/lobby";
import { localRoom } from "rollroom/local";
import WebSocket from "ws";
import { RUNTIMES, until } from "../support/processes.ts";
import { castOf, FEATURE_GAMES } from "./features.ts";
import { ask, replayOf, startServer, startWorker } from "./hosts.ts";

async function playFor(room, frames) {
  const end = room.confirmed.frame + frames;
  await until(() => {
    room.setInput({ aim: room.confirmed.frame / 40, fire: room.confirmed.frame % 8 < 4 });
    return room.confirmed.frame >= end;
  });
}

/** One party is in the last snapshot. Another party, a leave and a new bot are in the log after it. */
async function play(game, { url }) {
  const enter = (name, party?) =>
    quickMatch(game, { url, queue: "all", WebSocket, party, data: { name } });
  const pair = async (...names) => {
    const party = { id: `party-of-${names[0]}`, size: 2 };
    return Promise.all(names.map((name) => enter(name, party)));
  };
  const [ada, zoe] = await pair("Ada", "Zoë");
  await playFor(ada, 400);
  const rooms = [ada, zoe, ...(await pair("Bo", "Cy"))];
  const gone = await enter("Gone");
  const isIn = () => ada.confirmed.state.runners.has(gone.playerId);
  if (gone.id !== ada.id) throw new Error("The queue parted the players. Try again.");
  await until(isIn);
  gone.leave();
  await until(() => !isIn());
  await playFor(ada, 30);
  const { frame, state } = ada.confirmed;
  const facts = { roomId: ada.id, resumeKey: ada.resumeKey, frame, cast: castOf(state) };
  return { facts, ada, leave: () => rooms.map((room) => room.leave()) };
}

async function keep(kind, game, folder) {
  mkdirSync(folder, { recursive: true });
  const writeJson = (name, value) =>
    writeFileSync(`${folder}/${name}`, `${JSON.stringify(value, null, 2)}\n`);

  const worker = await startWorker(kind);
  const object = await play(game, worker);
  // A Durable Object has only whole batches.
  await playFor(object.ada, 60);
  const { roomId } = object.facts;
  writeJson("durable-object.json", await (await ask(worker, `/rows?id=${roomId}`)).json());
  writeFileSync(`${folder}/match.replay`, await replayOf(worker, roomId));
  object.leave();
  await worker.close();

  // Killed, so that its last frames are in the open batches alone.
  const server = await startServer("bun", RUNTIMES.bun, `${folder}/data`, kind);
  const sqlite = await play(game, server);
  await server.kill();
  sqlite.leave();
  // SQLite folds its log into the file as the last connection closes.
  const fold = `const db = new (require("node:sqlite").DatabaseSync)(process.argv[1]);
    db.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA wal_checkpoint(TRUNCATE)"); db.close();`;
  execFileSync(RUNTIMES.bun[0], ["-e", fold, `${folder}/data/rooms.sqlite`]);

  const local = await localRoom(game, { seed: 7, data: { name: "Ada" } });
  await playFor(local, 60);
  writeFileSync(`${folder}/local.match`, await local.save());
  const { frame, state } = local.confirmed;
  const saved = { frame, cast: castOf(state) };
  local.leave();
  writeJson("facts.json", { object: object.facts, sqlite: sqlite.facts, local: saved });
}

export async function keepFeatures(folder) {
  for (const [kind, game] of Object.entries(FEATURE_GAMES))
    await keep(kind, game, `${folder}/${kind}`);
}
