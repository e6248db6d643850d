import { describe, expect, test } from "vitest";
import { links, syncTest, verifyReplay } from "../../src/testing/index.ts";
import { openProbeWith, probeRules, probeWith } from "../support/games.ts";
import { logged, play, runUntil, seated } from "../support/play.ts";

const rules = (bots = {}, changes = {}) => ({
  tickRate: 20,
  maxPlayers: 5,
  bots: {
    fillTo: 3,
    data: (slot) => ({ name: `Bot ${slot}` }),
    play: (_, __, ctx) => ({ x: 1, aim: ctx.random.next(), tap: ctx.frame % 10 === 0 }),
    ...bots,
  },
  step(state, ctx) {
    probeRules.step(state, ctx);
    state.seats = ctx.players.map(({ slot, bot }) => `${slot}${bot ? "b" : "p"}`).sort();
  },
  ...changes,
});
const seatsOf = ({ room }) => room.confirmed.state.seats.join(" ");
const playerOf = ({ room }, id) => room.confirmed.state.players.get(id);

describe.each([
  ["the default mode", probeWith],
  ["state mode", openProbeWith],
])("in %s", (_, gameWith) => {
  const room = { lateWindowFrames: 3 };

  test("bots fill a room at once, give way to people, and come back", async () => {
    const game = gameWith(rules());
    const { replay } = await play(
      (world) => {
        const first = seated(world);
        expect(seatsOf(first)).toBe("0p 1b 2b");
        expect(playerOf(first, 2)).toMatchObject({ data: { name: "Bot 1" }, joinedOn: 1 });
        expect(playerOf(first, 2).x).toBeGreaterThan(15);
        expect(world.status()).toMatchObject({ players: [{ id: 1 }], bots: 2 });
        const others = [seated(world)];
        expect(seatsOf(first)).toBe("0p 1p 2b");
        world.crash();
        others.push(seated(world), seated(world), seated(world));
        expect(seatsOf(first)).toBe("0p 1p 2p 3p 4p");
        for (const other of others.slice(0, 3)) other.room.leave();
        world.run(500);
        expect(seatsOf(first)).toBe("0p 1b 4p");
      },
      { game, room },
    );
    expect(await verifyReplay(game, await replay())).toMatchObject({ ok: true });
  });

  test.each([true, false])(
    "with takeOver %s, a bot plays only for as long as someone is away",
    (takeOver) =>
      play(
        (world) => {
          const [watcher, player] = [seated(world), seated(world)];
          player.room.setInput({ x: -1 });
          world.run(200);
          player.cut(3000);
          const speed = () => {
            const { x } = playerOf(watcher, 2);
            world.run(1000);
            return Math.round((playerOf(watcher, 2).x - x) / 20);
          };
          world.run(500);
          expect([speed(), seatsOf(watcher)]).toEqual([+takeOver, "0p 1p"]);
          world.run(3000);
          expect(speed()).toBe(-1);
        },
        { game: gameWith(rules({ fillTo: 0, takeOver })), room },
      ),
  );

  test("bots keep no room awake, and leave after the last person", () =>
    play(
      (world) => {
        seated(world).closeTab();
        world.run(1000);
        expect([world.status().status, world.server.hasTimer]).toEqual(["sleeping", false]);
        world.run(5000);
        expect(logged(world, "left").map(({ playerId }) => playerId)).toEqual([1, 2, 3]);
        expect(world.ends).toMatchObject([{ players: [{ id: 1 }] }]);
      },
      {
        game: gameWith(
          rules({ takeOver: true }, { step: (_, ctx) => ctx.players.length || ctx.end() }),
        ),
        room: { ...room, graceMs: 5000 },
      },
    ));
});

test("bots cost no bytes and no rollbacks, also one that has taken over", async () => {
  const costWith = async (bots) => {
    let cost;
    await play(
      (world) => {
        const player = seated(world);
        seated(world).closeTab();
        world.run(2000);
        const before = player.stats;
        world.run(10_000);
        const { bytesReceived, rollbacks } = player.stats;
        cost = [bytesReceived - before.bytesReceived, rollbacks - before.rollbacks];
      },
      { game: probeWith(rules(bots)), link: { rttMs: 200 } },
    );
    return cost;
  };
  const [bytes] = await costWith({ fillTo: 0 });
  expect(await costWith({ fillTo: 5, takeOver: true })).toEqual([bytes, 0]);
});

test("a spectator starts no match of bots, and sees one go on that the people have left", () =>
  play(
    (world) => {
      const spectator = seated(world, { spectate: true });
      expect(seatsOf(spectator)).toBe("");
      seated(world).room.leave();
      world.run(1000);
      expect(seatsOf(spectator)).toBe("0b 1b 2b");
      spectator.room.leave();
      world.run(500);
      expect(world.status()).toMatchObject({ status: "sleeping", bots: 0 });
    },
    { game: probeWith(rules()), link: links.wifi },
  ));

