import { hex } from "../../sim/digest.ts";
import type { MakeChecker } from "./checker.ts";

/** An epoch and a frame name one state: the room commits it once, and every client has that one. */
export const agreement: MakeChecker = (_, report) => {
  const epochs = new Map<number, Map<number, number | null>>();
  return {
    committed({ epoch, frame, hash }) {
      const hashes = epochs.get(epoch) ?? new Map();
      if (hashes.has(frame)) report(`The room committed frame ${frame} of epoch ${epoch} twice.`);
      epochs.set(epoch, hashes.set(frame, hash));
    },
    started({ name }, client) {
      let last = { epoch: 0, frame: -1 };
      client.on("desync", ({ frame }) => report(`${name} desynced on frame ${frame}.`));
      client.on("error", (error) => report(`${name} had an error: ${error}`));
      client.on("confirmed", ({ epoch, frame, hash }) => {
        const truth = epochs.get(epoch)?.get(frame);
        if (typeof truth === "number" && hex(truth) !== hash) {
          report(
            `${name} confirmed another state than the room's on frame ${frame} of epoch ${epoch}.`,
          );
        }
        if (epoch < last.epoch || (epoch === last.epoch && frame <= last.frame)) {
          report(`${name} went back from frame ${last.frame} to ${frame} in epoch ${epoch}.`);
        }
        last = { epoch, frame };
      });
    },
  };
};
