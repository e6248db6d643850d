import { blend, defineGame, effect, input, lagCompensation, throttle } from "rollroom";
import { playBot } from "./rules/bot.ts";
import { along, type Point, rayToRunner, rayToWall } from "./rules/field.ts";
import {
  move,
  RELOAD_FRAMES,
  RESPAWN_FRAMES,
  type Runner,
  rivalsOf,
  type State,
  spawn,
  teamOf,
} from "./rules/runners.ts";

const KILLS_TO_WIN = 10;

export interface Shot {
  from: Runner;
  to: Point;
  /** The id of the runner that it hit. */
  hit: number | null;
  kills: boolean;
  /** Each rival as the shooter saw it, and where it was by then. */
  targets: { seen: Runner; present: Runner }[];
}

/** The ray is cast in `seen`, the shooter's picture. The damage is done in `state`, the present. */
function shoot(state: State, seen: State, from: Runner): Shot {
  const targets = rivalsOf(seen, from).map((rival) => ({
    seen: { ...rival },
    present: state.runners.get(rival.id) ?? rival,
  }));
  let length = rayToWall(from, from.aim);
  let victim: Runner | undefined;
  for (const { seen: rival } of targets) {
    const distance = rayToRunner(from, from.aim, rival);
    if (distance < length) [length, victim] = [distance, state.runners.get(rival.id)];
  }
  const to = along(from, from.aim, length);
  // Someone else's shot may have got there first.
  if (!victim?.health) return { from, to, hit: null, kills: false, targets };
  victim.health--;
  victim.respawnAt = victim.frame + RESPAWN_FRAMES;
  return { from, to, hit: victim.id, kills: !victim.health, targets };
}

export default defineGame({
  name: "rails",
  version: 1,
  tickRate: 60,
  maxPlayers: 4,
  input: {
    x: throttle(input.axis()),
    y: throttle(input.axis()),
    aim: throttle(input.angle()),
    fire: input.press(),
  },
  effects: {
    shot: effect<Shot>({ key: ({ from }) => from.id }),
    won: effect<{ team: number }>({ confirmedOnly: true }),
  },
  // What the view blends is also what is rewound.
  view: blend<State>(
    {
      runners: {
        each: { x: "linear", y: "linear", aim: "angle", frame: "linear" },
        owner: ({ id }) => id,
        inputs: { aim: "aim" },
      },
    },
    { teleport: 100 },
  ),
  rewind: lagCompensation({ inputs: ["fire"] }),

  setup: (): State => ({ runners: new Map(), scores: [0, 0] }),
  onJoin: (state, player, ctx) => state.runners.set(player.id, spawn(player, ctx.frame)),
  onLeave: (state, { id }) => state.runners.delete(id),
  bots: { fillTo: 4, takeOver: true, play: (state, { id }, ctx) => playBot(state, id, ctx) },

  step(state, ctx) {
    for (const player of ctx.players) {
      const runner = state.runners.get(player.id);
      if (!runner) continue;
      runner.frame = ctx.frame;
      if (!runner.health && ctx.frame >= runner.respawnAt) {
        Object.assign(runner, spawn(player, ctx.frame));
      }
      if (!runner.health) continue;
      runner.aim = player.input.aim;
      move(runner, player.input);
    }

    for (const player of ctx.players) {
      const runner = state.runners.get(player.id);
      if (!(runner?.health && player.input.fire) || ctx.frame < runner.reloadedAt) continue;
      runner.reloadedAt = ctx.frame + RELOAD_FRAMES;
      const seen = ctx.seenBy(player);
      // The shooter too is rewound, so the rail starts where it did on the screen.
      const from = { ...(seen.runners.get(player.id) ?? runner), aim: player.input.aim };
      const shot = shoot(state, seen, from);
      ctx.emit("shot", shot);

      const team = teamOf(runner);
      if (shot.kills && ++state.scores[team] === KILLS_TO_WIN) {
        ctx.emit("won", { team });
        state.scores = [0, 0];
      }
    }
  },
});
