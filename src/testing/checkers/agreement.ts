import type { Expectation, Expectations } from "../../client-sdk/mode.ts";
import { expectationsFor } from "../../modes/expected.ts";
import type { Game } from "../../sim/game-types.ts";
import type { MakeChecker } from "./checker.ts";

/** An epoch and a frame name one state: the room commits it once, and every client has that one. */
export const agreement: MakeChecker = (world, report) => {
  const epochs = new Map<number, Map<number, Expectation>>();
  /** A run may deploy more than one game. */
  const games = new Map<Game, Expectations>();
  return {
    committed({ epoch, frame, hash, simulation }) {
      const expected = epochs.get(epoch) ?? new Map();
      if (expected.has(frame)) report(`The room committed frame ${frame} of epoch ${epoch} twice.`);
      const expectations = games.get(simulation.game) ?? expectationsFor(simulation.game, report);
      games.set(simulation.game, expectations);
      epochs.set(epoch, expected.set(frame, expectations.of(simulation, hash)));
    },
    finish() {
      for (const expectations of games.values()) expectations.finish?.();
    },
    started({ name }, client) {
      let last = { epoch: 0, frame: -1 };
      client.on("desync", ({ frame, differences: [first] }) => {
        const where = first ? `: ${first.path} is ${first.client}, not ${first.room}` : "";
        report(`${name} desynced on frame ${frame}${where}.`);
      });
      client.on("error", (error) => report(`${name} had an error: ${error}`));
      client.on("confirmed", ({ epoch, frame }) => {
        if (epochs.get(epoch)?.get(frame)?.(client.mode) === false) {
          report(
            `${name} confirmed another state than the room's on frame ${frame} of epoch ${epoch}.`,
          );
        }
        if (epoch === world.server.lastCommit.epoch && frame > world.server.lastCommit.frame) {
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
