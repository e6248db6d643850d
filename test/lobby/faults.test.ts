import { expect, test } from "vitest";
import { RESERVATION_MS } from "../../src/room/limits.ts";
import { checkFreeSeats, checkOutcomes, checkWaiting, watchSeats } from "./checker.ts";
import { startCluster } from "./cluster.ts";
import { lobbyGame } from "./game.ts";

/** For a longer hunt: LOBBY_SEEDS=500. */
const SEEDS = Array.from({ length: Number(process.env.LOBBY_SEEDS ?? 4) }, (_, i) => i + 1);
const STEPS = 60;

function arrive(cluster, searches) {
  const { random } = cluster;
  const queue = random.pick(["casual", "casual", "pairs", "squads", "ranked"]);
  const party = queue !== "ranked" && random.next() < 0.25 && { id: `${searches.length}`, size: 2 };
  for (let i = 0; i < (party ? 2 : 1); i++) {
    const [name, rating] = [`Player ${searches.length}`, random.int(1000, 2500)];
    const giveUp = new AbortController();
    // Some reach no room until the seat's reservation has lapsed.
    const slowUntilMs = random.next() < 0.1 ? cluster.nowMs + RESERVATION_MS + 1000 : 0;
    const reaches = (url) => url.includes("/queues/") || cluster.nowMs >= slowUntilMs;
    const search = cluster.queue(queue, {
      page: cluster.page({ reaches }),
      data: { name },
      token: `rating=${rating}`,
      party: party || undefined,
      region: random.pick(["weur", "oc"]),
      signal: giveUp.signal,
    });
    searches.push(Object.assign(search, { name, queue, party, rating, giveUp }));
  }
}

function misfortune(cluster, searches) {
  const { random } = cluster;
  const search = random.pick(searches);
  const latest = random.pick(searches.slice(-4));
  const running = [...cluster.rooms].filter(([, { runner }]) => runner?.exists).slice(-4);
  random.pick([
    () => cluster.killDirectories(random.int(0, 600)),
    () => running.length && cluster.killRoom(random.pick(running)[0], random.int(0, 1500)),
    () => latest.page.WebSocket.sockets.findLast(({ readyState }) => readyState === 1)?.cut(),
    () => Object.assign(latest, { gaveUp: true }).giveUp.abort(),
    () => search.value && Object.assign(search, { left: true }).value.leave(),
  ])();
}

test.each(SEEDS)(
  "through deaths and lost calls, no one is seated twice or left waiting: seed %i",
  async (seed) => {
    const cluster = await startCluster({ seed, game: lobbyGame({ tickRate: 5 }) });
    const seatProblems = watchSeats(cluster);
    const searches = [];
    cluster.lossRate = 0.1;
    for (let step = 0; step < STEPS; step++) {
      if (!step || cluster.random.next() < 0.6) arrive(cluster, searches);
      else misfortune(cluster, searches);
      await cluster.run(cluster.random.int(0, 150));
    }
    cluster.lossRate = 0;
    await cluster.run(22_000);
    expect(searches.filter(({ value }) => value).length).toBeGreaterThan(10);
    expect([
      ...checkOutcomes(cluster, searches),
      ...checkWaiting(cluster, searches),
      ...(await checkFreeSeats(cluster, searches, "casual")),
      ...seatProblems,
      ...cluster.logs.filter(({ level }) => level === "error"),
    ]).toEqual([]);
  },
);
