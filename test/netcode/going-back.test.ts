// Rooms that resume from before their last stored frame.
import { describe, expect, test } from "vitest";
import { Reader, Writer } from "../../src/base/bytes.ts";
import { historySettings, PoseHistory } from "../../src/sim/rewind/history.ts";
import { writePlain } from "../../src/sim/state/plain/codec.ts";
import { readBatch, writeStoredFrame } from "../../src/storage/frames.ts";
import { documentNames, getDocument, putDocument } from "../../src/storage/rows.ts";
import { LARGE_STATE, openProbeWith, probeWith } from "../support/games.ts";
import { logged, play, seated } from "../support/play.ts";

const LARGE = { ...LARGE_STATE, tickRate: 20 };

test.each(["stays", "leaves", "is kicked", "is replaced"])(
  "a crash and then a deploy is no problem when a player who joined since the snapshot %s",
  (fate) =>
    play(
      (world) => {
        const next = probeWith({ ...LARGE, version: 2, migrate: (state) => state });
        const players = [seated(world)];
        const other = seated(world);
        if (fate === "stays") players.push(other);
        else if (fate === "is kicked") world.kick({ playerId: 2 });
        else other.room.leave();
        world.run(500);
        if (fate === "is replaced") players.push(seated(world));
        world.crash(0);
        world.restart(0, next);
        for (const player of players) player.refresh(next);
        world.run(2000);
        expect(logged(world, "migrated")).toMatchObject([{ frame: 0 }]);
        expect(players[0].room.confirmed.state.players.size).toBe(players.length);
      },
      { game: probeWith(LARGE) },
    ),
);

test("a stored frame that names an empty slot is damage, and not a change of rules", () =>
  play((world) => {
    const player = seated(world);
    world.run(2000);
    world.crash(100);
    const { rows } = world.server.storage;
    const name = documentNames(rows).findLast((name) => name.startsWith("log"));
    const batch = getDocument(rows, name);
    const [{ record }] = readBatch(batch.bytes);
    const bytes = writeStoredFrame(new Writer(), {
      record: { ...record, leaves: [3] },
      hash: null,
    }).finish();
    putDocument(rows, name, { ...batch, bytes });
    world.run(3000);
    expect(world.logs.filter(({ level }) => level !== "info")).toMatchObject([
      { event: "storage_gap", frame: batch.after },
    ]);
    expect(batch.after).toBeGreaterThan(0);
    expect(player.room.status).toBe("connected");
  }));

test("a snapshot that cannot be read is named as damaged", () =>
  play(
    (world) => {
      const player = seated(world);
      world.restart(100);
      const { rows } = world.server.storage;
      for (const name of documentNames(rows).filter((name) => name.startsWith("snapshot"))) {
        const snapshot = getDocument(rows, name);
        putDocument(rows, name, { ...snapshot, bytes: snapshot.bytes.subarray(0, -1) });
      }
      world.run(3000);
      expect(player.room.error.message).toMatch(/snapshot is damaged/);
    },
    { expected: [/snapshot is damaged/] },
  ));

test.each([
  [null],
  [[1, 2, 3]],
  [[1, [], []]],
  [["1", [], new Map()]],
  [[1, Array(2), new Map()]],
  [[1, [{}], new Map()]],
  [[1, [{ kind: "map", entities: new Map([[1, null]]) }], new Map()]],
  [[1, [], new Map([[1, 5]])]],
])("a pose history of the wrong shape is named as damaged: %j", (stored) => {
  const settings = historySettings({ item: { every: 1, numbers: [], children: [] } }, 10);
  const writer = new Writer();
  writePlain(writer, stored);
  expect(() => PoseHistory.read(settings, new Reader(writer.finish()))).toThrow(/damaged/);
});

