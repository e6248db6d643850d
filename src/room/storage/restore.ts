import { same } from "../../base/equal.ts";
import { fail, messageOf } from "../../base/error.ts";
import { decodeDownstream, FRAME } from "../../protocol/downstream.ts";
import { decodeSnapshot } from "../../protocol/snapshot.ts";
import { type MatchConstants, parseConstants } from "../../sim/constants.ts";
import type { Game } from "../../sim/game-types.ts";
import { migrate } from "../../sim/migrate.ts";
import { updateMember } from "../../sim/roster.ts";
import { type Moment, Simulation } from "../../sim/simulation.ts";
import type { RoomContext } from "../context.ts";
import type { StoredSnapshot } from "./documents.ts";
import { logsAfter, type StoredRoom } from "./stored-room.ts";

const momentOf = (game: Game, { bytes, listing }: StoredSnapshot): Moment => ({
  ...decodeSnapshot(game, bytes),
  listing,
});

/** Steps through the stored frames. Returns false if today's rules give other hashes. */
function replay(
  room: RoomContext,
  simulation: Simulation,
  stored: StoredRoom,
  from: StoredSnapshot,
): boolean {
  const logs = logsAfter(stored, from);
  try {
    for (const { after, bytes } of logs) {
      if (after !== simulation.frame) continue;
      for (const message of decodeDownstream(bytes)) {
        if (message.type !== FRAME) continue;
        simulation.step(message.record);
        if (message.hash !== null && message.hash !== simulation.hash()) return false;
      }
    }
  } catch {
    return false;
  }
  if (logs.some(({ after }) => after > simulation.frame)) {
    room.log("error", "storage_gap", { frame: simulation.frame });
  }
  return true;
}

/**
 * The snapshot as today's game wants it. Held inputs and the history for lag compensation start
 * over: the input's fields and the view may have changed.
 */
function adapt({ game }: RoomContext, simulation: Simulation, from: StoredSnapshot): Simulation {
  const moment = { ...momentOf(game, from), history: undefined };
  moment.roster = moment.roster.map((member) =>
    updateMember(game, member, member.player.connected, game.layout.neutral),
  );
  const { version } = from.identity;
  return version < game.version ? migrate(simulation, moment, version) : simulation.restore(moment);
}

function rebuild(
  room: RoomContext,
  simulation: Simulation,
  stored: StoredRoom,
  from: StoredSnapshot,
): Simulation {
  const { game, identity, log } = room;
  if (same(from.identity, identity)) {
    simulation.restore(momentOf(game, from));
    if (replay(room, simulation, stored, from)) return simulation;
  }
  adapt(room, simulation, from);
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
export function restoreSimulation(
  room: RoomContext,
  stored: StoredRoom,
  constants?: MatchConstants,
): Simulation {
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
    simulation.constants = constants ?? parseConstants(game, stored.origin.payload);
    return rebuild(room, simulation, stored, from);
  } catch (thrown) {
    simulation.dispose();
    return refuse(`The game could not open the stored match (${messageOf(thrown)}). Deploy a fix.`);
  }
}
