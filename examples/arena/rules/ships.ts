import { stateMachine } from "rollroom";
import { distance, GATES, HEIGHT, keepClear, lengthOf, WIDTH } from "./field.ts";
import { fire, shotsFiredBy } from "./guns.ts";
import type { Ctx, Input, Ship, Stance, State } from "./types.ts";

export const SHIP_RADIUS = 18;
export const FULL_HEALTH = 3;
export const DASH_COOLDOWN_FRAMES = 70;
/** Speeds are in units a frame. */
const SPEED = 4.6;
const DASH_SPEED = 13;
/** The share of the way to the wanted velocity that a frame covers. */
const GRIP = 0.16;

interface Subject {
  readonly state: State;
  readonly ship: Ship;
}

export const stance = stateMachine<Stance, Subject, Ctx>({
  initial: "arriving",
  emits: "stance",
  states: {
    arriving: {
      from: ["arriving", "flying", "dashing", "wrecked"],
      frames: 90,
      next: "flying",
      onEnter: launch,
    },
    flying: {},
    dashing: {
      from: ["arriving", "flying"],
      frames: 12,
      next: "flying",
      cooldownFrames: DASH_COOLDOWN_FRAMES,
    },
    wrecked: { from: ["flying"], frames: 100, next: "arriving" },
  },
});

export const isPresent = (ship: Ship): boolean => !ship.away && ship.stance.state !== "wrecked";

/** Puts a ship, as good as new, at the gate that is furthest from the others. */
function launch({ state, ship }: Subject): void {
  const others = [...state.ships.values()].filter((other) => other.id !== ship.id);
  let mostRoom = -1;
  for (const gate of GATES) {
    const room = Math.min(...others.map((other) => distance(gate, other)));
    if (room <= mostRoom) continue;
    mostRoom = room;
    Object.assign(ship, gate);
  }
  Object.assign(ship, { vx: 0, vy: 0, health: FULL_HEALTH, gun: "plain", ammo: 0 });
}

export function addShip(state: State, id: number, name: string, ctx: Ctx): void {
  const taken = [...state.ships.values()].map((ship) => ship.color);
  // Players take colours from one end and bots from the other.
  let color = id < 0 ? 7 : 0;
  while (taken.includes(color)) color += id < 0 ? -1 : 1;
  const ship: Ship = {
    id,
    name,
    color,
    stance: stance.create(id, ctx.frame),
    x: WIDTH / 2,
    y: HEIGHT / 2,
    vx: 0,
    vy: 0,
    aim: 0,
    health: FULL_HEALTH,
    gun: "plain",
    ammo: 0,
    reloadedAt: 0,
    shotsFired: shotsFiredBy(state, id),
    score: 0,
    wins: 0,
    away: false,
  };
  launch({ state, ship });
  state.ships.set(id, ship);
}

/** One frame of one ship. Players and bots fly by the same rules. */
export function driveShip(state: State, ship: Ship, input: Input, ctx: Ctx): void {
  const subject = { state, ship };
  stance.update(ship.stance, ctx, subject);
  if (ship.stance.state === "wrecked") return;
  ship.aim = input.aim;

  const push = lengthOf(input.x, input.y);
  if (input.dash && stance.enter(ship.stance, "dashing", ctx, subject)) {
    ship.vx = DASH_SPEED * (push ? input.x / push : Math.cos(ship.aim));
    ship.vy = DASH_SPEED * (push ? input.y / push : Math.sin(ship.aim));
  }
  if (ship.stance.state !== "dashing") {
    // A diagonal is no faster.
    const speed = SPEED / Math.max(1, push);
    ship.vx += (input.x * speed - ship.vx) * GRIP;
    ship.vy += (input.y * speed - ship.vy) * GRIP;
    if (!push && lengthOf(ship.vx, ship.vy) < 0.01) ship.vx = ship.vy = 0;
  }
  ship.x += ship.vx;
  ship.y += ship.vy;
  keepClear(ship, SHIP_RADIUS);
  if (input.fire && state.round.state === "playing") fire(state, ship, ctx);
}
