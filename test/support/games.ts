import { stateMode } from "../../src/modes/state/index.ts";
import { blend, defineGame, effect, input, lagCompensation } from "../../src/sim/index.ts";

export const aNumber = (value) => {
  if (typeof value !== "number") throw new Error("it must be a number");
  return value;
};

/** Uses every input kind, commands, effects, randomness and approximated Math, and counts it all. */
export const probeRules = {
  name: "probe",
  version: 1,
  tickRate: 60,
  maxPlayers: 8,
  input: {
    x: input.axis(),
    hold: input.button(),
    tap: input.press(),
    aim: input.angle(),
    turn: input.delta(-10, 10),
    gear: input.int(1, 5, 3),
  },
  commands: { say: aNumber },
  events: { gift: aNumber },
  effects: { tapped: effect(), sparked: effect({ key: ({ id }) => id }) },
  view: blend({ players: { each: { x: "linear", aim: "angle" }, owner: (_, id) => id } }),
  setup: (ctx) => ({
    players: new Map(),
    noise: Math.random(),
    left: [],
    gifts: [],
    payload: ctx.payload,
  }),
  onJoin(state, { id, data }, ctx) {
    const counts = { taps: 0, holds: 0, turned: 0, said: [] };
    state.players.set(id, { x: 0, aim: 0, held: false, data, joinedOn: ctx.frame, ...counts });
  },
  onLeave(state, { id }, ctx) {
    state.players.delete(id);
    state.left.push([id, ctx.frame]);
  },
  onCommand(state, { id }, { data }) {
    const { said } = state.players.get(id);
    if (said.push(data) > 300) said.shift();
  },
  onEvent(state, { data }, ctx) {
    if (state.gifts.push([data, ctx.frame]) > 300) state.gifts.shift();
  },
  step(state, ctx) {
    for (const { id, input, connected } of ctx.players) {
      const player = state.players.get(id);
      player.x += input.x;
      player.turned += input.turn;
      if (input.hold && !player.held) player.holds++;
      if (input.tap) ctx.emit("tapped", { id, count: ++player.taps });
      if (input.x && Math.round(player.x) % 40 === 0) ctx.emit("sparked", { id, x: player.x });
      Object.assign(player, { held: input.hold, aim: input.aim, gear: input.gear, connected });
      state.noise += Math.sin(player.x + input.aim) * Math.atan2(input.x, state.noise);
    }
    state.noise =
      Math.pow(Math.abs(state.noise) + Math.random(), 0.7) + Math.hypot(state.noise, 1) / 9;
  },
};

export const probeWith = (changes = {}) => defineGame({ ...probeRules, ...changes });
export const probe = probeWith();

/** Changes that make the probe's state too large for a batch, so that a deploy goes back to a snapshot. */
export const LARGE_STATE = {
  setup: (ctx) => ({ ...probeRules.setup(ctx), ballast: new Uint8Array(400_000) }),
};

/** The probe in state mode, with nothing hidden. */
export const openProbeWith = (changes = {}, rules = {}) =>
  stateMode(probeWith(changes), {
    visibleTo: (state) => state,
    effectVisibleTo: () => true,
    ...rules,
  });

/** Changes that give the probe lag compensation, and make its state depend on every picture. */
export const rewinding = {
  rewind: lagCompensation({ inputs: ["tap", "hold"], commands: ["say"], maxMs: 400 }),
  step(state, ctx) {
    probeRules.step(state, ctx);
    for (const player of ctx.players.filter(({ input }) => input.tap || input.hold)) {
      for (const { x, aim, taps } of ctx.seenBy(player).players.values()) {
        state.noise += Math.sin(x + aim + taps);
      }
    }
  },
};
