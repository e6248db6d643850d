import { describe, expect, test } from "vitest";
import { simulate } from "../../src/testing/index.ts";
import { planOf, QUICK_SEEDS, SHARES } from "../soak/plan.ts";
import { problemsOf } from "../soak/seed.ts";
import { bytesOf, Dice } from "../soak/values.ts";
import { probe, probeWith } from "../support/games.ts";
import { seated } from "../support/play.ts";

const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

test.each(upTo(QUICK_SEEDS))("the match of seed %i survives its faults", async (seed) => {
  expect(await problemsOf(seed), `npm run soak -- --from ${seed} --seeds 1`).toEqual([]);
});

describe("the soak's seeds", () => {
  const names = Object.keys(SHARES);
  const plans = upTo(2000).map(planOf);

  test("that run here have every feature", () => {
    const quick = plans.slice(0, QUICK_SEEDS);
    expect(names.filter((name) => !quick.some(({ has }) => has[name]))).toEqual([]);
  });

  test("up to 2,000 have every pair of features, and each without the other", () => {
    const missing = names.flatMap((a) =>
      names.flatMap((b) =>
        [true, false]
          .filter((both) => a !== b && !plans.some(({ has }) => has[a] && has[b] === both))
          .map((both) => `${a} ${both ? "with" : "without"} ${b}`),
      ),
    );
    expect(missing).toEqual([]);
  });

  test("have from 1 to 64 players", () => {
    const counts = plans.map(({ playerCount }) => playerCount);
    expect([Math.min(...counts), Math.max(...counts)]).toEqual([1, 64]);
  });

  test("draw texts from empty to their limit, of each size near an edge, and of awkward content", () => {
    const dice = new Dice(1);
    const texts = upTo(3000).map(() => dice.text(1026));
    const sizes = new Set(texts.map(bytesOf));
    expect([Math.min(...sizes), Math.max(...sizes)]).toEqual([0, 1024]);
    const nearEdges = [64, 512, 1000].flatMap((edge) => upTo(8).map((under) => edge + 1 - under));
    expect(nearEdges.filter((size) => !sizes.has(size))).toEqual([]);
    for (const content of [/😀/u, /^\ufeff/, /\ud83d$/, /x\ude00/]) {
      expect(texts).toContainEqual(expect.stringMatching(content));
    }
  });
});

describe("the checkers notice", () => {
  const commit = (world, changes) => {
    const { epoch, frame } = world.server.lastCommit;
    const record = {
      leaves: [],
      joins: [],
      links: [],
      events: [],
      commands: [],
      inputs: [],
      ...changes,
    };
    for (const checker of world.checkers)
      checker.committed?.({ ...world.server.lastCommit, epoch, frame, hash: 0, record });
  };

  test.each([
    [
      "a frame with two states",
      (world) => commit(world, {}),
      /committed frame \d+ of epoch 1 twice/,
    ],
    [
      "a press that nobody made",
      (world) => commit(world, { inputs: [{ slot: 0, patch: [0, 0, 1] }] }),
      /more often/,
    ],
    [
      "a second join",
      (world) => commit(world, { joins: [{ slot: 1, id: 1, json: "{}" }] }),
      /joined a second time/,
    ],
    [
      "a lost press",
      (_, { room }) => room.setInput(Object.create({ tap: true })),
      /lost tap 1 times/,
    ],
    [
      "a queue without bound",
      (_, { connection }) => Object.assign(connection.down, { bytesInFlight: 1e9 }),
      /over its limit/,
    ],
    [
      "a failure inside the server, though the players come back from it",
      (world) => {
        const { write } = world.server.storage;
        world.server.storage.write = () => {
          world.server.storage.write = write;
          throw new Error("The disk is full.");
        };
        world.run(1000);
      },
      /The server failed: Error: The disk is full/,
    ],
    ["a client that never returns", (_, player) => player.cut(1e9), /did not catch up/],
  ])("%s", async (_, sabotage, problem) => {
    const { problems } = await simulate(probe, {
      script: (world) => void sabotage(world, seated(world)),
    });
    expect(problems).toContainEqual(expect.stringMatching(problem));
  });
});

