// Targets that strafe, and a shooter who aims at them as its page draws them.
import { stateMode } from "../../src/modes/state/index.ts";
import { blend, defineGame, effect, input, lagCompensation } from "../../src/sim/index.ts";
import { simulate } from "../../src/testing/index.ts";

export const RADIUS = 16;
const RANGE = 400;
const SPEED = 240;
const DRAW_MS = 1000 / 60;

/** Whether a ray from the origin at this angle passes through the target. */
export const strikes = (aim, { x, y }) => Math.abs(x * Math.sin(aim) - y * Math.cos(aim)) <= RADIUS;

/** Without `compensates`, a shot is judged in the present. */
export function rangeGame({ tickRate = 60, hidden = false, compensates = true, ...changes } = {}) {
  const game = defineGame({
    name: "range",
    version: 1,
    tickRate,
    maxPlayers: 8,
    input: { move: input.axis(), aim: input.angle(), at: input.int(0, 255), fire: input.press() },
    effects: { hit: effect({ key: ({ shot }) => shot }) },
    view: blend({ runners: { each: { x: "linear", y: "linear" }, owner: (_, id) => id } }),
    rewind: compensates ? lagCompensation({ inputs: ["fire"] }) : undefined,
    setup: () => ({ runners: new Map(), shots: 0, hits: 0 }),
    onJoin: (state, { id }) => state.runners.set(id, { x: RANGE, y: 0 }),
    onLeave: (state, { id }) => state.runners.delete(id),
    step(state, ctx) {
      for (const player of ctx.players) {
        const { move, aim, at, fire } = player.input;
        state.runners.get(player.id).y += move * SPEED * ctx.dt;
        if (!fire) continue;
        const target = (compensates ? ctx.seenBy(player) : state).runners.get(at);
        state.shots++;
        if (!(target && strikes(aim, target))) continue;
        state.hits++;
        ctx.emit("hit", { shot: state.shots });
      }
    },
    ...changes,
  });
  return hidden
    ? stateMode(game, { visibleTo: (state) => state, effectVisibleTo: () => true })
    : game;
}

/** Turns about twice a second, and keeps near the middle. */
export const strafe = (room, random) => {
  const { y } = room.predicted.state.runners.get(room.playerId);
  room.setInput({ move: Math.abs(y) > 150 ? -Math.sign(y) : random.pick([-1, 1]) });
};

/**
 * Draws at 60 Hz, and fires about four times a second from `warmUpMs` after the join.
 * `offset` gives how far off the target's centre each shot is aimed, in radii.
 */
export async function shoot(game, options) {
  const {
    link,
    targets = [{ rttMs: 30 }, { rttMs: 100 }, { rttMs: 250 }],
    room,
    seed = 1,
  } = options;
  const {
    offset = (random) => 1.8 * random.next() - 0.9,
    forMs = 30_000,
    warmUpMs = 1000,
  } = options;
  const effects = { played: 0, cancelled: 0 };
  let shooter;
  const script = (world) => {
    const others = targets.map((own) => world.join({ link: own, play: strafe, playHz: 4 }));
    const { inputDelayFrames, stepMs } = options;
    shooter = world.join({ link, play: false, inputDelayFrames, stepMs });
    while (![shooter, ...others].every((player) => player.joined)) world.run(DRAW_MS);
    shooter.room.onEffect("hit", {
      play: () => effects.played++,
      cancel: () => effects.cancelled++,
    });
    for (let ms = 0; ms < warmUpMs + forMs; ms += DRAW_MS) {
      const { runners } = shooter.room.view();
      // A click comes at any time between two draws.
      const beforeMs = DRAW_MS * world.random.next();
      world.run(beforeMs);
      const at = world.random.pick(others).room.playerId;
      if (ms >= warmUpMs && runners.has(at) && world.random.next() < DRAW_MS / 250) {
        const { x, y } = runners.get(at);
        const aside = Math.asin((offset(world.random) * RADIUS) / Math.hypot(x, y));
        shooter.room.setInput({ aim: Math.atan2(y, x) + aside, at, fire: true });
        options.fired?.(shooter, world, runners);
      }
      world.run(DRAW_MS - beforeMs);
    }
  };
  const { problems, replay } = await simulate(game, { script, room, seed });
  const { shots, hits } = shooter.room.confirmed.state;
  return { problems, replay, shots, hits, ...effects, stats: shooter.stats };
}
