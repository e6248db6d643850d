// In a snapshot, a history is one plain value: [newest frame, poses, stamps by player id, paces]. Release
// 0.2.0 ends there. Now those two lists are empty, and follow as stamps.ts and changes.ts write them.
// Rooms and replays store all this, so the fields of a pose, in view/pose.ts, are a part of those formats.
//
// A match that began under release 0.2.0 has no paces. It goes on as it began, or it would not replay:
// `seenBy` gives it plain objects, leaves no entity out, and knows of no jump but by `teleport`.
import type { Reader, Writer } from "../../base/bytes.ts";
import { digest } from "../../base/digest.ts";
import { PRESENT, STAMP_STEPS, type ViewStamp } from "../input/stamp.ts";
import { readPlain, writePlain } from "../state/plain/codec.ts";
import type { Fields } from "../state/plain/kinds.ts";
import type { TypeRegistry } from "../state/plain/parts.ts";
import { plainStore } from "../state/plain/plain.ts";
import { type Collection, capture, isObject, type Track } from "../view/pose.ts";
import type { Node, ObjectNode } from "../view/spec.ts";
import { tween } from "../view/tween.ts";
import { damaged, isSamePose, readChanges, writeChanges } from "./changes.ts";
import { type Paces, raisePaces } from "./lives.ts";
import type { History } from "./rewind.ts";
import { seenState } from "./seen.ts";
import { lanesOf, readStamps, type Stamps, writeStamps } from "./stamps.ts";
import { type StoredTypes, storedTypes } from "./stored-types.ts";

/** Motion that lasts is caught soon enough at this rate, which costs a step next to nothing. */
const PACE_EVERY_FRAMES = 16;

export interface HistorySettings {
  /** What the game's view blends. */
  readonly root: Node;
  /** The furthest back that a player's picture may be. */
  readonly maxFrames: number;
  /** How many frames are kept. */
  readonly length: number;
  readonly types: StoredTypes;
}

interface Entry {
  readonly pose: unknown;
  /** Worked out when first asked for, which a prediction never does. */
  hash?: number;
}

function longestEvery(node: Node): number {
  if ("item" in node) return longestEvery(node.item);
  return Math.max(node.every, ...node.children.map(([, child]) => longestEvery(child)));
}

export function historySettings(
  root: Node,
  maxFrames: number,
  registry?: TypeRegistry,
): HistorySettings {
  // A blend with `every` looks back up to twice that far, and a replay draws between frames.
  const length = Math.ceil(maxFrames) + 2 * longestEvery(root) + 1;
  return { root, maxFrames, length, types: storedTypes(registry) };
}

/** The root's other fields are never drawn in the past, so they are not kept. */
function poseOf(
  root: Node,
  state: unknown,
  types: StoredTypes | undefined,
  before?: unknown,
): unknown {
  const pose = capture(
    root,
    state,
    "detached",
    { typeOf: types?.typeOf, isSame: isSamePose },
    before,
  );
  if ("item" in root || !isObject(pose)) return pose;
  const names = [...root.numbers.map(({ name }) => name), ...root.children.map(([name]) => name)];
  return Object.fromEntries(names.map((name) => [name, (pose as Fields)[name]]));
}

/** Only what blends is hashed: an entity's other fields may be caches, which machines need not share. */
function addBlended(values: unknown[], node: Node, pose: unknown): unknown[] {
  if (!isObject(pose)) return values;
  if ("item" in node) {
    for (const [id, entity] of (pose as Collection).entities) {
      values.push(id, entity.owner);
      addBlended(values, node.item, entity.pose);
    }
  } else {
    for (const { name } of node.numbers) values.push((pose as Fields)[name]);
    for (const [name, child] of node.children) addBlended(values, child, (pose as Fields)[name]);
  }
  return values;
}

function isPose(node: Node, pose: unknown): boolean {
  if (!isObject(pose)) return true;
  if (!("item" in node)) {
    return node.children.every(([name, child]) => isPose(child, (pose as Fields)[name]));
  }
  const { kind, entities } = pose as Collection;
  return (
    (typeof kind === "string" || Array.isArray(kind)) &&
    entities instanceof Map &&
    [...entities.values()].every((entity) => isObject(entity) && isPose(node.item, entity.pose))
  );
}

function isStoredHistory(
  root: Node,
  stored: unknown,
): stored is [number, unknown[], Map<number, ViewStamp>, Paces?] {
  const [frame, poses, stamps, paces = new Map()] = Array.isArray(stored) ? stored : [];
  return (
    Number.isSafeInteger(frame) &&
    Array.isArray(poses) &&
    // A hole is no pose, and `every` would pass over it.
    Object.keys(poses).length === poses.length &&
    poses.every((pose) => isPose(root, pose)) &&
    paces instanceof Map &&
    [...paces.values()].every((pace) => pace > 0) &&
    stamps instanceof Map &&
    [...stamps].every(
      ([id, stamp]) => Array.isArray(stamp) && [id, ...stamp].every(Number.isFinite),
    )
  );
}

