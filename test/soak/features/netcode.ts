// Modes, room options, links and devices. plan.ts says what an entry is.
import { stateMode } from "../../../src/modes/state/index.ts";
import { rewinding } from "../../support/games.ts";

export const netcode = {
  handOvers: [
    0.25,
    ({ dice, sometime }) => ({
      before(world) {
        for (let left = dice.int(1, 4); left--; ) sometime(world, () => world.handOver());
      },
    }),
  ],
  stateMode: [
    0.3,
    () => ({
      wrap: (game) => stateMode(game, { visibleTo: (state) => state, effectVisibleTo: () => true }),
    }),
  ],
  rewind: [
    0.25,
    ({ playerCount }) => ({
      rules: { rewind: rewinding.rewind },
      step(state, ctx) {
        // A crowd takes turns, since each picture costs as much as a frame.
        const turns = playerCount > 4 ? playerCount : 1;
        for (const player of ctx.players) {
          if (!(player.input.tap || player.input.hold) || (player.id + ctx.frame) % turns) continue;
          for (const { x, aim, taps } of ctx.seenBy(player).players.values()) {
            state.noise += Math.sin(x + aim + taps);
          }
        }
      },
    }),
  ],
  lateWindow: [
    0.5,
    ({ dice, tickRate }) => ({
      room: { lateWindowFrames: dice.pick([2, Math.ceil(tickRate / 2), tickRate]) },
    }),
  ],
  batches: [0.5, ({ dice }) => ({ room: { sendRateHz: dice.pick([5, 10, 20]) } })],
  sparseHashes: [0.33, () => ({ room: { hashEveryFrames: 7 } })],
  spectator: [
    0.3,
    ({ dice, durationMs }) => ({
      room: { spectatorDelayMs: dice.pick([0, 2000]) },
      before: (world) => world.join({ spectate: true, joinAfterMs: dice.int(0, durationMs / 2) }),
    }),
  ],
  datagrams: [
    0.4,
    ({ dice }) => ({
      player: () => ({ transport: dice.pick(["websocket", "webtransport", "webtransport"]) }),
    }),
  ],
  loss: [
    0.6,
    ({ dice }) => ({
      player: () => ({
        link: {
          loss: dice.pick([0, 0.01, 0.05, 0.15]),
          lossBurstMs: dice.pick([0, 0, 30, 150]),
          reorder: dice.pick([0, 0, 0.2]),
        },
      }),
    }),
  ],
  inputDelay: [
    0.5,
    ({ dice }) => ({ player: () => ({ inputDelayFrames: dice.pick([0, 3, "auto"]) }) }),
  ],
  slowDevices: [0.3, ({ dice }) => ({ player: () => ({ stepMs: dice.pick([0, 1.5]) }) })],
};
