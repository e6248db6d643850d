// A call that changed a world, as plain data that can be made again on a restored one.
import { malformed } from "../base/bytes.ts";
import { fail } from "../base/error.ts";
import type { Module, Rapier } from "./engine.ts";
import { CHANGES } from "./intercept.ts";

type Fields = Record<string, unknown>;

/** Objects become one of these. Numbers, typed arrays, arrays and vectors stay what they are. */
interface Described {
  /** A field of the world, and with `handle` an item of that set. */
  part?: string;
  handle?: number;
  /** A class that Rapier exports, such as `ColliderDesc` or `Ball`. */
  type?: string;
  fields?: Fields;
}

export interface Call {
  readonly target: Described;
  readonly name: string;
  readonly args: unknown[];
}

const AXES = ["x", "y", "z", "w"];

const mapFields = (object: object, change: (value: unknown) => unknown): Fields =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

const isData = (value: unknown): boolean =>
  typeof value !== "object" || !value || ArrayBuffer.isView(value);

function setOf(rapier: Module, value: object): string | undefined {
  if (value instanceof rapier.RigidBody) return "bodies";
  if (value instanceof rapier.Collider) return "colliders";
  if (value instanceof rapier.ImpulseJoint) return "impulseJoints";
  return value instanceof rapier.MultibodyJoint ? "multibodyJoints" : undefined;
}

const classNames = new WeakMap<object, string | undefined>();

/** Rapier's bundle is minified, so a class's own name says nothing. */
function classNameOf(rapier: Module, { constructor: type }: object): string | undefined {
  if (!classNames.has(type)) {
    classNames.set(type, Object.entries(rapier).find(([, exported]) => exported === type)?.[0]);
  }
  return classNames.get(type);
}

/** A copy, since the game may go on to change what it passed. */
export function describe(rapier: Module, world: object, value: unknown): unknown {
  const inner = (item: unknown): unknown => describe(rapier, world, item);
  if (isData(value)) return ArrayBuffer.isView(value) ? (value as Uint8Array).slice() : value;
  if (Array.isArray(value)) return value.map(inner);
  const object = value as Fields;
  // A vector is read by axis, as another library's may keep its numbers behind getters.
  if ("x" in object) return Object.fromEntries(AXES.map((axis) => [axis, object[axis]]));
  const set = setOf(rapier, object);
  if (set) return { part: set, handle: object.handle };
  const part = Object.keys(world).find((key) => (world as Fields)[key] === value);
  if (part) return { part };
  return { type: classNameOf(rapier, object), fields: mapFields(object, inner) };
}

export function revive(rapier: Module, world: object, value: unknown): unknown {
  const inner = (item: unknown): unknown => revive(rapier, world, item);
  if (Array.isArray(value)) return value.map(inner);
  if (isData(value)) return value;
  const { part, handle, type, fields } = value as Described;
  if (part !== undefined) {
    if (!Object.hasOwn(world, part)) malformed("a physics call has no target");
    const found = (world as Rapier.World)[part as "bodies"];
    return handle === undefined ? found : found.get(handle);
  }
  if (!fields) return value;
  const prototype = type === undefined ? Object.prototype : rapier[type as "Ball"].prototype;
  return Object.setPrototypeOf(mapFields(fields, inner), prototype);
}

export function repeat(rapier: Module, world: Rapier.World, call: Call): void {
  const { name } = call;
  const target = revive(rapier, world, call.target) as Fields;
  const args = revive(rapier, world, call.args) as unknown[];
  if (CHANGES.test(name)) (target[name] as (...args: unknown[]) => void)(...args);
  else if (target === (world.integrationParameters as object)) target[name] = args[0];
  else malformed("a physics call changes nothing");
}

function hasNaN(value: unknown, depth: number): boolean {
  if (isData(value)) return Number.isNaN(value);
  const { x, y, z, w, raw, handle } = value as Fields;
  if (x !== undefined) return [x, y, z, w].some(Number.isNaN);
  // The world's own objects are not arguments to look into.
  if (raw || handle !== undefined || !depth) return false;
  return Object.values(value as object).some((item) => hasNaN(item, depth - 1));
}

/** A NaN spreads to all that the body touches, and its bits differ from one processor to the next. */
export function refuseNaN(name: string, args: unknown[]): void {
  if (hasNaN(args, 3)) fail("bad_state", `The physics world's ${name} was given NaN.`);
}
