import { expect, onTestFinished, test } from "vitest";
import { ProcessRooms } from "../../src/hosts/process/rooms.ts";
import { MemoryStore } from "../../src/hosts/process/store.ts";
import { identityOf } from "../../src/protocol/identity.ts";
import { encodeHello } from "../../src/protocol/upstream.ts";
import { deploymentOf } from "../../src/server/deployment.ts";
import { prepare } from "../../src/sim/game.ts";
import { defineGame, effect } from "../../src/sim/index.ts";
import { until } from "../support/processes.ts";

const game = defineGame({
  name: "bell",
  version: 1,
  tickRate: 60,
  maxPlayers: 1,
  input: {},
  effects: { rang: effect() },
  setup: () => ({}),
  step: (_, ctx) => ctx.frame === 10 && ctx.emit("rang"),
});

test("a process tells the backend of a frame only once that is on the disk", async () => {
  await prepare(game);
  const [syncs, heard] = [[], []];
  const sync = () => new Promise((done) => syncs.push(done));
  const options = { onEffect: { rang: ({ frame }) => heard.push(frame) }, log() {} };
  const caps = { maxRooms: 1, maxStoredRooms: 1, maxMemoryBytes: 1e9, maxStoredBytes: 1e9 };
  const store = Object.assign(new MemoryStore(), { sync });
  const rooms = new ProcessRooms(deploymentOf(game, options), { caps, store });
  onTestFinished(() => rooms.close());
  const socket = { send() {}, close() {}, unsentBytes: () => 0 };
  const page = { role: "player", secret: "s".repeat(32), instance: "i", json: "{}", attempt: 1 };
  rooms
    .connect("a", { caller: { request: new Request("http://a/") }, accept: (take) => take(socket) })
    .received(encodeHello({ ...identityOf(game), ...page, returning: false, epoch: 0, frame: 0 }));
  await until(() => syncs.length || heard.length);
  expect(heard).toEqual([]);
  syncs[0]();
  await until(() => heard.length);
  expect(heard).toEqual([10]);
});
