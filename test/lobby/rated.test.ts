import fc from "fast-check";
import { expect, test } from "vitest";
import { pair } from "../../src/matchmaking/pairing.ts";
import { joinRoom } from "../../src/page/index.ts";
import { startCluster } from "./cluster.ts";
import { lobbyGame } from "./game.ts";

const rated = (cluster, rating, options) =>
  cluster.queue("ranked", { token: `rating=${rating}`, ...options });

test("players wait for a whole match, and all join on its first frame", async () => {
  const ends = [];
  const cluster = await startCluster({ options: { onEnd: (end) => ends.push(end) } });
  const party = { id: "us", size: 2 };
  const searches = [{ party }, {}, { party }].map((options) => cluster.queue("squads", options));
  await cluster.run(3200);
  expect(cluster.storedRooms).toEqual([]);
  expect(searches[1].waits).toHaveLength(4);
  expect(searches[1].waits.at(-1)).toMatchObject({ players: 3, size: 4, missing: 0 });
  const last = await cluster.seat("squads");
  const { joins } = last.confirmed.state;
  expect(joins.map(({ frame }) => frame)).toEqual([1, 1, 1, 1]);
  await cluster.run(200);
  const partyOf = ({ value }) => joins.find(({ id }) => id === value.playerId).party;
  expect(searches.map(partyOf)).toEqual([1, undefined, 1]);
  last.send("end", "won");
  await cluster.run(500);
  expect(ends).toMatchObject([{ roomId: last.id, queue: "squads" }]);
});

test("no one gets into a rated match by its id, not even to a seat that is free", async () => {
  const cluster = await startCluster();
  rated(cluster, 1000);
  const { id } = await cluster.settle(rated(cluster, 1000).promise);
  const join = (options) =>
    cluster.settle(joinRoom(cluster.game, { ...cluster.page(), roomId: id, ...options }));
  expect((await join()).code).toBe("room_closed");
  expect((await join({ spectate: true })).status).toBe("connected");
});

test("close ratings meet at once, and distant ones when the window has widened", async () => {
  const cluster = await startCluster();
  const [low, mid, high, close] = [1000, 1300, 2000, 2050].map((it) => rated(cluster, it));
  await cluster.run(7500);
  expect(high.value.id).toBe(close.value.id);
  expect([low.done, mid.done]).toEqual([false, false]);
  expect(low.waits[0].ratingWindow).toBeLessThan(105);
  expect(low.waits.at(-1).ratingWindow).toBeGreaterThan(270);
  await cluster.run(2000);
  expect(low.value.id).toBe(mid.value.id);
});

test.each([
  ["a signal", (_, giveUp) => giveUp.abort(), 200],
  ["a phone that has gone silent", (link) => Object.assign(link, { isUp: false }), 13_500],
])("%s leaves the queue", async (_, leave, afterMs) => {
  const cluster = await startCluster();
  const [link, giveUp] = [{ isUp: true }, new AbortController()];
  const page = cluster.page({ reaches: () => link.isUp });
  cluster.queue("pairs", { page, signal: giveUp.signal });
  await cluster.run(500);
  leave(link, giveUp);
  await cluster.run(afterMs);
  const next = cluster.queue("pairs");
  await cluster.run(1500);
  expect([next.waits.at(-1).players, cluster.rooms.size]).toEqual([1, 0]);
});

test("if someone never arrives, no frame is played, and the other goes back to the front", async () => {
  const cluster = await startCluster();
  const played = new Set();
  cluster.onCommit = (id) => played.add(id);
  const first = cluster.queue("ranked", { token: "rating=1000" });
  rated(cluster, 1000, { page: cluster.page({ reaches: (url) => url.includes("/queues/") }) });
  await cluster.run(7500);
  const later = rated(cluster, 1700);
  await cluster.run(1500);
  expect([first.done, cluster.storedRooms]).toEqual([false, []]);
  expect(first.waits.at(-1).waitedMs).toBeGreaterThan(7900);
  // This one is as near to either, but only the longer wait has widened a window enough.
  const third = await cluster.settle(rated(cluster, 1350).promise);
  await cluster.run(200);
  expect([first.value.id, later.done, [...played]]).toEqual([third.id, false, [third.id]]);
});

