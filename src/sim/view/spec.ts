import { fail } from "../../base/error.ts";
import {
  aFunction,
  anAmount,
  anInteger,
  anObject,
  check,
  checkFields,
  optional,
} from "../../base/validate.ts";

/** A Map, an array, a slab's table or an object whose items are entities. */
interface Each<Item, Key> {
  /** What blends in each entity. */
  readonly each: Blend<Item>;
  /** What makes an entity the same one on another frame. Default: its key. */
  id?(item: Item, key: Key): unknown;
  /** The id of the player that an entity belongs to, and is drawn as far in the past as. */
  owner?(item: Item, key: Key): number | null | undefined;
  /**
   * Numbers that `step` copies from the owner's input, each with the name of its field. The local
   * player's are drawn straight from the controls, and others' glide from one value to the next.
   */
  readonly inputs?: { readonly [Name in keyof Item]?: string };
  /** Overrides the option of this name for these entities. */
  readonly teleport?: number;
  /** For entities that move only on every nth frame: the move is spread over the next n. */
  readonly every?: number;
}

/** A vector that is a list of numbers, such as `[x, y]`. */
type ByIndex = { readonly [index: number]: "linear" | "angle" };

type Quaternion = Record<"x" | "y" | "z" | "w", number>;

/** What blends in a `T`, in the shape of `T`. What is left out is drawn as it is. */
export type Blend<T> = [T] extends [number]
  ? "linear" | "angle"
  : [T] extends [ReadonlyMap<infer Key, infer Item>]
    ? Each<Item, Key>
    : [T] extends [{ handleAt(row: number): number } & Iterable<infer Row>]
      ? Each<Row, number>
      : [T] extends [readonly (infer Item)[]]
        ?
            | (Each<Item, number> & Required<Pick<Each<Item, number>, "id">>)
            | ([Item] extends [number] ? ByIndex : never)
        : [T] extends [ArrayLike<number> & ArrayBufferView]
          ? ByIndex
          : [T] extends [object]
            ? string extends keyof T
              ? Each<T[keyof T], string>
              : number extends keyof T
                ? Each<T[keyof T], string>
                :
                    | { readonly [Field in keyof T]?: Blend<NonNullable<T[Field]>> }
                    | ([T] extends [Quaternion] ? "quaternion" : never)
            : never;

export interface BlendOptions {
  /**
   * A move in one frame, or a correction, that is longer than this is not smoothed. Default: one that
   * is far beyond the entity's own motion.
   */
  teleport?: number;
  /** How long a correction takes to fade, to a twentieth. Default: 100. */
  decayMs?: number;
  /** The furthest in the past that another player is drawn. Default: 350. */
  maxDelayMs?: number;
}

/** A blend of an object, in the form that drawing walks. */
export interface ObjectNode {
  readonly numbers: readonly { readonly name: string; readonly angle: boolean }[];
  readonly children: readonly (readonly [name: string, node: Node])[];
  readonly path: string;
  readonly teleport: number | undefined;
  /** The numbers that say where the object is, by their usual names. */
  readonly place: readonly string[];
  /** The numbers whose change is the length of a move. */
  readonly measured: readonly string[];
  readonly every: number;
  readonly quaternion: boolean;
  /** Whether anything below is drawn in the past, and so needs a history. */
  readonly owned: boolean;
}

/** A number that follows the input `field` of its entity's owner. */
interface FollowedNumber {
  readonly name: string;
  readonly angle: boolean;
  readonly field: string;
}

export interface EachNode extends Pick<Each<unknown, unknown>, "id" | "owner"> {
  readonly item: ObjectNode;
  readonly path: string;
  readonly inputs: readonly FollowedNumber[] | undefined;
  readonly owned: boolean;
}

export type Node = ObjectNode | EachNode;

const QUATERNION = { x: "linear", y: "linear", z: "linear", w: "linear" };

const PLACE = /^[xyz012]$/;

function compileObject(
  spec: unknown,
  path: string,
  teleport: number | undefined,
  every: number,
): ObjectNode {
  if (spec === "quaternion") {
    return { ...compileObject(QUATERNION, path, Infinity, every), place: [], quaternion: true };
  }
  check("bad_game", path, spec, ['"linear", "angle" or an object', anObject[1]]);
  const fields = Object.entries(spec as object);
  const isNumber = ([, how]: [string, unknown]): boolean => how === "linear" || how === "angle";
  const children = fields
    .filter((field) => !isNumber(field))
    .map(([name, child]) => [name, compile(child, `${path}.${name}`, teleport, every)] as const);
  const linear = fields.filter(([, how]) => how === "linear").map(([name]) => name);
  const place = linear.filter((name) => PLACE.test(name));
  return {
    path,
    place,
    // A health bar that drops at once says nothing of how its owner moves.
    measured: teleport === undefined && place.length ? place : linear,
    numbers: fields.filter(isNumber).map(([name, how]) => ({ name, angle: how === "angle" })),
    children,
    teleport,
    every,
    quaternion: false,
    owned: every > 1 || children.some(([, child]) => child.owned),
  };
}

function compileInputs(
  { inputs, owner }: Each<unknown, unknown>,
  { numbers }: ObjectNode,
  path: string,
): FollowedNumber[] | undefined {
  if (!inputs) return undefined;
  if (!owner) fail("bad_game", `${path}.inputs needs ${path}.owner, to say whose input it is.`);
  return Object.entries<string>(inputs as Record<string, string>).map(([name, field]) => ({
    ...(numbers.find((number) => number.name === name) ??
      fail("bad_game", `${path}.inputs.${name} needs ${path}.each.${name}: "linear" or "angle".`)),
    field,
  }));
}

/** @throws `bad_game`, naming the field. */
export function compile(
  spec: unknown,
  path: string,
  teleport: number | undefined,
  every = 1,
): Node {
  if (!Object(spec).each) return compileObject(spec, path, teleport, every);
  checkFields("bad_game", path, spec, {
    each: anObject,
    id: optional(aFunction),
    owner: optional(aFunction),
    inputs: optional(anObject),
    teleport: optional(anAmount(Infinity)),
    every: optional(anInteger(1, 1000)),
  });
  const { each, id, owner, teleport: own, every: ownEvery } = spec as Each<unknown, unknown>;
  const item = compileObject(each, `${path}.each`, own ?? teleport, ownEvery ?? every);
  const inputs = compileInputs(spec as Each<unknown, unknown>, item, path);
  return { item, id, owner, inputs, path, owned: !!owner || item.owned };
}
