export type Point = Record<"x" | "y" | "z", number>;
export type Quaternion = Record<"x" | "y" | "z" | "w", number>;

/** A 2D pose is a 3D one that turns about z. */
export interface Transform {
  readonly position: Point;
  readonly rotation: Quaternion;
}

export const pointOf = ({
  x,
  y,
  z = 0,
}: {
  x: number;
  y: number;
  z?: number | undefined;
}): Point => ({ x, y, z });

export const transformOf = (position: Point, turn: Quaternion | number): Transform => ({
  position: pointOf(position),
  rotation:
    typeof turn === "number" ? { x: 0, y: 0, z: Math.sin(turn / 2), w: Math.cos(turn / 2) } : turn,
});

export const add = (a: Point, b: Point, scale = 1): Point => ({
  x: a.x + scale * b.x,
  y: a.y + scale * b.y,
  z: a.z + scale * b.z,
});

const cross = (a: Point, b: Point): Point => ({
  x: a.y * b.z - a.z * b.y,
  y: a.z * b.x - a.x * b.z,
  z: a.x * b.y - a.y * b.x,
});

/** With a `sense` of -1, by the inverse. */
export function rotate(point: Point, rotation: Quaternion, sense: 1 | -1): Point {
  const across = cross(rotation, point);
  return add(add(point, across, 2 * sense * rotation.w), cross(rotation, across), 2);
}
