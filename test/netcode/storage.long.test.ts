import { describe, expect, test } from "vitest";
import { Writer } from "../../src/base/bytes.ts";
import { digest } from "../../src/base/digest.ts";
import { input } from "../../src/sim/index.ts";
import { getDocument, putDocument } from "../../src/storage/rows.ts";
import { links } from "../../src/testing/index.ts";
import { probeRules, probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";

const back = (world, player, epoch = 2) =>
  runUntil(world, () => player.room.status === "connected" && player.room.confirmed.epoch >= epoch);

test("whenever the server is killed, players are back within two seconds and under one is lost", () =>
  play((world) => {
    const players = [
      seated(world, { link: links.cable, play: undefined }),
      seated(world, { link: { rttMs: 200 } }),
    ];
    for (let epoch = 2; epoch < 40; epoch++) {
      world.run(world.random.int(0, 3000));
      const { frame } = world.status();
      const downMs = world.random.pick([0, 500, 20_000, 90_000]);
      world.crash(downMs);
      world.run(downMs);
      expect(back(world, players[0], epoch) + back(world, players[1], epoch)).toBeLessThan(2000);
      expect(frame - logged(world, "restored").at(-1).frame).toBeLessThan(60);
      expect(players[0].events.reset.at(-1).epoch).toBe(epoch);
    }
    expect(players.map(({ room }) => room.playerId)).toEqual([1, 2]);
  }));

test("an outage of the server that is longer than the grace costs no seat", () =>
  play(
    (world) => {
      const player = seated(world);
      world.crash(20_000);
      world.run(25_000);
      expect([player.room.status, player.room.playerId]).toEqual(["connected", 1]);
    },
    { room: { graceMs: 8000, emptyGraceMs: 8000 } },
  ));

test("a player who was welcomed keeps the id through a crash in the same instant", () =>
  play((world) => {
    for (let id = 1; id <= 6; id++) {
      const player = world.join();
      runUntil(world, () => player.joined);
      world.crash();
      back(world, player, id + 1);
      expect(player.room.playerId).toBe(id);
    }
  }));

test("a running room writes under two rows a second, of a set that does not grow", () =>
  play((world) => {
    for (let i = 0; i < 4; i++) seated(world, { play: undefined, maxPredictionFrames: 0 });
    world.run(20_000);
    const live = () =>
      [...world.server.storage.rows.keys()].filter((key) => !key.startsWith("tape")).length;
    const before = [world.status().figures.rowsWritten, live()];
    world.run(100_000);
    expect((world.status().figures.rowsWritten - before[0]) / 100).toBeLessThan(2);
    expect(live()).toBe(before[1]);
  }));

describe("damage", () => {
  const tear = (bytes) => bytes.slice(0, bytes.length >> 1);
  const flip = (bytes) => bytes.map((byte, i) => (i === bytes.length >> 1 ? byte ^ 4 : byte));

  test.each([tear, flip, () => undefined])(
    "to any one row falls back to a good point: %#",
    async (damage) => {
      let keys = [""];
      for (let i = 0; i < keys.length; i++) {
        await play((world) => {
          const player = seated(world, { play: undefined });
          world.run(12_000);
          const { frame } = world.status();
          world.crash(100);
          const { rows } = world.server.storage;
          keys = [...rows.keys()].filter((key) => !key.startsWith("tape"));
          const bytes = damage(rows.get(keys[i]));
          if (bytes) rows.set(keys[i], bytes);
          else rows.delete(keys[i]);

          back(world, player);
          expect(player.room.playerId).toBe(1);
          const lostFrames = frame - logged(world, "restored")[0].frame;
          expect(lostFrames, keys[i]).toBeLessThan(keys[i].startsWith("log") ? 360 : 60);
          if (bytes)
            expect(logged(world, "storage_damaged")).toMatchObject([
              { level: "error", document: keys[i].slice(0, -2) },
            ]);
          // What was written over the damage is sound in its turn.
          world.run(2000);
          world.crash();
          back(world, player, player.room.confirmed.epoch + 1);
          expect(player.room.confirmed.frame).toBeGreaterThan(frame - lostFrames + 60);
        });
      }
      expect(keys.length).toBeGreaterThan(15);
    },
  );

  test("to the newer copy of the meta, after a torn write, uses no epoch twice", () =>
    play((world) => {
      const player = seated(world);
      const { rows } = world.server.storage;
      const older = rows.get("meta:1/0");
      world.crash();
      back(world, player, 2);
      world.crash(100);
      rows.set("meta:0/0", flip(rows.get("meta:0/0"))).set("meta:1/0", older);
      world.run(2000);
      expect(logged(world, "restored").map(({ epoch }) => epoch)).toEqual([2, 3]);
    }));

  test("to the newer snapshot leaves the older one in place until there is another", () =>
    play((world) => {
      const player = seated(world, { play: undefined });
      world.run(7000);
      world.crash(100);
      const { rows } = world.server.storage;
      const [older, newer] = ["snapshot:0", "snapshot:1"].sort(
        (a, b) => getDocument(rows, a).generation - getDocument(rows, b).generation,
      );
      const good = getDocument(rows, older);
      rows.set(`${newer}/0`, flip(rows.get(`${newer}/0`)));
      back(world, player);
      expect(getDocument(rows, older)).toEqual(good);
      expect(getDocument(rows, newer).generation).toBeGreaterThan(good.generation);
    }));

  test.each([
    ["no seats", (meta) => ({ ...meta, seats: undefined })],
    ["a seat that is none", (meta) => ({ ...meta, seats: [null] })],
  ])("behind the checksum, such as a meta with %s, falls back to the other copy", (_, change) =>
    play((world) => {
      const player = seated(world);
      world.crash(100);
      const { rows } = world.server.storage;
      putDocument(rows, "meta:0", change(getDocument(rows, "meta:0")));
      back(world, player);
      expect(player.room.playerId).toBe(1);
      expect(logged(world, "storage_damaged")).toMatchObject([{ document: "meta:0" }]);
    }),
  );

  test("to both snapshots, or a format from the future, refuses the room and keeps its rows", async () => {
    const future = new Writer().uint(99).blob(new Uint8Array(1)).finish();
    const sealed = () =>
      new Writer()
        .u32(digest(future) >>> 0)
        .raw(future)
        .finish();
    for (const [replace, problem] of [
      [flip, /room_corrupt/],
      [sealed, /room_incompatible: .*format 99/],
    ]) {
      await play(
        (world) => {
          seated(world);
          world.crash(100);
          const { rows } = world.server.storage;
          for (const [key, bytes] of rows)
            if (key.startsWith("snapshot")) rows.set(key, replace(bytes));
          const kept = new Map(rows);
          world.run(30 * 86_400_000);
          expect(rows).toEqual(kept);
        },
        { expected: [problem] },
      );
    }
  });
});

describe("a deploy", () => {
  /** Plays for a while, deploys `game` by killing the server, and reloads the page. */
  function deploy(world, game) {
    const player = seated(world);
    player.room.setInput({ tap: true, gear: 5 });
    world.run(7000);
    world.crash();
    world.server.game = game;
    player.refresh(game);
    world.run(1000);
    return player;
  }

  test("with a raised version goes through migrate, once", () =>
    play((world) => {
      const migrate = (state, from) => ({
        ...state,
        migrations: [...(state.migrations ?? []), from],
      });
      const afterRestore = (state) => expect(state.migrations).toBeDefined();
      const player = deploy(world, probeWith({ version: 3, migrate, afterRestore }));
      world.crash();
      back(world, player, 3);
      expect([player.room.confirmed.state.migrations, player.self().taps]).toEqual([[1], 1]);
    }));

  test.each([
    [{ version: 2 }, /Add migrate/],
    [{ version: 2, migrate: () => {} }, /migrate must return the state/],
    [{ version: 2, migrate: () => JSON.parse("{") }, /could not open the stored match/],
    [{ version: 0 }, /stored by version 1/],
    [{ name: "chess" }, /belongs to the game "probe"/],
  ])("that cannot take the room over refuses it, and can be undone: %#", (changes, message) =>
    play((world) => {
      const player = deploy(world, probeWith(changes));
      expect(player.room.error).toMatchObject({
        code: "room_incompatible",
        message: expect.stringMatching(message),
      });
      world.restart(0, probeWith());
      player.refresh(probeWith());
      world.run(1000);
      expect(player.self().taps).toBe(1);
    }),
  );

  test.each([
    ["rules", { step: (state, ctx) => void probeRules.step(state, ctx) ?? state.noise++ }],
    ["inputs", { input: { jump: input.button(), ...probeRules.input } }],
  ])(
    "with other %s and the same version resumes from the last batch, with a warning",
    (_, changes) =>
      play((world) => {
        const player = deploy(world, probeWith(changes));
        expect(logged(world, "rules_changed")).toMatchObject([
          { level: "warn", frame: expect.closeTo(460, -2) },
        ]);
        expect(player.self()).toMatchObject({ taps: 1, gear: 3 });
      }),
  );
});

describe("the end of a match", () => {
  const game = probeWith({
    onCommand: (_, player, { data }, ctx) => ctx.end({ by: player.id, data }),
  });

  test("reaches a player who was away, and onEnd is retried with backoff across a crash", () =>
    play(
      (world) => {
        const [player, away] = [seated(world, { link: links.farAway }), seated(world)];
        const tries = [];
        world.server.onEnd = () => {
          if (tries.push(world.timeMs) !== 6) throw new Error("The backend is down.");
        };
        away.cut(5000);
        player.room.send("say", 5);
        runUntil(world, () => player.events.end.length);
        world.crash();
        world.run(3_600_000);
        const result = { by: 1, data: 5 };
        for (const { events } of [player, away])
          expect(events.end).toEqual([{ frame: world.status().frame, result }]);
        expect(tries.map((atMs) => Math.round((atMs - tries[0]) / 1000))).toEqual([
          0, 1, 2, 4, 8, 16,
        ]);
        expect(world.server.ends.at(-1).result).toEqual(result);
      },
      { game },
    ));

  test("that is only predicted ends nothing", () =>
    play(
      (world) => {
        const player = seated(world);
        player.stall(3000);
        player.room.send("say", 5);
        world.run(5000);
        expect([player.room.status, player.events.end, world.server.ends]).toEqual([
          "connected",
          [],
          [],
        ]);
      },
      { game },
    ));
});

test("a room expires after its time alone, however long it was played and whether or not it crashed", async () => {
  for (const crashes of [false, true]) {
    await play(
      (world) => {
        const player = seated(world);
        world.run(50_000);
        if (crashes) world.crash();
        player.room.leave();
        world.run(18_000);
        expect(world.server.storage.rows.size).toBeGreaterThan(0);
        // After a crash the goodbye reaches no one, and the seat goes with the next alarm.
        world.run(crashes ? 8000 : 3000);
        expect(world.server.storage.rows.size).toBe(0);
        world.players.length = 0;
      },
      { room: { graceMs: 0, roomTtlMs: 20_000 } },
    );
  }
});

test("a state that turns unsound stops the room with its path and frame, and the match is kept", () =>
  play(
    (world) => {
      const player = seated(world);
      player.room.setInput({ tap: true });
      world.run(100);
      player.room.send("say", 1);
      world.run(100);
      expect(player.room.error.message).toMatch(/On frame \d+: state.since is an instance of Date/);
      player.refresh();
      world.run(100);
      expect(player.self().taps).toBe(1);
    },
    { game: probeWith({ onCommand: (state) => Object.assign(state, { since: new Date(0) }) }) },
  ));

test("a clock that was set back costs no seat at the next restart", () =>
  play((world) => {
    const [, away] = [seated(world), seated(world)];
    world.run(6000);
    world.jumpClock(-3_600_000);
    away.cut(3000);
    world.run(2000);
    world.restart(200);
    world.run(3000);
    expect([away.room.status, logged(world, "left")]).toEqual(["connected", []]);
  }));

test("nor does it when the seats were stored after it was set back, and the last frames before", () =>
  play((world) => {
    const [away] = [seated(world), seated(world)];
    away.cut(3000);
    world.run(1000);
    world.kick({ userId: "one", ban: true });
    world.jumpClock(-3_600_000);
    world.kick({ userId: "another", ban: true });
    world.crash(200);
    world.run(5000);
    expect([away.room.status, logged(world, "left")]).toEqual(["connected", []]);
  }));

test("a stream of events or joins does not put off the snapshots, so the set of rows stays small", () =>
  play((world) => {
    seated(world);
    for (let gift = 0; gift < 200; gift++) {
      world.sendEvent({ name: "gift", data: gift });
      world.run(200);
    }
    expect(
      [...world.server.storage.rows.keys()].filter((key) => /^log/.test(key)).length,
    ).toBeLessThan(80);
  }));

test("a player whose join makes the game throw is not stored, to throw again after every restore", () => {
  const game = probeWith({
    onJoin(state, player, ctx) {
      if (player.data.cursed) throw new Error("cursed");
      probeRules.onJoin(state, player, ctx);
    },
  });
  return play(
    (world) => {
      seated(world).room.leave();
      world.run(100);
      world.restart();
      expect(seated(world, { data: { cursed: true } }).room.error.code).toBe("game_error");
      expect(seated(world).room.status).toBe("connected");
    },
    { game },
  );
});

test("onEnd is called though the server dies the moment that the end is stored, and no one returns", () =>
  play(
    (world) => {
      const player = seated(world);
      const { rows } = world.server.storage;
      const { set } = rows;
      rows.set = (key, value) => {
        set.call(rows, key, value);
        if (key === "meta:1/0") throw new Error("killed");
      };
      player.room.send("say", 5);
      runUntil(world, () => logged(world, "server_error").length);
      rows.set = set;
      player.room.leave();
      world.crash();
      world.run(2000);
      expect(world.server.ends).toMatchObject([{ result: "over" }]);
    },
    { game: probeWith({ onCommand: (_, __, ___, ctx) => ctx.end("over") }), expected: [/killed/] },
  ));
