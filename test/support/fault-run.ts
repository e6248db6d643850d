import { checkpointOf, Generator } from "../../src/sim/math/random.ts";
import { randomInput } from "../../src/testing/bot.ts";
import { planFaults } from "../../src/testing/faults.ts";
import { links, simulate } from "../../src/testing/index.ts";
import { openProbeWith, probeWith, rewinding } from "./games.ts";
import { peopleMix } from "./people-mix.ts";

/** One run of the fault simulation, in which the seed decides everything. `trace` replaces the links. */
export async function faultRun(seed, trace?) {
  const random = new Generator().restore(checkpointOf(seed));
  const tickRate = random.pick([10, 15, 30, 60]);
  const durationMs = trace ? 120_000 : 15_000;
  const people = seed % 3 === 0 ? peopleMix(seed) : undefined;
  const game = random.pick([probeWith, probeWith, openProbeWith])({
    tickRate,
    ...(seed % 4 === 0 && rewinding),
    ...people?.rules,
  });
  let said = 0;
  const play = (room, dice) => {
    room.view();
    if (room.playerId === null) return;
    room.setInput(randomInput(game.input, dice));
    if (dice.next() < 0.3) room.send("say", ++said);
    people?.play(room, dice, said);
    if (dice.next() < 0.002) room.leave();
  };
  // A generator of its own, so that the rest of a seed's match does not depend on it.
  const weather = new Generator().restore(checkpointOf(`loss/${seed}`));
  const lossy = (link) => ({
    ...link,
    loss: weather.pick([0, 0, 0.01, 0.05, 0.15]),
    lossBurstMs: weather.pick([0, 0, 30, 150]),
    reorder: weather.pick([0, 0, 0.2]),
  });
  const devices = new Generator().restore(checkpointOf(`device/${seed}`));
  const players = Array.from({ length: random.int(1, 4) }, (_, i) => ({
    link: trace && i === 0 ? { trace } : lossy(random.pick(Object.values(links))),
    transport: weather.pick(["websocket", "websocket", "webtransport"]),
    spectate: i === 3,
    clockSkew: random.pick([0, 0.0002, -0.0002, 0.01, -0.01]),
    joinAfterMs: random.pick([0, random.int(1, 8000)]),
    inputDelayFrames: random.pick([0, 0, 3, "auto"]),
    playHz: random.pick([3, 6, 12]),
    stepMs: devices.pick([0, 0, 0, 1.5]),
    play,
    ...(i < 3 && people?.player()),
  }));
  const room = {
    sendRateHz: random.pick([undefined, undefined, 10, 20]),
    lateWindowFrames: random.pick([0, 0, 2, Math.ceil(tickRate / 2), tickRate]),
    hashEveryFrames: random.pick([1, 1, 7]),
    spectatorDelayMs: random.pick([0, 0, 2000]),
    // A trace may be down for longer than a seat is normally kept.
    graceMs: trace ? 600_000 : undefined,
  };
  const script = (world) => {
    // Few keys, so that many are retries; frames from the past to the future.
    for (let sent = random.int(0, 12); sent > 0; sent--) {
      const gift = random.int(1, 8);
      const offset = random.pick([undefined, random.int(-tickRate, 2 * tickRate)]);
      world.time.after(random.int(9000, 15_000), () => {
        if (world.timeMs < world.server.downUntilMs || !world.server.load().exists) return;
        if (world.status().status === "ended") return;
        const frame = offset && Math.max(0, world.status().head + offset);
        world.sendEvent({ name: "gift", data: gift, key: `gift ${gift}`, frame });
      });
    }
    people?.plan(world, durationMs);
    planFaults(world, durationMs);
    world.run(durationMs);
    people?.desert(world);
  };
  const result = await simulate(game, { script, seed, players, room, ...people?.options });
  // Whoever comes after the end is rightly turned away.
  const isFault = (problem) => !(result.ends.length && problem.includes("closed with room_ended"));
  return { ...result, problems: result.problems.filter(isFault) };
}
