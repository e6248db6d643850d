import { checkpointOf, Generator } from "../../src/sim/random.ts";
import { randomInput } from "../../src/testing/bot.ts";
import { links, simulate } from "../../src/testing/index.ts";
import { probeWith } from "./games.ts";

/** One run of the fault simulation, in which the seed decides everything. `trace` replaces the links. */
export function faultRun(seed, trace?) {
  const random = new Generator().restore(checkpointOf(seed));
  const game = probeWith({ tickRate: random.pick([10, 15, 30, 60]) });
  let said = 0;
  const play = (room, dice) => {
    room.view();
    if (room.playerId === null) return;
    room.setInput(randomInput(game.input, dice));
    if (dice.next() < 0.3) room.send("say", ++said);
    if (dice.next() < 0.002) room.leave();
  };
  const players = Array.from({ length: random.int(1, 4) }, (_, i) => ({
    link: trace && i === 0 ? { trace } : random.pick(Object.values(links)),
    spectate: i === 3,
    clockSkew: random.pick([0, 0.0002, -0.0002, 0.01, -0.01]),
    joinAfterMs: random.pick([0, random.int(1, 8000)]),
    inputDelayFrames: random.pick([0, 0, 3, "auto"]),
    playHz: random.pick([3, 6, 12]),
    play,
  }));
  const room = {
    sendRateHz: random.pick([undefined, undefined, 10]),
    hashEveryFrames: random.pick([1, 1, 7]),
    spectatorDelayMs: random.pick([0, 0, 2000]),
    // A trace may be down for longer than a seat is normally kept.
    graceMs: trace ? 600_000 : undefined,
  };
  return simulate(game, {
    seed,
    players,
    room,
    faults: true,
    durationMs: trace ? 120_000 : 15_000,
  });
}
