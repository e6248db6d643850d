// Bots live in the simulation: every client predicts them, and they cost no bytes.
import { distance, HEIGHT, isWithin, PILLARS, WIDTH } from "./field.ts";
import { SHOT_SPEED } from "./guns.ts";
import type { Temperament } from "./parsers.ts";
import { addShip, driveShip, isPresent } from "./ships.ts";
import type { Ctx, Input, Point, Ship, State } from "./types.ts";

/** Also their reaction time. */
const THINK_FRAMES = 14;
/** How long a bot circles its target one way. */
const ORBIT_FRAMES = 150;
const CENTRE: Readonly<Point> = { x: WIDTH / 2, y: HEIGHT / 2 };
const IDLE: Input = { x: 0, y: 0, aim: 0, fire: false, dash: false };

const botId = (index: number): number => -1 - index;

/** Each player after the first takes a bot's place. */
export function castBots(state: State, ctx: Ctx): void {
  const { bots } = ctx.payload;
  const wanted = bots.length + 1 - Math.max(1, ctx.players.length);
  bots.forEach(({ name }, index) => {
    if (index >= wanted) state.ships.delete(botId(index));
    else if (!state.ships.has(botId(index))) addShip(state, botId(index), name, ctx);
  });
}

function nearest<Item extends Point>(from: Point, items: Item[]): Item | undefined {
  let best: Item | undefined;
  for (const item of items) if (!best || distance(from, item) < distance(from, best)) best = item;
  return best;
}

/** Adds a pull toward `goal`, and one at right angles to it. */
function pull(course: Point, from: Point, goal: Point, toward: number, around: number): void {
  const apart = distance(from, goal) || 1;
  const x = (goal.x - from.x) / apart;
  const y = (goal.y - from.y) / apart;
  course.x += x * toward - y * around;
  course.y += y * toward + x * around;
}

function chooseCourse(state: State, bot: Ship, nature: Temperament, target?: Ship): Point {
  const course = { x: 0, y: 0 };
  const orbit = (Math.floor(state.frame / ORBIT_FRAMES) + bot.color) % 2 ? 0.6 : -0.6;
  const pickup = nearest(bot, state.pickups);
  if (pickup && isWithin(bot, pickup, 600 * nature.greed)) pull(course, bot, pickup, 0.9, 0);
  else if (target) {
    const tooClose = isWithin(bot, target, 420 - 280 * nature.aggression);
    pull(course, bot, target, tooClose ? -0.4 : 0.6, orbit);
  }
  if (!isWithin(bot, CENTRE, HEIGHT / 2)) pull(course, bot, CENTRE, 0.25, 0);
  for (const pillar of PILLARS) {
    if (isWithin(bot, pillar, pillar.radius + 45)) pull(course, bot, pillar, -0.4, orbit);
  }
  return course;
}

function think(state: State, bot: Ship, nature: Temperament, ctx: Ctx): Input {
  // Always three draws, so that no player's move shifts the random numbers that follow.
  const [wobble, nerve, reflex] = [ctx.random.next(), ctx.random.next(), ctx.random.next()];
  const rivals = [...state.ships.values()].filter((ship) => ship.id !== bot.id && isPresent(ship));
  const target = nearest(bot, rivals);
  const course = chooseCourse(state, bot, nature, target);
  if (!target) return { ...IDLE, ...course, aim: bot.aim };

  const range = distance(bot, target);
  const lead = (range / SHOT_SPEED) * nature.accuracy;
  const aim = Math.atan2(target.y + target.vy * lead - bot.y, target.x + target.vx * lead - bot.x);
  const inDanger = state.shots.some((shot) => shot.owner !== bot.id && isWithin(bot, shot, 120));
  return {
    ...course,
    aim: aim + (wobble - 0.5) * (0.75 - 0.7 * nature.accuracy),
    fire: range < 620 && nerve < 0.3 + 0.65 * nature.aggression,
    dash: inDanger && reflex < 0.25,
  };
}

export function driveBots(state: State, ctx: Ctx): void {
  ctx.payload.bots.forEach((nature, index) => {
    const bot = state.ships.get(botId(index));
    if (!bot) return;
    // They take turns, which spreads the work over the frames.
    if ((ctx.frame + 2 * index) % THINK_FRAMES === 0) bot.plan = think(state, bot, nature, ctx);
    driveShip(state, bot, bot.plan ?? IDLE, ctx);
  });
}
