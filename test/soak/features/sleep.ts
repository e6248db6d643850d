// Matches that sleep. plan.ts says what an entry is.

export const sleep = {
  /** Players put the match to sleep for a while, or until the next command, and a host may drop it from memory. */
  sleep: [
    0.3,
    ({ dice, tickRate, report }) => {
      const hibernates = dice.chance(0.5);
      const mostlyAsleep = dice.chance(0.4);
      let live;
      let isQuiet = false;
      return {
        holdsStill: () => isQuiet,
        setup: (state) => Object.assign(state, { runs: 0, napUntilMs: 0, timeMs: 0 }),
        commands: {
          nap: (state, ms, ctx) => Object.assign(state, { runs: 0, napUntilMs: ctx.timeMs + ms }),
          run: (state, runs) => Object.assign(state, { runs, napUntilMs: 0 }),
        },
        step(state, ctx) {
          state.timeMs = ctx.timeMs;
          if (ctx.timeMs < state.napUntilMs) ctx.sleep({ untilMs: state.napUntilMs });
          else if (mostlyAsleep && --state.runs < 0) ctx.sleep();
        },
        play(room) {
          if (dice.chance(0.15)) room.send("nap", dice.pick([1, 150, 900, 3000, 40_000]));
          else if (dice.chance(0.08)) room.send("run", dice.int(0, 2 * tickRate));
        },
        before(world) {
          world.server.keepsSockets = hibernates;
          world.checkers.push({
            committed({ epoch, frame, record, simulation: { sleep } }) {
              const follows = live?.epoch === epoch && live.frame === frame - 1;
              if (follows && record.sleptMs && !live.asked) report(`Frame ${frame} slept unasked.`);
              live = { epoch, frame, asked: sleep?.untilMs !== undefined };
            },
          });
          // Quiet spells, in which pages come to rest.
          const pulse = () => {
            isQuiet = dice.chance(0.5);
            if (hibernates) world.server.hibernate();
            if (world.players.some((it) => it.playing) && world.timeMs < 60_000)
              world.time.after(dice.int(300, 2500), pulse);
          };
          pulse();
        },
      };
    },
  ],
};
