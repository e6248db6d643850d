import { hex } from "../../base/digest.ts";
import { Visibility } from "../../modes/state/room/visibility.ts";
import { adapterFor } from "../../modes/state/wire/store-adapter.ts";
import { build } from "../../modes/state/wire/tree.ts";
import type { StateMode } from "../../sim/mode.ts";
import { Simulation } from "../../sim/simulation.ts";
import type { MakeChecker } from "./checker.ts";

/** A frame's hash; or in state mode, the hash of what each viewer may see of it, by player id. */
type Truth = number | null | Map<number | null, number>;

function viewHashes(simulation: Simulation, mode: StateMode): Truth {
  const { game, roster } = simulation;
  const visibility = new Visibility(game, mode);
  const seen = new Simulation(game);
  const hashes = new Map<number | null, number>();
  for (const player of [null, ...roster.map((member) => member.player)]) {
    const state = build(visibility.state(simulation, player), adapterFor(game.store));
    hashes.set(player?.id ?? null, game.store.hash(seen.restore({ ...simulation, state }).state));
  }
  visibility.dispose();
  seen.dispose();
  return hashes;
}

/** An epoch and a frame name one state: the room commits it once, and every client has that one. */
export const agreement: MakeChecker = (world, report) => {
  const epochs = new Map<number, Map<number, Truth>>();
  return {
    committed({ epoch, frame, hash, simulation }) {
      const truths = epochs.get(epoch) ?? new Map();
      if (truths.has(frame)) report(`The room committed frame ${frame} of epoch ${epoch} twice.`);
      const { stateMode } = world.server.game;
      epochs.set(epoch, truths.set(frame, stateMode ? viewHashes(simulation, stateMode) : hash));
      if (stateMode && hash !== null && simulation.hash() !== hash)
        report("visibleTo changed the room's state. Build a new state, or change copy().");
    },
    started({ name }, client) {
      let last = { epoch: 0, frame: -1 };
      client.on("desync", ({ frame, differences: [first] }) => {
        const where = first ? `: ${first.path} is ${first.client}, not ${first.room}` : "";
        report(`${name} desynced on frame ${frame}${where}.`);
      });
      client.on("error", (error) => report(`${name} had an error: ${error}`));
      client.on("confirmed", ({ epoch, frame, hash, state }) => {
        const truth = epochs.get(epoch)?.get(frame);
        // A snapshot is announced before the client has taken its seat.
        const viewer = client.replica.simulation.roster[0]?.player.id ?? null;
        const differs =
          truth instanceof Map
            ? truth.get(viewer) !== world.server.game.store.hash(state)
            : typeof truth === "number" && hex(truth) !== hash;
        if (differs) {
          report(
            `${name} confirmed another state than the room's on frame ${frame} of epoch ${epoch}.`,
          );
        }
        if (epoch === world.lastCommit.epoch && frame > world.lastCommit.frame) {
          report(`${name} confirmed frame ${frame} before the room did.`);
        }
        if (epoch < last.epoch || (epoch === last.epoch && frame <= last.frame)) {
          report(`${name} went back from frame ${last.frame} to ${frame} in epoch ${epoch}.`);
        }
        last = { epoch, frame };
      });
    },
  };
};
