import { same } from "../base/equal.ts";
import { fail, messageOf, RollroomError } from "../base/error.ts";
import { decodeSnapshot } from "../protocol/snapshot.ts";
import { parseConstants } from "../sim/constants.ts";
import type { Game } from "../sim/game-types.ts";
import { migrate } from "../sim/migrate.ts";
import type { Moment } from "../sim/moment.ts";
import { updateMember } from "../sim/roster.ts";
import { Simulation } from "../sim/simulation.ts";
import type { StorageContext } from "./context.ts";
import type { StoredLog, StoredSnapshot, StoredState } from "./documents.ts";
import { readBatch, type StoredFrame } from "./frames.ts";
import { logsAfter, newestState, type StoredRoom } from "./stored-room.ts";

const momentOf = (game: Game, { bytes, listing }: StoredState): Moment => ({
  ...decodeSnapshot(game, bytes),
  listing,
});

/** The library's own readers refused the bytes, which no change of rules brings about. */
const isDamage = (thrown: unknown): boolean =>
  thrown instanceof RollroomError && (thrown.code === "bad_message" || isDamage(thrown.cause));

function play(
  simulation: Simulation,
  frames: readonly StoredFrame[],
): "agrees" | "differs" | "damaged" {
  try {
    for (const { record, hash } of frames) {
      simulation.step(record);
      if (hash !== null && hash !== simulation.hash()) return "differs";
    }
    return "agrees";
  } catch (thrown) {
    return isDamage(thrown) ? "damaged" : "differs";
  }
}

/** Bad state is found by a hash, and the frames since the last one were stored without. */
function isSound(simulation: Simulation): boolean {
  try {
    simulation.hash();
    return true;
  } catch {
    return false;
  }
}

function logGap({ log }: StorageContext, frame: number, logs: readonly StoredLog[]): void {
  const lastFrame = Math.max(
    frame + 1,
    ...logs.map(({ after, bytes }) => after + readBatch(bytes).length),
  );
  const message = `The stored frames after ${frame} are damaged or missing. The match resumes there, and has lost what was played from then until frame ${lastFrame} or later.`;
  log("error", "storage_gap", { frame, message });
}

/**
 * Restores the snapshot, and steps through the sound frames that follow it. Returns false if today's
 * rules throw on them, or give other hashes.
 */
function replay(
  room: StorageContext,
  simulation: Simulation,
  from: StoredSnapshot,
  logs: readonly StoredLog[],
  stopFrame = Infinity,
): boolean {
  simulation.restore(momentOf(room.game, from));
  let damagedAfter: number | undefined;
  /** Where the last batch began, if it ended with no hash. */
  let uncheckedAfter: number | undefined;
  for (const { after, bytes, cutShort } of logs) {
    if (after !== simulation.frame || after >= stopFrame) continue;
    const frames = readBatch(bytes);
    const isCut = cutShort || !frames.length;
    const outcome = play(simulation, frames);
    if (outcome === "differs" && !isCut) return false;
    // The state is spoilt, so it is made again without this batch.
    if (outcome !== "agrees") return replay(room, simulation, from, logs, after);
    if (isCut) damagedAfter = simulation.frame;
    if (frames.length) uncheckedAfter = frames.at(-1)?.hash === null ? after : undefined;
  }
  if (uncheckedAfter !== undefined && !isSound(simulation)) {
    return replay(room, simulation, from, logs, uncheckedAfter);
  }
  const { frame } = simulation;
  if (frame === stopFrame || frame === damagedAfter || logs.some(({ after }) => after > frame)) {
    logGap(room, frame, logs);
  }
  return true;
}

/**
 * A stored state as today's game wants it. Held inputs and the history for lag compensation start
 * over: the input's fields and the view may have changed.
 */
function adapt(
  { game }: StorageContext,
  simulation: Simulation,
  from: StoredState,
  version: number,
): Simulation {
  const moment = momentOf({ ...game, rewind: undefined }, from);
  moment.roster = moment.roster.map((member) =>
    updateMember(game, member, member.player.connected, game.layout.neutral),
  );
  return version < game.version ? migrate(simulation, moment, version) : simulation.restore(moment);
}

function rebuild(
  room: StorageContext,
  simulation: Simulation,
  stored: StoredRoom,
  from: StoredSnapshot,
): Simulation {
  const { game, identity, log } = room;
  if (same(from.identity, identity) && replay(room, simulation, from, logsAfter(stored, from))) {
    return simulation;
  }
  adapt(room, simulation, newestState(stored) ?? from, from.identity.version);
  if (from.identity.version < game.version) {
    log("info", "migrated", {
      frame: simulation.frame,
      from: from.identity.version,
      to: game.version,
    });
  } else {
    log("warn", "rules_changed", {
      frame: simulation.frame,
      message:
        "The game's rules changed but its version did not, so the match resumes from its last snapshot.",
    });
  }
  return simulation;
}

/**
 * The match at the last stored frame that today's game can vouch for.
 *
 * @throws `room_incompatible`
 */
export function restoreSimulation(room: StorageContext, stored: StoredRoom): Simulation {
  const { game } = room;
  const from = stored.snapshots[0] as StoredSnapshot;
  const { name, version } = from.identity;
  const refuse = (why: string): never =>
    fail("room_incompatible", `${why} The room's data is kept; until then, use another room id.`);
  if (name !== game.name) refuse(`The room belongs to the game "${name}". Deploy that game again.`);
  if (version > game.version) {
    refuse(`The room was stored by version ${version} of the game. Deploy that version again.`);
  }
  if (version < game.version && !game.migrate) {
    refuse(
      `The room was stored by version ${version} of the game. Add migrate to version ${game.version}.`,
    );
  }
  const simulation = new Simulation(game);
  try {
    simulation.constants = parseConstants(game, stored.creation.payload);
    return rebuild(room, simulation, stored, from);
  } catch (thrown) {
    simulation.dispose();
    // A store that has changed cannot be told from damage, and the cure is not to delete the room.
    if (isDamage(thrown)) {
      refuse(
        `The room's snapshot is damaged, or the game's store has changed (${messageOf(thrown)}). Restore a backup, or deploy the store that wrote it.`,
      );
    }
    return refuse(`The game could not open the stored match (${messageOf(thrown)}). Deploy a fix.`);
  }
}