/** Before the first frame that is kept, and after the last, the nearest one stands in. */
const trackOf =
  (entries: readonly Entry[], newestFrame: number): Track =>
  (at) =>
    entries[Math.max(0, entries.length - 1 - Math.max(0, newestFrame - at))]?.pose;

/** Keeps the poses of the last frames, as the view would have captured them. They share what stood still. */
export class PoseHistory implements History {
  readonly #settings: HistorySettings;
  /** Oldest first, up to `#newestFrame`. */
  #entries: readonly Entry[] = [];
  #newestFrame = 0;
  #stamps: Stamps = new Map();
  #paces: Paces | undefined = new Map();

  constructor(settings: HistorySettings) {
    this.#settings = settings;
  }

  /** @throws `bad_message` */
  static read(settings: HistorySettings, reader: Reader): History {
    const stored = readPlain(reader);
    if (reader.left && Array.isArray(stored)) {
      stored[2] = readStamps(reader);
      stored[1] = readChanges(reader);
    }
    if (!isStoredHistory(settings.root, stored)) return damaged();
    const [frame, poses, stamps, paces] = stored;
    const history = new PoseHistory(settings);
    history.#newestFrame = frame;
    history.#entries = poses.map((pose) => ({ pose }));
    history.#stamps = stamps;
    history.#paces = paces;
    return history;
  }

  withFrame(frame: number, state: unknown, afterFrame = frame - 1): History {
    const { root, length } = this.#settings;
    // A frame that does not follow from one that is kept starts the history afresh.
    const continues = afterFrame < frame && afterFrame <= this.#newestFrame;
    const kept = continues ? this.#entries.length - (this.#newestFrame - afterFrame) : 0;
    const entries = this.#entries.slice(0, Math.max(0, kept));
    const from = entries.at(-1);
    const pose = poseOf(root, state, this.#types, from?.pose);
    const frames = frame - afterFrame;
    if (from && frames > 1) {
      const poses = [entries.at(-1 - frames)?.pose, from.pose, pose] as const;
      const paceOf = ({ path }: ObjectNode): number | undefined => this.#paces?.get(path);
      for (let at = Math.max(1, frames - length); at < frames; at++) {
        entries.push({ pose: tween(root, poses, { at, frames, paceOf }) });
      }
    }
    entries.push({ pose });
    const next = this.#copy();
    next.#entries = entries.slice(-length);
    next.#newestFrame = frame;
    if (next.#paces && frame % PACE_EVERY_FRAMES < frames) {
      next.#paces = raisePaces(next.#paces, root, trackOf(entries, frame), frame);
    }
    return next;
  }

  withStamp(playerId: number, stamp?: ViewStamp): History {
    const stamps = new Map(this.#stamps);
    if (stamp) stamps.set(playerId, stamp);
    else stamps.delete(playerId);
    const next = this.#copy();
    next.#stamps = stamps;
    return next;
  }

  stampOf(playerId: number): ViewStamp | undefined {
    return this.#stamps.get(playerId);
  }

  seenBy(playerId: number, frame: number, state: unknown): unknown {
    return this.#picture(playerId, frame, state, true);
  }

  drawnBy(playerId: number, frame: number, state: unknown): unknown {
    return this.#picture(playerId, frame, state, false);
  }

  #picture(playerId: number, frame: number, state: unknown, onlyLiving: boolean): unknown {
    const { root, maxFrames } = this.#settings;
    const [world = 0, ...owners] = this.#stamps.get(playerId) ?? PRESENT;
    const inFrames = (delay: number): number =>
      Math.max(1, Math.min(delay / STAMP_STEPS, maxFrames));
    const delays = new Map<number, number>();
    for (let i = 0; i < owners.length; i += 2) {
      delays.set(owners[i] as number, inFrames(owners[i + 1] as number));
    }
    const types = this.#types;
    const entries = this.#entries.length ? this.#entries : [{ pose: poseOf(root, state, types) }];
    return seenState(root, trackOf(entries, this.#newestFrame), state, inFrames(world), {
      types,
      paces: this.#paces,
      onlyLiving,
      time: frame,
      delays: [...delays.values()],
      delayOf: (owner) => delays.get(owner) ?? inFrames(world),
    });
  }

  hash(): number {
    const lanes = this.#entries.map((entry) => {
      entry.hash ??= plainStore.hash(addBlended([], this.#settings.root, entry.pose));
      return entry.hash;
    });
    return digest(lanesOf(lanes, this.#stamps, [...(this.#paces?.values() ?? [])]));
  }

  write(writer: Writer): void {
    const head = [this.#newestFrame, [], new Map()];
    writePlain(writer, this.#paces ? [...head, this.#paces] : head);
    writeStamps(writer, this.#stamps);
    writeChanges(
      writer,
      this.#entries.map(({ pose }) => pose),
    );
  }

  get #types(): StoredTypes | undefined {
    return this.#paces && this.#settings.types;
  }

  #copy(): PoseHistory {
    const copy = new PoseHistory(this.#settings);
    copy.#entries = this.#entries;
    copy.#newestFrame = this.#newestFrame;
    copy.#stamps = this.#stamps;
    copy.#paces = this.#paces;
    return copy;
  }
}
