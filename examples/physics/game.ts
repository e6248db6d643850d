import { blend, defineGame, effect, input, plain } from "rollroom";
import { castBots, driveBots, playersOn } from "./rules/bots.ts";
import { referee } from "./rules/match.ts";
import { addBall, buildPitch, stackCrates } from "./rules/pitch.ts";
import { addRunner, driveRunner, removeRunner } from "./rules/runners.ts";
import { type Effects, physics, type State } from "./rules/types.ts";

export default defineGame({
  name: "crateball",
  version: 1,
  tickRate: 60,
  maxPlayers: 6,
  input: { x: input.axis(), jump: input.button(), kick: input.press() },
  effects: {
    jumped: effect<Effects["jumped"]>({ key: ({ runner }) => runner }),
    kicked: effect<Effects["kicked"]>({ key: ({ runner }) => runner }),
    bumped: effect<Effects["bumped"]>({ key: ({ ball }) => ball }),
    smashed: effect<Effects["smashed"]>({ key: ({ crate }) => crate }),
    scored: effect<Effects["scored"]>({ confirmedOnly: true }),
  },
  load: physics.load,
  store: plain<State>({ parts: { physics } }),
  view: blend<State>({ physics: physics.blend }, { teleport: 4 }),

  setup(ctx): State {
    const part = physics.create(ctx);
    const state: State = {
      physics: part,
      frame: 0,
      ...buildPitch(part.world),
      ball: addBall(part.world, ctx.random),
      ballWasAt: 0,
      stuckFrames: 0,
      crates: new Map(),
      runners: new Map(),
      score: { 1: 0, [-1]: 0 },
      goal: null,
    };
    stackCrates(state);
    return state;
  },

  onJoin(state, { id }) {
    addRunner(state, id, playersOn(state, 1) <= playersOn(state, -1) ? 1 : -1);
    castBots(state);
  },

  onLeave(state, { id }) {
    removeRunner(state, id);
    castBots(state);
  },

  step(state, ctx) {
    state.frame = ctx.frame;
    for (const { id, input } of ctx.players) driveRunner(state, id, input, ctx);
    driveBots(state, ctx);
    referee(state, state.physics.step(ctx), ctx);
  },
});
