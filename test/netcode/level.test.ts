import { describe, expect, test } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { playReplay } from "../../src/page/replay/index.ts";
import { constantsOf } from "../../src/sim/constants.ts";
import { prepare } from "../../src/sim/game.ts";
import { defineGame, input, math } from "../../src/sim/index.ts";
import { MAX_PAYLOAD_BYTES } from "../../src/sim/limits.ts";
import { links, simulate, syncTest, verifyReplay } from "../../src/testing/index.ts";
import { mapOf } from "../support/maps.ts";
import { play, runUntil, seated } from "../support/play.ts";

const rules = {
  name: "hills",
  version: 1,
  tickRate: 20,
  maxPlayers: 4,
  input: { x: input.axis() },
  level: ({ tiles }) => ({ heights: Float64Array.from(tiles, ({ t }) => Math.sin(t)), spawn: [3] }),
  setup: (ctx) => ({ at: ctx.level.spawn[0], climbed: 0 }),
  step(state, { level, players }) {
    for (const { input } of players) state.at += Math.abs(Math.round(input.x));
    state.climbed += level.heights[state.at % level.heights.length];
  },
};
const hills = (changes = {}) => defineGame({ ...rules, ...changes });
const hidden = (game, more = {}) =>
  stateMode(game, {
    visibleTo: (state) => state,
    payloadVisibleTo: ({ secret, ...rest }) => rest,
    ...more,
  });
const MODES = [
  ["the default mode", (game) => game],
  ["state mode", hidden],
];
const SMALL = mapOf(300);
const LARGE = mapOf(300_000);

describe.each(MODES)("in %s", (_, inMode) => {
  test("a level is built once on each machine, under our Math, and is in no snapshot", async () => {
    let builds = 0;
    const level = (payload) => {
      builds++;
      return { ...rules.level(payload), sin: Math.sin };
    };
    const game = inMode(hills({ level }));
    const { replay } = await play(
      (world) => {
        const [player] = [world.join({ link: links.mobile }), seated(world, { spectate: true })];
        player.cut(3000);
        world.run(6000);
        expect(builds).toBe(3);
        expect(player.room.level.sin).toBe(math.sin);
        expect(player.room.level.heights[7]).toBe(math.sin(LARGE.tiles[7].t));
        const stored = [...world.server.storage.readAll()].filter(([key]) => /^snapshot/.test(key));
        expect(Math.max(...stored.map(([, row]) => row.length))).toBeLessThan(1000);
        world.crash();
        world.run(4000);
        expect([builds, player.room.confirmed.epoch]).toEqual([4, 2]);
      },
      { game, payload: LARGE },
    );
    const bytes = await replay();
    expect((await verifyReplay(game, bytes)).ok).toBe(true);
    const player = await playReplay(game, bytes, { frame: 50 });
    expect([player.frame, player.level.spawn]).toEqual([50, [3]]);
  });

  test("a payload travels compressed, and not again after a cut or a restart", () =>
    play(
      (world) => {
        const players = [seated(world), seated(world, { spectate: true })];
        const first = players.map(({ stats }) => stats.bytesReceived);
        expect(Math.max(...first)).toBeLessThan(300_000 / 3);
        for (const player of players) player.cut(12_000);
        world.run(14_000);
        world.restart(500);
        world.run(3000);
        for (const [i, { room, stats }] of players.entries()) {
          expect([room.status, stats.reconnects]).toEqual(["connected", 2]);
          expect(stats.bytesReceived - first[i]).toBeLessThan(4000);
        }
      },
      { game: inMode(hills()), payload: LARGE },
    ));

  test("a payload at the limit reaches a newcomer while the match goes on", () => {
    const payload = mapOf(MAX_PAYLOAD_BYTES);
    return play(
      (world) => {
        const player = seated(world, { link: links.mobile });
        expect([player.room.status, player.stats.reconnects]).toEqual(["connected", 0]);
        expect(player.room.level.heights).toHaveLength(payload.tiles.length);
      },
      { game: inMode(hills()), payload },
    );
  });

  test("a game with a level passes the sync test and faults", async () => {
    const game = inMode(hills());
    expect((await syncTest(game, { payload: SMALL, frames: 100 })).failure).toBeNull();
    const { problems } = await simulate(game, { payload: mapOf(2000), faults: true });
    expect(problems).toEqual([]);
  });
});

test("a page whose level differs from the room's is refused at the join", () =>
  play(
    (world) => {
      const player = seated(world);
      const level = (payload) => {
        const built = rules.level(payload);
        built.heights[2] *= 1 + Number.EPSILON;
        return built;
      };
      player.refresh(hills({ level }));
      runUntil(world, () => player.room.error);
      expect([player.room.error.code, player.joined]).toEqual(["level_mismatch", false]);
    },
    { game: hills(), payload: SMALL, expected: [/level_mismatch/] },
  ));

test("a level's hash tells any two apart, whatever they hold, and the level is frozen", async () => {
  await prepare(hills());
  class Wall {
    constructor(public x) {}
  }
  const chain = (end) => Array.from({ length: 5000 }).reduce((next) => ({ next }), { end });
  const ring = (to) => {
    const nodes = [{}, {}, {}];
    nodes[0].next = nodes[to];
    return nodes;
  };
  const kinds = [
    (n) => n,
    (n) => [`${n}`],
    (n) => new Wall(n),
    (n) => new Map([["a", { n }]]),
    (n) => new Set([n]),
    (n) => ({ noise: () => 1, tag: Symbol(), cells: Buffer.of(n) }),
    (n) => new DataView(Uint8Array.of(n).buffer),
    chain,
    ring,
  ];
  const build = (make, n) => constantsOf(hills({ level: () => make(n) }), undefined);
  for (const make of kinds) {
    expect(build(make, 1).levelHash).toBe(build(make, 1).levelHash);
    expect(build(make, 1).levelHash, `${make}`).not.toBe(build(make, 2).levelHash);
  }
  const { level } = build((n) => new Map([["a", [new Wall(n)]]]), 1);
  expect(() => level.get("a")[0].x++).toThrow(TypeError);
});

test("a payload that no level can be built from is refused, with the reason", async () => {
  await expect(simulate(hills(), { payload: {} })).rejects.toMatchObject({
    code: "bad_payload",
    message: expect.stringMatching(/refused to build its level: .*iterable/),
  });
  const over = { ...SMALL, pad: "x".repeat(MAX_PAYLOAD_BYTES) };
  await expect(simulate(hills(), { payload: over })).rejects.toThrow(/the limit is 4194304/);
});

test("in state mode a page's level is built from what it may see, and filters get the room's", async () => {
  const level = (payload) => ({ ...rules.level(payload), secret: payload.secret });
  expect(() => stateMode(hills(), { visibleTo: (state) => state })).toThrow(/payloadVisibleTo/);
  const game = hidden(hills({ level }), {
    visibleTo: (state, _player, _copy, level) => ({ ...state, hint: level.secret.length }),
    payloadVisibleTo: ({ tiles }, player) => ({ tiles: tiles.slice(0, 100 * player?.id || 1) }),
  });
  await play(
    (world) => {
      const rooms = [seated(world), seated(world)].map(({ room }) => room);
      const seen = rooms.map(({ level, confirmed }) => [
        level.heights.length,
        level.secret,
        confirmed.state.hint,
      ]);
      expect(seen).toEqual([
        [100, undefined, 4],
        [200, undefined, 4],
      ]);
    },
    { game, payload: { ...LARGE, secret: "gold" } },
  );
});
