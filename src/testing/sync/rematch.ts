import { messageOf } from "../../base/error.ts";
import { rematchPayloadOf } from "../../sim/rematch-payload.ts";
import type { Watcher } from "./watcher.ts";

/** A match that has ended must choose a payload that the game takes, if it chooses one. */
export const watchRematch: Watcher = {
  finish({ simulation }) {
    try {
      rematchPayloadOf(simulation);
      return undefined;
    } catch (thrown) {
      return `rematchPayload failed: ${messageOf(Object(thrown).cause)}`;
    }
  },
};
