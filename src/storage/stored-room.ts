import { fail } from "../base/error.ts";
import type { Log } from "./context.ts";
import {
  type Creation,
  copiesOf,
  type FormerPlayer,
  type Meta,
  type StoredEffects,
  type StoredEvent,
  type StoredKick,
  type StoredLog,
  type StoredSnapshot,
  type StoredState,
} from "./documents.ts";
import type { Rows } from "./rows.ts";
import { documentNames, getDocument } from "./rows.ts";
import { hasShape } from "./shapes.ts";

/** The sound documents of a room. Reading them runs no game code. */
export interface StoredRoom {
  readonly creation: Creation;
  /** One of its two copies is. */
  readonly creationIsDamaged?: boolean;
  readonly meta: Meta;
  /** Newest first. */
  readonly snapshots: readonly StoredSnapshot[];
  /** In the order written. */
  readonly logs: readonly StoredLog[];
  /** In the order accepted. */
  readonly events: readonly StoredEvent[];
  readonly formerPlayers: readonly FormerPlayer[];
  readonly bans: readonly StoredKick[];
  readonly kicks: readonly StoredKick[];
  readonly effects: readonly StoredEffects[];
  readonly activeAtMs: number;
  /** The last write's. */
  readonly stillFrames?: number | undefined;
}

/** The lists of a room that is just being created. */
export const NOTHING_STORED = {
  snapshots: [],
  logs: [],
  events: [],
  formerPlayers: [],
  bans: [],
  kicks: [],
  effects: [],
};

/** The logs that may continue a snapshot. Older ones are leftovers in rows not yet reused. */
export const logsAfter = ({ logs }: StoredRoom, snapshot: StoredSnapshot): StoredLog[] =>
  logs.filter(({ generation }) => generation >= snapshot.generation);

/** The newest state that was stored under the rules of the newest snapshot. */
export const newestState = ({ logs, snapshots: [snapshot] }: StoredRoom): StoredState | undefined =>
  logs.findLast(({ generation, state }) => state && generation === snapshot?.generation)?.state ??
  snapshot;

/** @throws `room_corrupt` or `room_incompatible` */
export function readStoredRoom(rows: Rows, log: Log): StoredRoom {
  const sound = new Map<string, unknown>();
  for (const name of documentNames(rows)) {
    const document = getDocument(rows, name);
    if (hasShape(name, document)) sound.set(name, document);
    else log("error", "storage_damaged", { document: name });
  }
  const all = <T>(kind: string): T[] =>
    [...sound].filter(([name]) => name.startsWith(kind)).map(([, document]) => document as T);

  const [creation] = all<Creation>("origin");
  const [meta] = all<Meta>("meta").sort((a, b) => b.revision - a.revision);
  const snapshots = all<StoredSnapshot>("snapshot").sort((a, b) => b.generation - a.generation);
  // A batch that was kept while open is the start of that batch as written, so the longer goes first.
  const logs = all<StoredLog>("log").sort(
    (a, b) => a.generation - b.generation || a.after - b.after || b.bytes.length - a.bytes.length,
  );
  const inOrder = <T extends { order: number }>(kind: string): T[] =>
    all<T>(kind).sort((a, b) => a.order - b.order);
  if (!(creation && meta && snapshots.length)) {
    return fail(
      "room_corrupt",
      "The room's storage is damaged beyond its spare copies. Its data is kept: use another room id, or delete this room.",
    );
  }
  // The damaged copy may have been the newer one, and an epoch must never be used twice.
  const epoch = meta.epoch + (copiesOf("meta").every((name) => sound.has(name)) ? 0 : 1);
  // The last one written, which is not the latest if the clock was set back.
  const [snapshot, batch] = [snapshots[0] as StoredSnapshot, logs.at(-1)];
  const last = batch && batch.generation >= snapshot.generation ? batch : snapshot;
  return {
    creation,
    creationIsDamaged: !copiesOf("origin").every((name) => sound.has(name)),
    meta: { ...meta, epoch },
    snapshots,
    logs,
    events: inOrder("event"),
    formerPlayers: inOrder("player"),
    bans: inOrder("ban"),
    kicks: inOrder("kick"),
    effects: inOrder("effects"),
    activeAtMs: last.atMs,
    stillFrames: last.stillFrames,
  };
}
