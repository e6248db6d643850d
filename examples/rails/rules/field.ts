// The field's geometry. The rules and the page both cast rays with it.
export interface Point {
  x: number;
  y: number;
}

export const WIDTH = 960;
export const HEIGHT = 720;
export const RADIUS = 18;

const WEST_WALLS = [
  { x: 130, y: 270, width: 30, height: 180 },
  { x: 220, y: 120, width: 150, height: 30 },
  { x: 250, y: 520, width: 30, height: 110 },
  { x: 350, y: 400, width: 60, height: 60 },
  { x: 465, y: 110, width: 30, height: 120 },
];

/** Each team's half is the other's, turned about the centre. */
export const WALLS = WEST_WALLS.flatMap((wall) => [
  wall,
  { ...wall, x: WIDTH - wall.x - wall.width, y: HEIGHT - wall.y - wall.height },
]);

export const along = ({ x, y }: Point, angle: number, length: number): Point => ({
  x: x + Math.cos(angle) * length,
  y: y + Math.sin(angle) * length,
});

/** Whether a runner may stand here. */
export const isClear = (x: number, y: number): boolean =>
  Math.min(x, y, WIDTH - x, HEIGHT - y) >= RADIUS &&
  WALLS.every(
    (wall) =>
      Math.max(wall.x - x, x - wall.x - wall.width, wall.y - y, y - wall.y - wall.height) >= RADIUS,
  );

/** How far along a ray it enters a box, and how far it leaves it. */
function span(from: Point, angle: number, box: (typeof WALLS)[number]): [number, number] {
  const [dx, dy] = [Math.cos(angle) || 1e-9, Math.sin(angle) || 1e-9];
  const xs = [(box.x - from.x) / dx, (box.x + box.width - from.x) / dx];
  const ys = [(box.y - from.y) / dy, (box.y + box.height - from.y) / dy];
  return [Math.max(Math.min(...xs), Math.min(...ys)), Math.min(Math.max(...xs), Math.max(...ys))];
}

/** How far a ray goes before a wall or the field's edge stops it. */
export function rayToWall(from: Point, angle: number): number {
  let [, length] = span(from, angle, { x: 0, y: 0, width: WIDTH, height: HEIGHT });
  for (const wall of WALLS) {
    const [enters, leaves] = span(from, angle, wall);
    if (enters >= 0 && enters <= leaves) length = Math.min(length, enters);
  }
  return length;
}

/** How far a ray goes before it meets the runner at `target`: Infinity if it misses. */
export function rayToRunner(from: Point, angle: number, target: Point): number {
  const [x, y] = [target.x - from.x, target.y - from.y];
  const ahead = x * Math.cos(angle) + y * Math.sin(angle);
  const aside = y * Math.cos(angle) - x * Math.sin(angle);
  if (ahead < 0 || Math.abs(aside) > RADIUS) return Infinity;
  return Math.max(0, ahead - Math.sqrt(RADIUS * RADIUS - aside * aside));
}
