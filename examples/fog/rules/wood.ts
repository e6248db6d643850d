import type { Random } from "rollroom";
import type { Fire, Point, Tree } from "./types.ts";

export const TICK_RATE = 60;
export const WIDTH = 1400;
export const HEIGHT = 860;
export const CAMP: Readonly<Point> = { x: WIDTH / 2, y: HEIGHT / 2 };
/** No wraith comes in, and embers count once they are here. */
export const CAMP_RADIUS = 62;
export const BODY_RADIUS = 11;
const TREES = 46;
/** Wide enough to walk through. */
const TREE_GAP = 44;

export function distance(a: Point, b: Point): number {
  const dx = a.x - b.x;
  const dy = a.y - b.y;
  return Math.sqrt(dx * dx + dy * dy);
}

export const clamp = (value: number, min: number, max: number): number =>
  Math.max(min, Math.min(max, value));

export function layFires(): Fire[] {
  const braziers = [-1, 1].flatMap((side) =>
    [-1, 1].map((end) => ({ x: CAMP.x + side * 440, y: CAMP.y + end * 235 })),
  );
  return [
    { ...CAMP, reach: 150, litUntil: Infinity },
    ...braziers.map((place) => ({ ...place, reach: 190, litUntil: 0 })),
  ];
}

export const anywhere = (random: Random): Point => ({
  x: random.int(30, WIDTH - 30),
  y: random.int(30, HEIGHT - 30),
});

export function plantTrees(fires: Fire[], random: Random): Tree[] {
  const trees: Tree[] = [];
  for (let tries = 0; tries < 20 * TREES && trees.length < TREES; tries++) {
    const tree = { ...anywhere(random), radius: random.int(16, 36) };
    const gapTo = (other: Point): number => distance(tree, other) - tree.radius;
    const hasRoom =
      gapTo(CAMP) > 2 * CAMP_RADIUS &&
      fires.every((fire) => gapTo(fire) > TREE_GAP) &&
      trees.every((other) => gapTo(other) - other.radius > TREE_GAP);
    if (hasRoom) trees.push(tree);
  }
  return trees;
}

export function pushOut(body: Point, centre: Point, radius: number): void {
  const gap = distance(body, centre);
  if (gap >= radius) return;
  const angle = Math.atan2(body.y - centre.y, body.x - centre.x);
  body.x = centre.x + radius * Math.cos(angle);
  body.y = centre.y + radius * Math.sin(angle);
}

/** Moves a body out of the trees, and into the wood. */
export function settle(body: Point, trees: Tree[]): void {
  for (const tree of trees) pushOut(body, tree, tree.radius + BODY_RADIUS);
  body.x = clamp(body.x, BODY_RADIUS, WIDTH - BODY_RADIUS);
  body.y = clamp(body.y, BODY_RADIUS, HEIGHT - BODY_RADIUS);
}