test("a bot's input is rounded as a person's is, and holds while play returns nothing", () => {
  const inputs = new Map([
    [2, { x: 7, gear: 4.4, turn: 99, hold: true, tap: true }],
    [5, { aim: 3 * Math.PI }],
  ]);
  const seen = [null];
  const game = probeWith(
    rules(
      { fillTo: 2, play: (_, __, ctx) => inputs.get(ctx.frame) },
      { step: (_, ctx) => seen.splice(ctx.frame, 1, ctx.players[1]?.input) },
    ),
  );
  return play(
    (world) => {
      seated(world);
      const held = { x: 1, gear: 4, hold: true, aim: 0 };
      expect(seen[2]).toEqual({ ...held, turn: 10, tap: true });
      expect(seen[4]).toEqual({ ...held, turn: 0, tap: false });
      expect(seen[5]).toEqual({ x: 0, gear: 3, hold: false, aim: Math.PI, turn: 0, tap: false });
    },
    { game },
  );
});

test("a kicked bot is replaced, and a join that throws displaces none", () =>
  play(
    (world) => {
      const player = seated(world);
      seated(world, { data: { bad: true } });
      expect(player.room.confirmed.state.left).toEqual([]);
      player.room.send("say", 2);
      world.run(500);
      expect([seatsOf(player), playerOf(player, 2)]).toEqual(["0p 1b 2b", undefined]);
    },
    {
      game: probeWith(
        rules(undefined, {
          onCommand: (_, __, { data }, ctx) => ctx.kick(data),
          onJoin: (state, player, ctx) =>
            probeRules.onJoin(player.data.bad ? null : state, player, ctx),
        }),
      ),
    },
  ));

test("a bot that was kicked on the last frame before a restart still goes", () =>
  play(
    (world) => {
      const player = seated(world);
      runUntil(world, () => world.status().frame === 50);
      world.restart(0);
      world.run(3000);
      expect([seatsOf(player), playerOf(player, 2)]).toEqual(["0p 1b 2b", undefined]);
    },
    {
      game: probeWith(
        rules(undefined, {
          step(state, ctx) {
            rules().step(state, ctx);
            if (ctx.frame === 50) ctx.kick(2);
          },
        }),
      ),
    },
  ));

test("what bots.data draws is not what the game draws next", async () => {
  const draws = [];
  const draw = () => draws.push(Math.random());
  const game = openProbeWith(
    rules(
      { fillTo: 2, data: () => ({ draws: draw() }) },
      {
        onJoin(state, player, ctx) {
          probeRules.onJoin(state, player, ctx);
          draw();
        },
      },
    ),
  );
  await play(seated, { game });
  expect(new Set(draws.slice(0, 3)).size).toBe(3);
});

test("bots leave a stored match when a deploy takes them out of the game", () =>
  play(
    (world) => {
      const player = seated(world);
      const next = probeWith(
        rules(undefined, { bots: undefined, version: 2, migrate: (it) => it }),
      );
      world.restart(0, next);
      player.refresh(next);
      world.run(2000);
      expect(seatsOf(player)).toBe("0p");
    },
    { game: probeWith(rules()) },
  ));

test("players of a game without bots have the fields that they always had", () =>
  play(
    (world) => {
      const { keys } = seated(world).room.confirmed.state;
      expect(keys).toEqual(["id", "slot", "data", "input", "connected"]);
    },
    { game: probeWith({ step: (state, ctx) => (state.keys = Object.keys(ctx.players[0])) }) },
  ));

describe("the sync test", () => {
  test("passes sound bots", async () => {
    const game = probeWith(rules({ takeOver: true }));
    expect(await syncTest(game, { frames: 200 })).toMatchObject({ ok: true });
  });

  test("finds a bot that keeps its memory outside the state", async () => {
    let thoughts = 0;
    const game = probeWith(rules({ play: () => ({ x: ++thoughts % 3 }) }));
    expect(await syncTest(game, { frames: 200 })).toMatchObject({ ok: false });
  });
});

describe("a mistake is named", () => {
  test.each([
    [{ fillTo: 6 }, /game.bots.fillTo must be an integer from 0 to 5/],
    [{ play: undefined }, /game.bots.play must be a function/],
    [{ takeover: true }, /game.bots has no field "takeover"/],
  ])("%o when the game is defined", (bots, message) => {
    expect(() => probeWith(rules(bots))).toThrow(message);
  });

  test.each([
    [{ play: () => ({ z: 1 }) }, /no input "z"/],
    [{ play: () => ({ x: Number.NaN }) }, /input.x must be/],
    [{ data: () => "Rook" }, /Give bots.data what a player could join with/],
    [{ fillTo: () => 9 }, /bots.fillTo returns must be/],
  ])("%o when it runs", (bots, message) =>
    play((world) => seated(world), { game: probeWith(rules(bots)), expected: [message] }),
  );
});
