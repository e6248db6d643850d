// The one game that every contender runs. Eight players steer in four directions. Every entity
// moves on every frame, bounces off the walls, and loses health near one of the players.
// The step is light on purpose: a heavy one would hide what a library adds to it.
import { checkpointOf, Generator } from "../../src/sim/math/random.ts";

export const PLAYERS = 8;
export const TICK_RATE = 60;
export const FRAME_MS = 1000 / TICK_RATE;
export const TURNS_PER_SECOND = 6;
/** Every rollback that is timed runs this many steps of the game. */
export const ROLLBACK_FRAMES = 8;

const SIDE = 1000;
const REACH_SQUARED = 40 * 40;
const PLAYER_SPEED = 3;
const FULL_HEALTH = 100;

export interface Point {
  x: number;
  y: number;
}

export interface Entity extends Point {
  vx: number;
  vy: number;
  hp: number;
}

export type PointColumns = Readonly<Record<keyof Point, Float32Array>>;
export type EntityColumns = Readonly<Record<"x" | "y" | "vx" | "vy", Float32Array>> & {
  readonly hp: Uint8Array;
};

/** Each player sees a strip around them, a tenth of the world wide, which wraps at the walls. */
export const sees = (playerX: number, x: number): boolean => {
  const distance = Math.abs(x - playerX);
  return distance < SIDE / 20 || distance > SIDE - SIDE / 20;
};

export const seeded = (seed: string | number): Generator =>
  new Generator().restore(checkpointOf(seed));

/** Returns a player's next direction, from 0 to 3 and never the same twice running. */
export function turner(player: number): () => number {
  const random = seeded(player);
  let direction = 0;
  return () => {
    direction = (direction + random.int(1, 3)) % 4;
    return direction;
  };
}

/** Returns a player's direction on each frame in turn. The players turn on different frames. */
export function steerer(player: number): () => number {
  const turn = turner(player);
  let frame = player;
  let direction = 0;
  return () => {
    if (frame++ % (TICK_RATE / TURNS_PER_SECOND) === 0) direction = turn();
    return direction;
  };
}

export function makeEntities(count: number): Entity[] {
  const { next } = seeded("entities");
  return Array.from({ length: count }, () => ({
    x: SIDE * next(),
    y: SIDE * next(),
    vx: 4 * next() - 2,
    vy: 4 * next() - 2,
    hp: FULL_HEALTH,
  }));
}

export const makePlayers = (): Point[] =>
  Array.from({ length: PLAYERS }, (_, i) => ({ x: ((i + 1) * SIDE) / 10, y: SIDE / 2 }));

const along = (position: number, sign: number): number =>
  Math.min(SIDE, Math.max(0, position + PLAYER_SPEED * sign));
const signX = (direction: number): number => +(direction === 0) - +(direction === 2);
const signY = (direction: number): number => +(direction === 1) - +(direction === 3);

export function moveObject(player: Point, direction: number): void {
  player.x = along(player.x, signX(direction));
  player.y = along(player.y, signY(direction));
}

export function moveRow({ x, y }: PointColumns, row: number, direction: number): void {
  x[row] = along(x[row] as number, signX(direction));
  y[row] = along(y[row] as number, signY(direction));
}

export function stepObjects(entities: readonly Entity[], players: readonly Point[]): void {
  for (let i = 0; i < entities.length; i++) {
    const entity = entities[i] as Entity;
    const x = entity.x + entity.vx;
    const y = entity.y + entity.vy;
    entity.x = x;
    entity.y = y;
    if (x < 0 || x > SIDE) entity.vx = -entity.vx;
    if (y < 0 || y > SIDE) entity.vy = -entity.vy;
    const player = players[i & (PLAYERS - 1)] as Point;
    const dx = x - player.x;
    const dy = y - player.y;
    if (dx * dx + dy * dy < REACH_SQUARED) entity.hp = entity.hp - 1 || FULL_HEALTH;
  }
}

export function stepColumns(entities: EntityColumns, count: number, players: PointColumns): void {
  const { x: xs, y: ys, vx, vy, hp } = entities;
  const { x: playerXs, y: playerYs } = players;
  for (let i = 0; i < count; i++) {
    const x = (xs[i] as number) + (vx[i] as number);
    const y = (ys[i] as number) + (vy[i] as number);
    xs[i] = x;
    ys[i] = y;
    if (x < 0 || x > SIDE) vx[i] = -(vx[i] as number);
    if (y < 0 || y > SIDE) vy[i] = -(vy[i] as number);
    const dx = x - (playerXs[i & (PLAYERS - 1)] as number);
    const dy = y - (playerYs[i & (PLAYERS - 1)] as number);
    if (dx * dx + dy * dy < REACH_SQUARED) hp[i] = (hp[i] as number) - 1 || FULL_HEALTH;
  }
}
