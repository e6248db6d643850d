import { inspect, isDeepStrictEqual } from "node:util";
import { randomInput } from "../../src/testing/bot.ts";
import { planFaults } from "../../src/testing/faults.ts";
import { links, simulate } from "../../src/testing/index.ts";
import { gameOf } from "./game.ts";
import { FEATURES, planOf } from "./plan.ts";
import { checkReplay, watchReopening } from "./stored.ts";
import { Dice } from "./values.ts";

const brief = (value) => inspect(value, { maxStringLength: 60, maxArrayLength: 8, depth: 3 });

/** What features are given, beside the plan. */
function toolsOf({ seed, durationMs }, problems) {
  const dice = new Dice(`moments/${seed}`);
  const report = (problem) => void problems.add(problem);
  const sometime = (world, run) => world.time.after(dice.int(0, durationMs), run);
  return {
    report,
    sometime,
    /** The ids of those who have left, and are no players of the world. */
    saidGoodbye: new Set(),
    same(what, got, wanted) {
      if (!isDeepStrictEqual(got, wanted)) report(`${what}: ${brief(got)}, not ${brief(wanted)}.`);
    },
    /** Calls the server sometime, if it is up. It may refuse with one of `codes`. */
    request: (world, call, codes = []) =>
      sometime(world, () => {
        if (world.timeMs < world.server.downUntilMs) return;
        try {
          call();
        } catch (error) {
          if (!["room_not_found", "room_ended", ...codes].includes(error.code)) throw error;
        }
      }),
  };
}

function playersOf({ seed, playerCount, durationMs }, game, parts, trace) {
  const dice = new Dice(`players/${seed}`);
  const opened = new WeakSet();
  let said = 0;
  const play = (room, random) => {
    if (!opened.has(room)) for (const part of parts) part.opened?.(room);
    opened.add(room);
    room.view();
    if (parts.some((part) => part.holdsStill?.())) return;
    room.setInput(randomInput(game.input, random));
    if (random.next() < 0.3) room.send("say", ++said);
    for (const part of parts) part.play?.(room, random);
    if (random.next() < 0.002) room.leave();
  };
  return Array.from({ length: playerCount }, (_, index) => {
    const { link, ...own } = Object.assign({}, ...parts.map((part) => part.player?.(index)));
    return {
      link: trace && index === 0 ? { trace } : { ...dice.pick(Object.values(links)), ...link },
      clockSkew: dice.pick([0, 0.0002, -0.0002, 0.01, -0.01]),
      joinAfterMs: dice.pick([0, dice.int(1, durationMs / 2)]),
      playHz: playerCount > 8 ? 2 : dice.pick([3, 6, 12]),
      play,
      ...own,
    };
  });
}

/** Plays one seed's match, and returns its problems. `trace` replaces the first player's link. */
export async function runSeed(seed, trace?) {
  const plan = { ...planOf(seed), ...(trace && { durationMs: 120_000 }) };
  const problems = new Set();
  const tools = toolsOf(plan, problems);
  const parts = Object.entries(FEATURES)
    .filter(([name]) => plan.has[name])
    .map(([name, [, make]]) =>
      make({ ...plan, ...tools, dice: new Dice(`${name}/${seed}`, plan.ceilingBytes) }),
    );
  let latestState;
  const game = gameOf(plan, parts, (state) => {
    latestState = state;
  });
  const room = Object.assign(
    // A trace may be down for longer than a seat is normally kept.
    { graceMs: trace ? 600_000 : undefined, maxReplayBytes: 1 << 30 },
    ...parts.map((part) => part.room),
  );
  let reopen;
  const result = await simulate(game, {
    ...Object.assign({}, ...parts.map((part) => part.options)),
    seed,
    room,
    players: playersOf(plan, game, parts, trace),
    script(world) {
      reopen = watchReopening(world, tools, () => latestState);
      for (const part of parts) part.before?.(world);
      planFaults(world, plan.durationMs);
      world.run(plan.durationMs);
      for (const part of parts) part.after?.(world);
    },
  });
  // A match that everyone deserts before they have joined is never created, or may expire.
  const logged = (name) => result.logs.some(({ event }) => event === name);
  if (logged("created") && (logged("joined") || !logged("expired"))) {
    try {
      const status = reopen();
      for (const part of parts) part.check?.({ ...result, status });
      await checkReplay(game, result, status.frame, room.spectatorDelayMs ?? 0, tools.report);
    } catch (error) {
      tools.report(error.stack);
    }
  }
  // Whoever comes after the end is rightly turned away, and those who fill a large room stay seated.
  const afterEnd = plan.has.largeRoom
    ? /closed with room_ended|seats are taken by/
    : /closed with room_ended/;
  const isFault = (problem) => !(result.ends.length && afterEnd.test(problem));
  return [...result.problems.filter(isFault), ...problems];
}
