// Stores a room as this release does, in releases/VERSION, for every later release to open.
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { localRoom } from "rollroom/local";
import { simulate } from "rollroom/testing";
import { RUNTIMES, scratchFolder, until } from "../support/processes.ts";
import { game, giftsIn } from "./game.ts";
import { ask, dumpCluster, enter, ROOM_PATH, replayOf, startServer, startWorker } from "./hosts.ts";
import { keepFeatures } from "./keep-features.ts";
import { keepTurns } from "./keep-turns.ts";
import { scenery } from "./scenery.ts";
import { FIRST_GIFT, ROOM_ID } from "./story.ts";

const target = `test/kept/releases/${JSON.parse(readFileSync("package.json", "utf8")).version}`;
if (existsSync(target)) throw new Error(`${target} is frozen. Raise the version in package.json.`);
const folder = scratchFolder();
const writeJson = (name, value) =>
  writeFileSync(`${folder.path}/${name}`, `${JSON.stringify(value, null, 2)}\n`);

/** Two seats and one that was given up, a gift that was applied and one that is yet to come. */
async function play(server) {
  await ask(server, "/rooms", { id: ROOM_ID, seed: 7, payload: { map: "é" } });
  const rooms = [];
  for (const name of ["Ada", "Zoë", "Gone"]) rooms.push(await enter(server, { data: { name } }));
  const [ada, zoe, gone] = rooms;
  gone.leave();
  ada.setInput({ add: true });
  const send = async (event) => (await ask(server, `${ROOM_PATH}/events`, event)).json();
  const first = await send(FIRST_GIFT);
  await until(() => ada.confirmed.state.players.get(1).count && giftsIn(ada.confirmed.state)[0]);
  // Long enough for a snapshot, which writes the tape, and for batches of frames after it.
  const frame = ada.confirmed.frame + 420;
  await until(() => ada.confirmed.frame > frame + 90);
  const second = await send({ name: "gift", data: 7, frame: frame + 240 });
  const facts = {
    resumeKeys: [ada.resumeKey, zoe.resumeKey],
    frame,
    giftFrames: [first.frame, second.frame],
  };
  return { facts, leave: () => rooms.map((room) => room.leave()) };
}

const worker = await startWorker();
const object = await play(worker);
writeJson("durable-object.json", await (await ask(worker, "/rows")).json());
writeFileSync(`${folder.path}/match.replay`, await replayOf(worker));
object.leave();
await worker.close();

async function onProcess(storage, signal) {
  const server = await startServer("bun", RUNTIMES.bun, storage);
  const { facts, leave } = await play(server);
  await server.kill(signal);
  leave();
  return facts;
}
const onCluster = (name, signal) =>
  dumpCluster(`${folder.path}/${name}`, (url) => onProcess(url, signal));
const sqlite = await onProcess(`${folder.path}/data`, "SIGTERM");
const postgres = await onCluster("postgres.sql", "SIGKILL");
const handedOver = await onCluster("handed-over.sql", "SIGTERM");

const local = await localRoom(game, { seed: 7, payload: { map: "é" }, data: { name: "Ada" } });
const guest = await local.addPlayer({ data: { name: "Zoë" } });
guest.setInput({ add: true });
local.sendEvent({ name: "gift", data: 500 });
await until(() => local.confirmed.frame > 60);
writeFileSync(`${folder.path}/local.match`, await local.save());
for (const room of [local, guest]) room.leave();

writeJson("facts.json", { object: object.facts, sqlite, postgres, handedOver });
const { replay } = await simulate(scenery, { players: 2, durationMs: 5000 });
writeFileSync(`${folder.path}/scenery.replay`, await replay());
await keepTurns(`${folder.path}/turns`);
await keepFeatures(`${folder.path}/features`);
cpSync(folder.path, target, { recursive: true });
folder.remove();
console.log(`Wrote ${target}. Commit it, and never change it.`);
