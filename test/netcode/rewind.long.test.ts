import { describe, expect, test } from "vitest";
import { stateMode } from "../../src/modes/state/index.ts";
import { identityOf } from "../../src/protocol/identity.ts";
import { encodeSnapshot } from "../../src/protocol/snapshot.ts";
import { decodeUpstream, encodeInput, INPUT } from "../../src/protocol/upstream.ts";
import { blend, defineGame, input, lagCompensation, slab, table } from "../../src/sim/index.ts";
import { links, syncTest, verifyReplay } from "../../src/testing/index.ts";
import { play, runUntil, seated } from "../support/play.ts";
import { rangeGame, shoot } from "../support/shooting-range.ts";

/** Runners carry the frame in `x`, so a picture tells its own time. Each shot notes what it saw. */
const rules = {
  name: "rewind",
  version: 1,
  tickRate: 30,
  maxPlayers: 4,
  input: { move: input.axis(), fire: input.press(), spray: input.button(), drop: input.press() },
  commands: { cast: () => null, wave: () => null },
  view: blend({
    runners: { each: { x: "linear" }, owner: (_, id) => id },
    mines: {
      each: { x: "linear" },
      id: (mine) => `${mine.by} ${mine.laid}`,
      owner: (mine) => mine.by,
    },
    ball: { x: "linear" },
  }),
  rewind: lagCompensation({ inputs: ["fire", "spray"], commands: ["cast"] }),
  setup: (ctx) => ({ runners: new Map(), mines: [], ball: { x: 0 }, saw: [], rest: ctx.payload }),
  onJoin: (state, { id }, ctx) => state.runners.set(id, { x: ctx.frame, bag: [id] }),
  onLeave: (state, { id }) => state.runners.delete(id),
  onCommand(state, player, { name }, ctx) {
    if (name === "cast") state.saw.push({ ...pictureOf(ctx.seenBy(player)), frame: ctx.frame });
  },
  step(state, ctx) {
    state.ball.x = ctx.frame;
    state.mines = state.mines.filter((mine) => ctx.frame - mine.laid < 4);
    for (const mine of state.mines) mine.x = ctx.frame;
    for (const player of ctx.players) {
      const { fire, spray, drop } = player.input;
      Object.assign(state.runners.get(player.id), { x: ctx.frame, odd: ctx.frame % 2 === 1 });
      if (drop) state.mines.push({ x: ctx.frame, laid: ctx.frame, by: player.id });
      if (fire || spray) state.saw.push({ ...pictureOf(ctx.seenBy(player)), frame: ctx.frame });
    }
  },
};
const pictureOf = ({ runners, mines, ball }) => ({
  runners: [...runners].map(([id, { x, odd, bag }]) => ({ id, x, odd, bag: bag && [...bag] })),
  mines: mines.map(({ laid, x }) => ({ laid, x })),
  ball: ball.x,
});
const gameWith = (changes = {}) => defineGame({ ...rules, ...changes });
const hiddenWith = (changes) => stateMode(gameWith(changes), { visibleTo: (state) => state });
const MODES = [
  ["the default mode", gameWith],
  ["state mode", hiddenWith],
];

/** A stamp is rounded up to a sixteenth of a frame. */
const near = (x) => expect.toSatisfy((it) => it >= x - 1e-6 && it <= x + 1 / 16 + 1e-6);
const like = ({ runners, mines, ball }) => ({
  runners: runners.map((runner) => ({ ...runner, x: near(runner.x) })),
  // One that has just appeared is drawn where it did.
  mines: mines.map((mine) => ({ ...mine, x: near(mine.x) })),
  ball: near(ball),
  frame: expect.any(Number),
});

/** A shooter who has drawn long enough for its delays to settle, beside two who keep acting. */
function range(world, options = {}) {
  const restless = (room, random) => room.setInput({ move: random.next() });
  const targets = [
    seated(world, { play: restless, playHz: 20, link: { rttMs: 200 } }),
    seated(world, { play: restless, playHz: 20, inputDelayFrames: 3 }),
  ];
  const shooter = seated(world, { link: { rttMs: 150 }, ...options });
  const draw = (forMs) => {
    for (let ms = 0; ms < forMs; ms += 7) {
      world.run(7);
      shooter.room.view();
    }
    return pictureOf(shooter.room.view());
  };
  draw(4000);
  return { shooter, targets, draw, saw: () => shooter.room.confirmed.state.saw };
}

