// Rooms that resume from before their last stored frame.
import { expect, test } from "vitest";
import { Reader, Writer } from "../../src/base/bytes.ts";
import { historySettings, PoseHistory } from "../../src/sim/rewind/history.ts";
import { writePlain } from "../../src/sim/state/plain/codec.ts";
import { readBatch, writeStoredFrame } from "../../src/storage/frames.ts";
import { documentNames, getDocument, putDocument } from "../../src/storage/rows.ts";
import { probeWith } from "../support/games.ts";
import { logged, play, seated } from "../support/play.ts";

test.each(["stays", "leaves", "is kicked", "is replaced"])(
  "a crash and then a deploy is no problem when a player who joined since the snapshot %s",
  (fate) =>
    play((world) => {
      const next = probeWith({ version: 2, migrate: (state) => state });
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
    }),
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
