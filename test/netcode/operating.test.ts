// What keeps a public room cheap and open: in virtual time. test/operating has the real hosts.
import { expect, test } from "vitest";
import { defineGame } from "../../src/sim/index.ts";
import { MAX_STATE_BYTES } from "../../src/sim/limits.ts";
import { openProbeWith, probeRules, probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";

const MODES = [
  ["inputs", probeWith],
  ["state", openProbeWith],
];

/** Joins, and is gone as soon as it is in. */
function dropIn(world) {
  const player = world.join({ play: false });
  runUntil(world, () => player.joined || player.room.error);
  player.closeTab();
  world.run(200);
  return player;
}

test.each([
  ["in a running room", () => {}],
  ["after a restart", (world) => world.restart()],
])("seats that were never played give way to a newcomer %s, and no others", (_, meanwhile) =>
  play(
    (world) => {
      const [tapped, waited] = [seated(world), seated(world)];
      tapped.room.setInput({ tap: true });
      world.run(200);
      tapped.closeTab();
      world.run(2000);
      waited.closeTab();
      dropIn(world);
      dropIn(world);
      meanwhile(world);
      const ids = () => world.status().players.map(({ id }) => id);
      expect(ids()).toEqual([1, 2, 3, 4]);
      seated(world);
      expect(ids()).toEqual([1, 2, 4, 5]);
      seated(world);
      expect(seated(world).room.error.code).toBe("room_full");
      expect(ids()).toEqual([1, 2, 5, 6]);
    },
    { game: probeWith({ maxPlayers: 4 }), expected: [/room_full/] },
  ),
);

test.each(MODES)(
  "in %s mode a forgotten tab is closed after idleMs, and the room stops",
  (_, make) =>
    play(
      (world) => {
        const [active, forgotten] = [seated(world), seated(world)];
        const spectator = seated(world, { spectate: true });
        for (let i = 0; i < 4; i++) {
          active.room.setInput({ tap: true });
          world.run(4000);
        }
        expect(forgotten.room.status).toBe("connected");
        expect(runUntil(world, () => forgotten.room.error)).toBeLessThan(1200);
        world.run(100);
        for (const { room } of [active, forgotten, spectator]) expect(room.error.code).toBe("idle");
        expect([world.status().status, world.server.hasTimer]).toEqual(["sleeping", false]);
        forgotten.refresh();
        world.run(3000);
        expect([forgotten.room.status, forgotten.room.playerId]).toEqual(["connected", 2]);
      },
      { game: make(), room: { idleMs: 5000 } },
    ),
);

test("a room where nothing happens writes a tenth of the rows, and a held key is not nothing", () =>
  play(
    (world) => {
      const player = seated(world);
      const rowsInAMinute = () => {
        world.run(6000);
        const before = world.status().figures.rowsWritten;
        world.run(60_000);
        return world.status().figures.rowsWritten - before;
      };
      player.room.setInput({ x: 1 });
      const holding = rowsInAMinute();
      player.room.setInput({ x: 0 });
      expect(holding).toBeGreaterThan(90);
      expect(rowsInAMinute()).toBeLessThan(holding / 9);

      player.room.setInput({ tap: true });
      world.run(1000);
      world.crash();
      world.run(3000);
      expect(player.self().taps).toBe(1);
    },
    { game: probeWith({ tickRate: 10 }) },
  ));

test("a state that keeps growing is warned of, and stopped at its limit", () => {
  // A store of the game's own, which has no limit of its own.
  const store = {
    copy: (state) => ({ ...state }),
    hash: ({ bytes }) => bytes,
    write: (writer, { bytes }) => writer.blob(new Uint8Array(bytes)),
    read: (reader) => ({ bytes: reader.blob().length }),
  };
  const rules = { name: "hoard", version: 1, tickRate: 10, maxPlayers: 1, input: {} };
  const step = (state) => {
    state.bytes += 150_000;
  };
  const game = { ...defineGame({ ...rules, setup: () => ({ bytes: 0 }), step }), store };
  return play(
    (world) => {
      const player = seated(world);
      runUntil(world, () => player.room.error, 60_000);
      expect(player.room.error.message).toMatch(/state is over its limit/);
      expect(logged(world, "state_growing")[0].bytes).toBeLessThan(MAX_STATE_BYTES / 2);
      expect(logged(world, "game_error")[0].frame * 150_000).toBeLessThan(1.2 * MAX_STATE_BYTES);
    },
    { game, expected: [/over its limit/] },
  );
});

test("a large state that does not grow is not warned of", () => {
  const setup = (ctx) => ({ ...probeRules.setup(ctx), bulk: new Uint8Array(2 << 20) });
  return play(
    (world) => {
      seated(world, { play: undefined });
      world.run(25_000);
      expect(logged(world, "state_growing")).toEqual([]);
    },
    { game: probeWith({ setup, tickRate: 2 }) },
  );
});

test("a page that is newer than its room waits for the deploy, but not for ever", () => {
  const newer = probeWith({ version: 2, migrate: (state) => state });
  return play(
    (world) => {
      const newPage = () => {
        const player = world.join();
        player.refresh(newer);
        return player;
      };
      const tooEarly = newPage();
      expect(runUntil(world, () => tooEarly.room.error, 340_000)).toBeGreaterThan(329_000);
      const early = newPage();
      world.run(5000);
      expect([early.joined, early.room.error]).toEqual([false, null]);
      world.restart(3000, newer);
      runUntil(world, () => early.joined, 5000);
    },
    { expected: [/version_mismatch: .*Deploy the server/] },
  );
});