describe.each(MODES)("in %s", (mode, game) => {
  test.each([
    ["as it comes", {}, {}],
    ["with input delay", {}, { inputDelayFrames: 3 }],
    ["with a late window", { lateWindowFrames: 6 }, {}],
  ])("seenBy gives what the page drew, for a press or a command, %s", (_, room, options) =>
    play(
      (world) => {
        const { shooter, draw, saw } = range(world, options);
        const drawn = [];
        for (let shot = 0; shot < 12; shot++) {
          drawn.push(draw(100 + 11 * shot));
          if (shot % 2) shooter.room.send("cast");
          else shooter.room.setInput({ fire: true });
        }
        draw(500);
        expect(saw()).toEqual(drawn.map(like));
        const [far, early, own] = drawn[5].runners.map(({ x }) => x);
        expect(own - far).toBeGreaterThan(4);
        // An input that comes early is known sooner, where inputs are what is sent.
        expect(early - far > 1).toBe(mode === "the default mode");
      },
      { game: game(), room },
    ),
  );

  test("an entity that has since gone is still there, and one that has since come is not", () =>
    play(
      (world) => {
        const { shooter, targets, draw, saw } = range(world);
        targets[0].room.setInput({ drop: true });
        const drawn = Array.from({ length: 16 }, () => {
          const picture = draw(34);
          shooter.room.setInput({ fire: true });
          return picture;
        });
        draw(500);
        // The mine lasts four frames, and is drawn from about six frames after it was laid.
        const ages = saw().flatMap(({ frame, mines }) => mines.map(({ laid }) => frame - laid));
        expect([ages.length > 2, Math.min(...ages) > 4]).toEqual([true, true]);
        expect(saw().map(({ mines }) => mines.length)).toEqual(
          drawn.map(({ mines }) => mines.length),
        );
      },
      { game: game() },
    ));

  test("a held button sees the picture move on, frame by frame, in the prediction too", () =>
    play(
      (world) => {
        const { shooter, draw, saw } = range(world);
        const first = draw(50);
        shooter.room.setInput({ spray: true });
        draw(1500);
        const predicted = structuredClone(shooter.room.predicted.state.saw);
        shooter.room.setInput({ spray: false });
        draw(500);
        const delays = saw().map(({ frame, runners }) => frame - runners[0].x);
        expect(saw()[0]).toEqual(like(first));
        expect(delays.length).toBeGreaterThan(40);
        expect(Math.max(...delays) - Math.min(...delays)).toBeLessThan(1.5);
        expect(predicted).toEqual(saw().slice(0, predicted.length));
      },
      { game: game() },
    ));

  test("a late input is judged by what was seen", () =>
    play(
      (world) => {
        const { shooter, draw, saw } = range(world);
        const drawn = draw(50);
        shooter.room.setInput({ fire: true });
        shooter.stall(200);
        draw(800);
        expect([saw(), shooter.events.late.length]).toEqual([[like(drawn)], 1]);
      },
      { game: game() },
    ));

  test("aimed shots hit and shots beside miss, and the prediction agrees", async () => {
    const rangeOptions = { tickRate: 30, hidden: mode === "state mode" };
    const options = { link: { rttMs: 200 }, forMs: 10_000 };
    const within = await shoot(rangeGame(rangeOptions), options);
    const beside = await shoot(rangeGame(rangeOptions), { ...options, offset: () => 1.4 });
    const without = await shoot(rangeGame({ ...rangeOptions, compensates: false }), options);
    expect([within.problems, within.shots > 30]).toEqual([[], true]);
    expect([within.hits, within.played, within.cancelled]).toEqual([within.shots, within.shots, 0]);
    expect(beside.hits).toBe(0);
    expect(without.hits / without.shots).toBeLessThan(0.5);
  });

  test("a shot just after a restart reaches back into the stored history, and the replay verifies", async () => {
    const { replay } = await play(
      (world) => {
        const { shooter, draw, saw } = range(world);
        shooter.room.setInput({ spray: true });
        draw(1000);
        const joiner = seated(world);
        world.restart();
        runUntil(world, () => shooter.events.reset.length && joiner.events.reset.length);
        shooter.room.setInput({ fire: true });
        draw(1000);
        shooter.room.setInput({ spray: false });
        world.run(500);
        expect(joiner.room.confirmed.state.saw).toEqual(saw());
        expect(world.logs.filter(({ level }) => level !== "info")).toEqual([]);
      },
      { game: game() },
    );
    expect(await verifyReplay(game(), await replay())).toMatchObject({ ok: true });
  });
});