describe("the checkers of people notice", () => {
  const game = probeWith({
    tickRate: 20,
    onEvent: (_, __, ctx) => ctx.end(),
  });
  const kick = (world, request, playerId) => {
    for (const checker of world.checkers) checker.kicked?.(request, { playerId });
  };
  const emit = (world) => {
    const { lastCommit } = world.server;
    for (const checker of world.checkers)
      checker.committed?.({ ...lastCommit, emitted: [{ name: "tapped" }] });
  };

  test.each([
    ["a kick that removes no one", (world) => kick(world, { playerId: 1 }, 1), /was kicked, and/],
    [
      "a ban that does not hold",
      (world) => {
        kick(world, { userId: "bo", ban: true }, null);
        seated(world, { token: "bo" });
      },
      /was banned, and is in frame/,
    ],
    [
      "a user with two seats",
      (world) => {
        Object.defineProperty(world.join({ token: "bo" }), "userId", { value: "ada" });
      },
      /has two seats/,
    ],
    ["an effect that the backend never hears of", emit, /never heard of "tapped"/],
    [
      "an effect that is passed over",
      (world, { room }) => {
        emit(world);
        room.setInput({ tap: true });
      },
      /when "tapped" of frame \d+ was due/,
    ],
    [
      "an effect from a frame that a crash takes back",
      (world, { room }) => {
        const before = new Map(world.server.storage.rows);
        room.setInput({ tap: true });
        world.run(2000);
        world.crash();
        world.server.storage.rows.clear();
        world.server.storage.write(before, true, []);
      },
      /which a crash took back/,
    ],
    [
      "an end that the backend never hears of",
      (world) => {
        world.sendEvent({ name: "gift", data: 1 });
        world.run(1000);
        world.server.ends.length = 0;
      },
      /onEnd was never called/,
    ],
    [
      "a result without one of its players",
      (world) => {
        world.server.onEnd = ({ players }) => players.pop();
        world.sendEvent({ name: "gift", data: 1 });
      },
      /was given the players \[\], not \[1\]/,
    ],
  ])("%s", async (_, sabotage, problem) => {
    const { problems } = await simulate(game, {
      authorize: ({ token }) => ({ userId: token }),
      onEffect: { tapped() {} },
      script(world) {
        sabotage(world, seated(world, { token: "ada" }));
        world.run(5000);
      },
    });
    expect(problems).toContainEqual(expect.stringMatching(problem));
  });

  test("nothing in an effect that waits for a large state to be stored", async () => {
    const large = probeWith({
      tickRate: 10,
      setup: (ctx) => ({ ...probe.setup(ctx), ballast: new Uint8Array(3 << 20) }),
    });
    const heard = [];
    const { problems } = await simulate(large, {
      onEffect: { tapped: (effect) => void heard.push(effect) },
      script(world) {
        seated(world).room.setInput({ tap: true });
        world.run(4000);
      },
    });
    expect([problems, heard]).toEqual([[], []]);
  });

  test("nothing in a user who moves to a device with another token", async () => {
    const { problems, players } = await simulate(game, {
      authorize: () => ({ userId: "ada" }),
      players: [{ token: "phone" }, { token: "laptop", joinAfterMs: 500 }],
      durationMs: 1000,
    });
    expect([problems, players[0].room.error.code]).toEqual([[], "seat_replaced"]);
  });

  test("nothing in a device whose welcome comes after the next device's", async () => {
    const { problems, players } = await simulate(game, {
      authorize: () => ({ userId: "ada" }),
      players: [{ link: { rttMs: 600 } }, { link: {}, joinAfterMs: 1000 }],
      durationMs: 4000,
    });
    expect([problems, players[0].room.error.code]).toEqual([[], "seat_replaced"]);
  });

  test("nothing in a device that comes back to a seat which another has given up", async () => {
    const { problems, players } = await simulate(game, {
      authorize: () => ({ userId: "ada" }),
      script(world) {
        seated(world).cut(3000);
        seated(world).room.leave();
        world.run(8000);
      },
    });
    expect([problems, players[0].room.error.code]).toEqual([[], "seat_expired"]);
  });
});