test("whoever gives up just before the first frame joins and leaves, so the game can call a forfeit", async () => {
  const cluster = await startCluster({ game: lobbyGame({ tickRate: 1 }) });
  const giveUp = new AbortController();
  const [stays] = [cluster.queue("pairs"), cluster.queue("pairs", { signal: giveUp.signal })];
  await cluster.run(600);
  expect(cluster.ask(cluster.storedRooms[0], "status").frame).toBe(0);
  giveUp.abort();
  await cluster.run(3000);
  const { joins, leaves } = stays.value.confirmed.state;
  expect([joins.map(({ frame }) => frame), leaves.length]).toEqual([[1, 1], 1]);
});

test("a user who queues twice is not matched against themselves", async () => {
  const cluster = await startCluster();
  const first = cluster.queue("pairs", { token: "user=ann" });
  await cluster.run(300);
  const second = cluster.queue("pairs", { token: "user=ann" });
  await cluster.run(1500);
  expect([first.error.code, second.done]).toEqual(["seat_replaced", false]);
});

test("those who wait come through the death of the directory, and are told after ten minutes", async () => {
  const cluster = await startCluster();
  const [lucky, lonely] = [cluster.queue("pairs"), cluster.queue("squads")];
  await cluster.run(500);
  cluster.killDirectories(3000);
  await cluster.run(3000);
  const { id } = await cluster.seat("pairs");
  expect((await cluster.settle(lucky.promise)).id).toBe(id);
  cluster.ask(id, "delete");
  cluster.time.runUntil(cluster.nowMs + 590_000);
  expect(lonely.done).toBe(false);
  expect((await cluster.settle(lonely.promise)).code).toBe("no_match");
});

const subsets = (items) =>
  items.reduce((all, item) => all.flatMap((rest) => [rest, [...rest, item]]), [[]]);

test("pairing makes only whole matches within a window, and leaves none that could be made", () => {
  const anEntrant = fc.record({
    size: fc.integer({ min: 1, max: 3 }),
    rating: fc.integer({ min: 0, max: 12 }),
    window: fc.integer({ min: 0, max: 6 }),
    region: fc.constantFrom("oc", "me"),
  });
  const property = (entrants, size) => {
    const isMatch = (some) => {
      const ratings = some.map(({ rating }) => rating);
      const spread = Math.max(...ratings) - Math.min(...ratings);
      const seats = some.reduce((sum, it) => sum + it.size, 0);
      return seats === size && some.some(({ window }) => spread <= window);
    };
    const matches = pair(entrants, size);
    const matched = matches.flat();
    expect(matches.every(isMatch) && new Set(matched).size === matched.length).toBe(true);
    expect(subsets(entrants.filter((it) => !matched.includes(it))).find(isMatch)).toBeUndefined();
  };
  const entrants = fc.array(anEntrant, { maxLength: 11, size: "max" });
  fc.assert(fc.property(entrants, fc.integer({ min: 3, max: 6 }), property), {
    seed: 1,
    numRuns: 500,
  });
});

test("the longest wait gets the narrowest match that there is", () => {
  const anEntrant = fc.record({
    size: fc.integer({ min: 1, max: 3 }),
    rating: fc.integer({ min: 0, max: 30 }),
    window: fc.constant(Infinity),
    region: fc.constant(""),
  });
  const spreadOf = (some) => Math.max(...some.flatMap((a) => some.map((b) => a.rating - b.rating)));
  const property = ([first, ...rest], size) => {
    const possible = subsets(rest)
      .map((some) => [first, ...some])
      .filter((some) => some.reduce((sum, it) => sum + it.size, 0) === size);
    const made = pair([first, ...rest], size).filter((match) => match.includes(first));
    expect(Math.min(...made.map(spreadOf))).toBe(Math.min(...possible.map(spreadOf)));
  };
  const entrants = fc.array(anEntrant, { minLength: 1, maxLength: 10, size: "max" });
  fc.assert(fc.property(entrants, fc.integer({ min: 3, max: 9 }), property), {
    seed: 1,
    numRuns: 300,
  });
});

test("the longest wait gets the closest rating, from its own region if that will do", () => {
  const at = (rating, region = "oc") => ({ size: 1, rating, window: 100, region });
  const ratings = (...entrants) => pair(entrants, 2).map((match) => match.map((it) => it.rating));
  expect(ratings(at(50), at(100), at(30))).toEqual([[50, 30]]);
  expect(ratings(at(50), at(100), at(30, "me"))).toEqual([[50, 100]]);
  expect(ratings(at(50), at(200), at(30, "me"))).toEqual([[50, 30]]);
});
