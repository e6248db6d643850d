// A snapshot leaves out the scenery's shapes, but not its colliders. So pieces that differ only in
// shape and place become one collider: meshes as one mesh, and convex shapes as a compound.
import { fail } from "../base/error.ts";
import { check } from "../base/validate.ts";
import { withExactMath } from "../sim/math/scope.ts";
import { dimensionsOf, type Module, type Rapier } from "./engine.ts";
import { add, pointOf, rotate, transformOf } from "./transform.ts";

type Piece = Rapier.ColliderDesc;
type Mesh = Rapier.TriMesh | Rapier.Polyline;

const MESHES = /^(TriMesh|Polyline)$/;
/** Rapier puts none of these in a compound. */
const UNMERGED = /^(HeightField|Voxels|HalfSpace|Compound)$/;

const kindOf = (rapier: Module, { shape }: Piece): string => rapier.ShapeType[shape.type] as string;

function isFiniteData(value: unknown): boolean {
  // A shape is built of floats, in which a large double is infinite.
  if (typeof value === "number") return Number.isFinite(Math.fround(value));
  if (typeof value !== "object" || !value) return true;
  const items = ArrayBuffer.isView(value) ? (value as unknown as unknown[]) : Object.values(value);
  return items.every(isFiniteData);
}

/** Rapier answers most of these faults with a panic, and some only when a body comes near. */
function checkPiece(rapier: Module, piece: Piece, what: string): void {
  check("bad_option", what, piece, [
    "a ColliderDesc of the store's Rapier",
    (value) => value instanceof rapier.ColliderDesc,
  ]);
  if (!isFiniteData([piece.shape, piece.translation, piece.rotation])) {
    fail("bad_option", `${what} has a number that is not finite.`);
  }
  const kind = kindOf(rapier, piece);
  if (!MESHES.test(kind)) return;
  const { vertices, indices } = piece.shape as Mesh;
  const [axes, corners] = [dimensionsOf(rapier), kind === "TriMesh" ? 3 : 2];
  const count = vertices?.length / axes;
  if (!Number.isInteger(count) || count < corners) {
    fail("bad_option", `${what} needs ${corners} or more vertices, of ${axes} numbers each.`);
  }
  if (indices?.length % corners !== 0 || (kind === "TriMesh" && !indices.length)) {
    fail("bad_option", `${what} needs indices, in groups of ${corners}.`);
  }
  const stray = indices.find((index) => !(Number.isInteger(index) && index >= 0 && index < count));
  if (stray !== undefined) {
    fail("bad_option", `${what} has the index ${stray}, and only ${count} vertices.`);
  }
}

/** Equal for pieces that can be one collider. Each sensor stays itself, to be told from others. */
function groupOf(rapier: Module, piece: Piece): unknown {
  const { shape, translation, rotation, ...settings } = piece;
  const kind = kindOf(rapier, piece);
  if (piece.isSensor || UNMERGED.test(kind)) return Symbol();
  return JSON.stringify([settings, MESHES.test(kind) && [kind, (shape as Mesh).flags || 0]]);
}

function joinMeshes(rapier: Module, pieces: Piece[]): Rapier.Shape {
  const axes = dimensionsOf(rapier);
  const [points, corners]: [number[], number[]] = [[], []];
  for (const piece of pieces) {
    const { vertices, indices } = piece.shape as Mesh;
    const { position, rotation } = transformOf(piece.translation, piece.rotation);
    const first = points.length / axes;
    for (let at = 0; at < vertices.length; at += axes) {
      const [x = 0, y = 0, z] = vertices.slice(at, at + axes);
      const point = add(rotate(pointOf({ x, y, z }), rotation, 1), position);
      points.push(...[point.x, point.y, point.z].slice(0, axes));
      // A polyline with no indices joins each vertex to the next.
      if (at && !indices.length) corners.push(first + at / axes - 1, first + at / axes);
    }
    for (const index of indices) corners.push(first + index);
  }
  const { shape } = pieces[0] as Piece;
  const Joined = shape instanceof rapier.TriMesh ? rapier.TriMesh : rapier.Polyline;
  return new Joined(
    Float32Array.from(points),
    Uint32Array.from(corners),
    (shape as Mesh).flags as never,
  );
}

function merge(rapier: Module, pieces: Piece[]): Piece {
  const first = pieces[0] as Piece;
  if (pieces.length === 1) return first;
  const whole = new rapier.ColliderDesc(
    MESHES.test(kindOf(rapier, first))
      ? withExactMath(() => joinMeshes(rapier, pieces))
      : new rapier.Compound(
          pieces.map(({ shape }) => shape),
          pieces.map(({ translation }) => translation),
          pieces.map(({ rotation }) => rotation),
        ),
  );
  const { shape, translation, rotation, ...settings } = first;
  return Object.assign(whole, settings);
}

/** `places` says, for each piece, which of `merged` it is in. @throws `bad_option` */
export function mergePieces(
  rapier: Module,
  pieces: readonly Piece[],
): { merged: Piece[]; places: number[] } {
  check("bad_option", "The scenery", pieces, ["a list of ColliderDescs", Array.isArray]);
  const groups = new Map<unknown, { place: number; members: Piece[] }>();
  const places = Array.from(pieces, (piece, i) => {
    checkPiece(rapier, piece, `Piece ${i} of the scenery`);
    const key = groupOf(rapier, piece);
    const group = groups.get(key) ?? { place: groups.size, members: [] };
    groups.set(key, group);
    group.members.push(piece);
    return group.place;
  });
  return { merged: [...groups.values()].map(({ members }) => merge(rapier, members)), places };
}