describe.each([
  ["small", { tickRate: 20 }],
  ["large", LARGE],
])("with a %s state, a deploy that comes without notice", (size, rules) => {
  const game = probeWith(rules);
  const next = probeWith({ ...rules, version: 2, migrate: (state) => state });

  function deploy(world, player, game) {
    world.crash();
    world.server.game = game;
    player.refresh(game);
  }

  test.each([300, 1500, 2300, 3900])("undoes no tap that the backend heard of, %i ms on", (ms) => {
    const heard = new Map();
    return play(
      (world) => {
        const player = seated(world);
        for (let i = 0; i < ms; i += 100) {
          player.room.setInput({ tap: true });
          world.run(100);
        }
        const { taps } = player.self();
        deploy(world, player, next);
        world.run(3000);
        const kept = player.self().taps;
        expect([...heard.values()]).toEqual(Array.from({ length: kept }, (_, i) => i + 1));
        expect(taps - kept).toBeLessThan(size === "small" ? 10 : 30);
      },
      { game, onEffect: { tapped: ({ key, data }) => heard.set(key, data.count) } },
    );
  });

  test("and without migrate still makes the calls that were owed", () => {
    const heard = [];
    let isUp = false;
    const hear = (what) => (isUp ? heard.push(what) : JSON.parse("down"));
    const ending = probeWith({ ...rules, onLeave: (_, __, ctx) => ctx.end("over") });
    return play(
      (world) => {
        const { room } = seated(world);
        room.setInput({ tap: true });
        room.leave();
        world.run(500);
        world.crash();
        world.server.game = probeWith({ ...rules, version: 2 });
        expect(() => world.status()).toThrow(/Add migrate/);
        isUp = true;
        world.run(10_000);
        expect(heard).toEqual([1, "over"]);
        world.restart(0, ending);
      },
      {
        game: ending,
        onEffect: { tapped: ({ data }) => hear(data.count) },
        onEnd: ({ result }) => hear(result),
      },
    );
  });
});

test("a deploy takes under a second from a small match that has no backend", () =>
  play((world) => {
    const player = seated(world, { play: undefined });
    world.run(3500);
    const { frame } = world.status();
    world.crash();
    world.server.game = probeWith({ version: 2, migrate: (state) => state });
    player.refresh(world.server.game);
    world.run(1000);
    expect(frame - logged(world, "migrated")[0].frame).toBeLessThan(60);
  }));

describe.each([probeWith, openProbeWith])("a crash while no one does anything: %#", (gameWith) => {
  // A bot that held a key would count as play, and have every batch written.
  const game = gameWith({
    tickRate: 10,
    bots: { fillTo: 2, play: () => undefined },
    step(state, ctx) {
      for (const { id, bot } of ctx.players) if (bot) state.players.get(id).x++;
    },
  });

  test.each([
    ["reconnects at once", 0, false],
    ["reconnects after an outage", 30_000, false],
    ["has reloaded", 0, true],
  ])("takes back under a second of the bots' play, for a page that %s", (_, downMs, reloads) =>
    play(
      (world) => {
        const player = seated(world);
        for (const stillMs of [14_000, 24_000, 41_000]) {
          world.run(stillMs - 3000);
          const { rowsWritten } = world.status().figures;
          world.run(3000);
          const { frame, figures } = world.status();
          // Fewer than a row for each batch, so there are frames to make again.
          expect(figures.rowsWritten - rowsWritten).toBeLessThan(4);
          world.crash(downMs);
          if (reloads) player.refresh();
          world.run(downMs + 2000);
          expect(Math.abs(logged(world, "restored").at(-1).frame - frame)).toBeLessThan(10);
        }
        const { state, frame } = player.room.confirmed;
        expect(state.players.get(2).x).toBe(frame);
      },
      { game },
    ),
  );

  test("takes back as little when the first page back has reloaded to a new seat", () =>
    play(
      (world) => {
        const player = seated(world, { resume: false });
        world.run(24_000);
        const { frame } = world.status();
        world.crash(0);
        player.refresh();
        world.run(2000);
        expect(player.room.playerId).not.toBe(1);
        expect(Math.abs(logged(world, "restored").at(-1).frame - frame)).toBeLessThan(10);
      },
      { game },
    ));
});
