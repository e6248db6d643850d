// Open batches in virtual time: a process that dies on every frame, while another room writes too.
import { expect, test } from "vitest";
import { OpenBatches, readOpenBatches } from "../../src/hosts/process/sqlite/open-batches.ts";
import { identityOf } from "../../src/protocol/identity.ts";
import { deploymentOf } from "../../src/server/deployment.ts";
import { RoomRunner } from "../../src/server/runner/runner.ts";
import { MemoryStorage } from "../../src/server/runner/storage.ts";
import { prepare } from "../../src/sim/game.ts";
import { defineGame, effect } from "../../src/sim/index.ts";

/** The second of each two comes too soon after the first's write to get one of its own. */
const RINGS = [7, 9, 21, 23];
const game = defineGame({
  name: "bell",
  version: 1,
  tickRate: 60,
  maxPlayers: 1,
  input: {},
  effects: { rang: effect() },
  setup: () => ({}),
  step: (_, ctx) => RINGS.includes(ctx.frame) && ctx.emit("rang"),
});

test("a frame outlives a crash only with its effects, whichever room writes the open batches", async () => {
  await prepare(game);
  let nowMs = 1_800_000_000_000;
  const open = (rows, heard, storage = {}) =>
    new RoomRunner(
      "room",
      deploymentOf(game, { onEffect: { rang: ({ frame }) => void heard.add(frame) }, log() {} }),
      { now: () => nowMs, schedule() {}, storage: Object.assign(new MemoryStorage(), storage) },
      rows,
    );
  const [rows, table, heard, batches] = [new Map(), [], new Set(), new OpenBatches()];
  const db = {
    sql: () => ({
      run: (_, value, format) => value && table.push({ value, format }),
      all: () => table,
    }),
  };
  const runner = open(new Map(), heard, {
    keepOpenBatch: (batch) => batches.note("room", batch),
    write(written, _, deleted) {
      batches.closed("room");
      for (const [key, value] of written) rows.set(key, value);
      for (const key of deleted) rows.delete(key);
    },
  });
  const socket = { send() {}, close() {}, unsentBytes: () => 0 };
  const page = { role: "player", mode: game.mode.name, secret: "a".repeat(32), instance: "a" };
  const hello = { ...page, attempt: 1, returning: false, json: "{}", epoch: 0, frame: 0 };
  const request = {
    hello: { ...identityOf(game), ...hello },
    grant: {},
    create: {},
    waitedMs: 0,
    openForMs: 0,
  };
  runner.join(socket, request);

  for (let frame = 1; frame <= 30; frame++) {
    nowMs += 1000 / game.tickRate + 0.01;
    runner.tick();
    batches.write(db);
    const delivered = new Set(heard);
    const restored = open(
      new Map([...rows, ...(readOpenBatches(db).get("room") ?? [])]),
      delivered,
    );
    await restored.alarm();
    const kept = restored.call({ name: "status", argument: null }).frame;
    expect(kept).toBeGreaterThan(frame - 6);
    expect([...delivered]).toEqual(RINGS.filter((it) => it <= kept));
  }
});
