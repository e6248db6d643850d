// Puts together the state that a player saw, from a history of detached poses and the live state.
import type { Fields } from "../state/plain/kinds.ts";
import { candidatesOf, type Timing } from "../view/candidates.ts";
import { type Collection, capture, fieldsOf, isObject, rebuild, type Track } from "../view/pose.ts";
import { samePrototype, TYPE, withType } from "../view/pose-types.ts";
import { numbersAt, setNumbers, trackOfField } from "../view/sampling.ts";
import type { EachNode, Node, ObjectNode } from "../view/spec.ts";
import { Lives, type Paces } from "./lives.ts";
import type { StoredTypes } from "./stored-types.ts";

/** How one picture is made. */
export interface Picture extends Timing {
  /** Without these two, all objects are plain ones, and only `teleport` makes a jump. */
  readonly types: StoredTypes | undefined;
  readonly paces: Paces | undefined;
  /** Whether to leave out the entities that have since jumped or been replaced. */
  readonly onlyLiving: boolean;
}

/** `fields` is the caller's own copy. Frozen, a write to it throws instead of being lost. */
function blendInto(
  fields: Fields,
  node: ObjectNode,
  track: Track,
  live: Fields | undefined,
  delay: number,
  picture: Picture,
): object {
  const pace = picture.paces ? (picture.paces.get(node.path) ?? 0) : Infinity;
  const motion = { pace, slowing: 1, jumpFrame: NaN };
  setNumbers(node, fields, numbersAt(node, track, picture.time - delay, motion) ?? []);
  for (const [name, child] of node.children) {
    const value = rewound(child, trackOfField(track, name), live?.[name], delay, picture);
    if (isObject(value)) fields[name] = value;
  }
  const seen = withType(fields);
  return ArrayBuffer.isView(seen) ? seen : Object.freeze(seen);
}

/** A copy of a stored pose, with a prototype in the place of its type's name. */
function typed(pose: object, live: unknown, { types }: Picture): Fields {
  const fields: Fields = { ...pose };
  if (fields[TYPE] === undefined || !types) return fields;
  fields[TYPE] = types.prototypeOf(fields[TYPE], (live as Fields | undefined)?.[TYPE]);
  if (fields[TYPE] === undefined) delete fields[TYPE];
  return fields;
}

function rewoundEach(
  node: EachNode,
  track: Track,
  drawn: Collection,
  live: unknown,
  delay: number,
  picture: Picture,
): unknown {
  const { time, paces, onlyLiving } = picture;
  const lives = paces && onlyLiving ? new Lives(node, track, drawn, live, time, paces) : undefined;
  const entries: [unknown, unknown][] = [];
  for (const candidate of candidatesOf(node, track, delay, picture)) {
    const { id, entity, track: own, delay: ownDelay } = candidate;
    if (!entity || lives?.isOver(candidate)) continue;
    const now = (live as Collection | undefined)?.entities?.get(id)?.pose;
    entries.push([entity.key, rewound(node.item, own, now, ownDelay, picture)]);
  }
  return rebuild(typed(drawn, live, picture) as unknown as Collection, entries);
}

/** `live` is the present pose of the same thing, for the objects that the history does not keep. */
function rewound(
  node: Node,
  track: Track,
  live: unknown,
  delay: number,
  picture: Picture,
): unknown {
  const pose = track(Math.ceil(picture.time - delay));
  if (!isObject(pose)) return pose;
  if ("item" in node) return rewoundEach(node, track, pose as Collection, live, delay, picture);
  const present = live as Fields | undefined;
  const fields = typed(pose, live, picture);
  for (const name in fields) {
    if (fields[name] !== undefined || !isObject(present?.[name])) continue;
    if (!node.children.some(([child]) => child === name)) fields[name] = present[name];
  }
  return blendInto(fields, node, track, present, delay, picture);
}

/** As in the view, what does not blend at the root of the state is the newest there is. */
export function seenState(
  root: Node,
  track: Track,
  state: unknown,
  delay: number,
  picture: Picture,
): unknown {
  if (!isObject(state)) return state;
  const typeOf = picture.types && samePrototype;
  const live = capture(root, state, "all", { typeOf });
  if ("item" in root) return rewound(root, track, live, delay, picture);
  return blendInto(fieldsOf(root, state, typeOf), root, track, live as Fields, delay, picture);
}
