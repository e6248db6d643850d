// Who may know what. The room filters by these, and the page draws its darkness by them.
import type { Point, State, Tree } from "./types.ts";
import { clamp, distance } from "./wood.ts";

export const LANTERN_REACH = 230;

export interface Light extends Point {
  readonly reach: number;
}

export const moonIsUp = (state: State): boolean => state.frame < state.moonUntil;

/** The fires that burn, and the viewer's own lantern. A spectator, whose id is null, has none. */
export function lightsOf(state: State, viewerId: number | null): Light[] {
  const fires = state.fires.filter((fire) => state.frame < fire.litUntil);
  const viewer = state.walkers.get(viewerId ?? NaN);
  return viewer ? [...fires, { x: viewer.x, y: viewer.y, reach: LANTERN_REACH }] : fires;
}

function shades(tree: Tree, from: Point, to: Point): boolean {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const projected = (tree.x - from.x) * dx + (tree.y - from.y) * dy;
  const along = clamp(projected / (dx * dx + dy * dy || 1), 0, 1);
  const [gapX, gapY] = [from.x + along * dx - tree.x, from.y + along * dy - tree.y];
  return gapX * gapX + gapY * gapY < tree.radius * tree.radius;
}

/** Returns a test of whether the viewer sees a place. */
export function sightOf(state: State, viewerId: number | null): (place: Point) => boolean {
  if (moonIsUp(state)) return () => true;
  const lights = lightsOf(state, viewerId);
  return (place) =>
    lights.some(
      (light) =>
        distance(light, place) <= light.reach &&
        !state.trees.some((tree) => shades(tree, light, place)),
    );
}

/** Names each field, so that one which is added to the state stays secret until it is listed. */
export function visibleState(state: State, viewerId: number | null): State {
  const { frame, duskAt, moonUntil, moonReadyAt, trees, fires, scores } = state;
  const sees = sightOf(state, viewerId);
  return {
    frame,
    duskAt,
    moonUntil,
    moonReadyAt,
    trees,
    fires,
    scores,
    walkers: new Map([...state.walkers].filter(([id, it]) => id === viewerId || sees(it))),
    wraiths: state.wraiths.filter(sees),
    embers: state.embers.filter(sees),
  };
}
