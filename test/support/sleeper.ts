import { stateMode } from "../../src/modes/state/index.ts";
import { defineGame, effect } from "../../src/sim/index.ts";
import { aNumber, probeRules } from "./games.ts";

export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

/**
 * The probe, asleep unless told to `run` for so many frames. `ring` sets a deadline so many ms off,
 * which comes again every `payload.everyMs`. The match ends on `payload.rings` of them, or with no seats.
 */
export const sleeperRules = {
  ...probeRules,
  name: "sleeper",
  commands: { say: aNumber, run: aNumber, ring: aNumber },
  messages: { chat: aNumber },
  effects: { ...probeRules.effects, rang: effect() },
  setup: (ctx) => ({ ...probeRules.setup(ctx), runs: 0, rings: [], ringAtMs: null, timeMs: 0 }),
  onLeave(state, player, ctx) {
    probeRules.onLeave(state, player, ctx);
    if (!ctx.players.length) ctx.end("deserted");
  },
  onCommand(state, player, command, ctx) {
    if (command.name === "run") state.runs = command.data;
    else if (command.name === "ring") state.ringAtMs = ctx.timeMs + command.data;
    else probeRules.onCommand(state, player, command, ctx);
  },
  step(state, ctx) {
    const { everyMs, rings, runs = 0 } = ctx.payload ?? {};
    probeRules.step(state, ctx);
    state.timeMs = ctx.timeMs;
    if (ctx.timeMs >= (state.ringAtMs ?? Infinity)) {
      state.rings = [...state.rings.slice(-9), ctx.timeMs - state.ringAtMs];
      state.ringAtMs = everyMs ? ctx.timeMs + everyMs : null;
      state.runs = runs;
      ctx.emit("rang", ctx.timeMs);
      if (state.rings.length === rings) ctx.end("rung");
    }
    if (state.runs > 0) state.runs--;
    else ctx.sleep({ untilMs: state.ringAtMs ?? undefined });
  },
};

export const sleeper = defineGame(sleeperRules);
export const openSleeper = stateMode(sleeper, {
  visibleTo: (state) => state,
  effectVisibleTo: () => true,
  payloadVisibleTo: (payload) => payload,
});