describe("a changed client", () => {
  const reachMs = async (change, { rttMs = 30, maxMs = 1000, frame = (it) => it } = {}) => {
    let saw;
    const game = gameWith({ rewind: lagCompensation({ inputs: ["fire"], maxMs }) });
    const script = (world) => {
      const { shooter, draw } = range(world, { link: { rttMs } });
      const { connection } = shooter;
      const { send } = connection;
      // Only differences between frames travel, so the count may start anywhere.
      const last = { honest: 1e6, forged: 1e6 };
      connection.send = (bytes) => {
        const input = decodeUpstream(bytes, last.honest);
        if (input.type !== INPUT) return send.call(connection, bytes);
        const forged = { ...input, frame: frame(input.frame), seen: change(input.seen) };
        send.call(connection, encodeInput(forged, last.forged));
        Object.assign(last, { honest: input.frame, forged: forged.frame });
      };
      shooter.room.setInput({ fire: true });
      draw(1000);
      [saw] = shooter.room.confirmed.state.saw;
    };
    await play(script, { game });
    return ((saw.frame - saw.runners[0].x) * 1000) / 30;
  };
  const greedy = () => [16 * 100];

  test("reaches back no further than its link explains, even by naming an old frame", async () => {
    for (const frame of [(it) => it, (it) => it - 20]) {
      expect(await reachMs(greedy, { frame })).toSatisfy((ms) => ms > 230 && ms < 330);
    }
    expect(await reachMs(greedy, { rttMs: 230 })).toSatisfy((ms) => ms > 430 && ms < 530);
  });

  test("reaches back no further than maxMs, and never forward", async () => {
    expect(await reachMs(greedy, { rttMs: 230, maxMs: 200 })).toBeCloseTo(200);
    expect(await reachMs(() => [-500])).toBeCloseTo(1000 / 30);
    expect(await reachMs(() => undefined)).toBeCloseTo(1000 / 30);
  });

  test("is closed for a stamp that no page makes", () =>
    play(
      (world) => {
        const rogue = seated(world);
        const input = { frame: 2, receivedFrame: 0, patch: [], commands: [] };
        rogue.connection.send(encodeInput({ ...input, seen: Array(999).fill(16) }, 0));
        world.run(100);
      },
      { game: gameWith(), expected: [/bad_message.*a bad stamp/] },
    ));
});

test("only listed inputs and commands carry a stamp", () =>
  play(
    (world) => {
      const { shooter, draw } = range(world);
      const { connection, room } = shooter;
      const { send } = connection;
      const stamped = [];
      connection.send = (bytes) => {
        const { type, seen } = decodeUpstream(bytes, 1e6);
        if (type === INPUT) stamped.push(!!seen);
        send.call(connection, bytes);
      };
      const acts = [
        () => room.setInput({ move: 1, fire: false, spray: false }),
        () => room.send("wave"),
        () => room.setInput({ fire: true }),
        () => room.setInput({ drop: true }),
        () => room.send("cast"),
        () => room.setInput({ spray: true }),
        () => room.setInput({ spray: false }),
        () => room.setInput({ move: 0 }),
      ];
      for (const act of acts) draw(100, act());
      expect(stamped).toEqual([false, false, true, false, true, true, true, false]);
    },
    { game: gameWith() },
  ));

test("a flick keeps the aim that it was fired with, though the next draw moves it on", async () => {
  const fired = (shooter) => {
    shooter.room.view();
    shooter.room.setInput({ aim: 2 });
  };
  const { shots, hits } = await shoot(rangeGame({ tickRate: 30 }), {
    link: links.cable,
    forMs: 4000,
    fired,
  });
  expect([shots > 10, hits]).toEqual([true, shots]);
});

test("a snapshot grows with maxMs, and the rest of the state is in it once", async () => {
  const sizeOf = async (maxMs, payload) => {
    const game = gameWith({ rewind: maxMs && lagCompensation({ inputs: ["fire"], maxMs }) });
    let size;
    const script = (world) => {
      seated(world);
      world.run(1000);
      size = encodeSnapshot(game, world.server.lastCommit.simulation).length;
    };
    await play(script, { game, payload });
    return size;
  };
  const [none, short, long] = [
    await sizeOf(undefined, ""),
    await sizeOf(500, ""),
    await sizeOf(1000, ""),
  ];
  expect((long - none) / (short - none)).toSatisfy((ratio) => ratio > 1.3 && ratio < 2);
  expect((await sizeOf(500, "x".repeat(10_000))) - short).toBeCloseTo(10_000, -1);
});

