// Puts together the state that a player saw, from a history of detached poses and the live state.
import type { Fields } from "../state/plain/kinds.ts";
import { type Collection, capture, isObject, rebuild } from "../view/pose.ts";
import {
  candidatesOf,
  numbersAt,
  setNumbers,
  type Timing,
  type Track,
  trackOfField,
} from "../view/sampling.ts";
import type { Node, ObjectNode } from "../view/spec.ts";

/** `fields` is the caller's own copy. Frozen, a write to it throws instead of being lost. */
function blendInto(
  fields: Fields,
  node: ObjectNode,
  track: Track,
  live: Fields | undefined,
  delay: number,
  timing: Timing,
): object {
  setNumbers(node, fields, numbersAt(node, track, timing.time - delay) ?? []);
  for (const [name, child] of node.children) {
    const value = rewound(child, trackOfField(track, name), live?.[name], delay, timing);
    if (isObject(value)) fields[name] = value;
  }
  return Object.freeze(fields);
}

/** `live` is the present pose of the same thing, for the objects that the history does not keep. */
function rewound(node: Node, track: Track, live: unknown, delay: number, timing: Timing): unknown {
  const pose = track(Math.ceil(timing.time - delay));
  if (!isObject(pose)) return pose;
  if ("item" in node) {
    const entries: [unknown, unknown][] = [];
    for (const { id, entity, track: own, delay: ownDelay } of candidatesOf(
      node,
      track,
      delay,
      timing,
    )) {
      const now = (live as Collection | undefined)?.entities?.get(id)?.pose;
      if (entity) entries.push([entity.key, rewound(node.item, own, now, ownDelay, timing)]);
    }
    return rebuild(pose as Collection, entries);
  }
  const present = live as Fields | undefined;
  const fields: Fields = { ...pose };
  for (const name in fields) {
    const isBlended = node.children.some(([child]) => child === name);
    if (fields[name] === undefined && !isBlended && isObject(present?.[name])) {
      fields[name] = present[name];
    }
  }
  return blendInto(fields, node, track, present, delay, timing);
}

/** As in the view, what does not blend at the root of the state is the newest there is. */
export function seenState(
  root: Node,
  track: Track,
  state: unknown,
  delay: number,
  timing: Timing,
): unknown {
  if (!isObject(state)) return state;
  const live = capture(root, state, "all");
  if ("item" in root) return rewound(root, track, live, delay, timing);
  return blendInto({ ...state }, root, track, live as Fields, delay, timing);
}
