import type { Random } from "rollroom";
import { HEIGHT, isClear, rayToRunner, rayToWall, WIDTH } from "./field.ts";
import { rivalsOf, type State } from "./runners.ts";

/** How long a bot keeps to one course. */
const COURSE_FRAMES = 70;
/** How fast it turns, in radians a frame. */
const TURN_RATE = 0.06;

/** Roams, turns toward a rival in sight, and fires when it is roughly on target. */
export function playBot(state: State, id: number, ctx: { frame: number; random: Random }) {
  // Always one draw, so that a wrong guess about a player shifts no other bot's numbers.
  const nerve = ctx.random.next();
  const bot = state.runners.get(id);
  if (!bot) return {};

  // Steps of the golden angle wander evenly, and need no memory.
  const leg = 2.4 * (Math.floor(ctx.frame / COURSE_FRAMES + bot.slot / 4) + 7 * bot.slot);
  const [x, y] = [WIDTH * (0.5 + 0.4 * Math.cos(leg / 7)), HEIGHT * (0.5 + 0.45 * Math.sin(leg))];
  let course = Math.atan2(y - bot.y, x - bot.x);
  for (let turns = 0; turns < 7; turns++) {
    if (isClear(bot.x + 12 * Math.cos(course), bot.y + 12 * Math.sin(course))) break;
    course += Math.PI / 4;
  }

  const sighted = rivalsOf(state, bot)
    .map((rival) => ({ rival, angle: Math.atan2(rival.y - bot.y, rival.x - bot.x) }))
    .find(({ rival, angle }) => rayToRunner(bot, angle, rival) < rayToWall(bot, angle));
  const wanted = (sighted?.angle ?? course) + 0.12 * Math.sin(ctx.frame / 11 + bot.slot);
  const off = Math.atan2(Math.sin(wanted - bot.aim), Math.cos(wanted - bot.aim));
  const pace = Math.min(1, (Math.abs(x - bot.x) + Math.abs(y - bot.y)) / 60) * 0.8;
  return {
    x: pace * Math.cos(course),
    y: pace * Math.sin(course),
    aim: bot.aim + Math.max(-TURN_RATE, Math.min(TURN_RATE, off)),
    fire: !!sighted && Math.abs(off) < TURN_RATE && nerve < 0.03,
  };
}