test("a room that was stored without lag compensation goes on with it, and the other way round", () => {
  const without = gameWith({ rewind: undefined });
  return play(
    (world) => {
      const player = seated(world);
      for (const game of [gameWith(), without, gameWith()]) {
        world.restart(0, game);
        player.refresh(game);
        world.run(2000);
      }
      player.room.setInput({ fire: true });
      world.run(200);
      expect([player.room.playerId, player.room.confirmed.state.saw.length]).toEqual([1, 1]);
      const other = gameWith({ rewind: lagCompensation({ inputs: ["fire"], maxMs: 100 }) });
      const games = [
        without,
        other,
        gameWith(),
        gameWith({ view: blend({ ball: { x: "linear" } }) }),
      ];
      expect(new Set(games.map((it) => identityOf(it).fingerprint)).size).toBe(4);
    },
    { game: without },
  );
});

test("a slab's table is drawn and rewound as a table", () => {
  const world = slab({ ants: table(8, { x: "f32", by: "u8" }) });
  const seen = [];
  const game = gameWith({
    store: world,
    view: blend({ ants: { each: { x: "linear" }, owner: (ant) => ant.by } }),
    setup: () => world.create(),
    onJoin: ({ ants }, { id }) => ants.spawn({ by: id }),
    onLeave: undefined,
    step({ ants }, ctx) {
      ants.columns.x.fill(ctx.frame, 0, ants.count);
      for (const player of ctx.players) if (player.input.fire) seen.push(ctx.seenBy(player).ants);
    },
  });
  return play(
    (run) => {
      seated(run, { play: (room, random) => room.setInput({ move: random.next() }) });
      const { room } = seated(run, { link: { rttMs: 100 } });
      for (let ms = 0; ms < 3000; ms += 10) run.run(10, room.view());
      const { ants } = room.view();
      room.setInput({ fire: true });
      run.run(300);
      const [far, own] = ants.columns.x;
      expect([ants.count, own % 1 !== 0, own - far > 3]).toEqual([2, true, true]);
      expect([ants.get(ants.handleAt(1)).by, ants.rowOf(ants.handleAt(1)), ants.has(0)]).toEqual([
        2,
        1,
        false,
      ]);
      expect([...seen.at(-1)].map(({ x }) => x)).toEqual([near(far), near(own)]);
      expect(() => ants.spawn()).toThrow(/cannot be changed/);
    },
    { game },
  );
});

test("the sync test gives inputs stamps, and restores and rollbacks agree on them", async () => {
  const delays = new Set();
  const step = (state, ctx) => {
    rules.step(state, ctx);
    for (const { frame, ball } of state.saw) delays.add(frame - ball);
    state.saw = state.saw.slice(-2);
  };
  expect((await syncTest(gameWith({ step }), { frames: 150 })).failure?.message).toBeUndefined();
  expect(delays.size).toBeGreaterThan(10);
});

test.each([
  [() => gameWith({ view: undefined }), /rewind needs game.view/],
  [() => gameWith({ rewind: lagCompensation({ inputs: ["fier"] }) }), /"fier".*move, fire/],
  [() => gameWith({ rewind: lagCompensation({ commands: ["fire"] }) }), /command "fire".*cast/],
  [() => gameWith({ rewind: { inputs: ["fire"] } }), /a call of lagCompensation/],
  [() => lagCompensation({}), /at least one name/],
  [() => lagCompensation({ inputs: ["fire"], maxMs: 5000 }), /maxMs must be .* 2000/],
])("a mistake in the definition is named: %#", (define, message) => {
  expect(define).toThrow(message);
});

test.each([
  [{ rewind: undefined }, /seenBy needs game.rewind/],
  [{ onCommand: (_, player, __, ctx) => ctx.seenBy(player).runners.get(1).x++ }, /read.only/],
])("a mistake in a step is named: %#", async (changes, message) => {
  const step = (state, ctx) => {
    for (const player of ctx.players)
      (changes.onCommand ?? rules.onCommand)(state, player, { name: "cast" }, ctx);
  };
  await play((world) => void world.join(), {
    game: gameWith({ ...changes, step }),
    expected: [message],
  });
});

test("viewDelayMs is 0 for a player who is drawn in the present", () =>
  play(
    (world) => {
      const { shooter, targets } = range(world);
      expect(shooter.room.viewDelayMs(targets[0].room.playerId)).toBe(0);
    },
    { game: gameWith({ view: blend({ runners: { each: { x: "linear" } } }) }) },
  ));
