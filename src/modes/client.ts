import type { ClientMode, ClientParts } from "../client-sdk/mode.ts";
import type { CommittedFrame } from "../protocol/record-codec.ts";
import type { Mode } from "../sim/mode.ts";
import { InputsClient } from "./inputs/client.ts";
import type { StateMode } from "./state/mode.ts";

/** Chooses the client's half of the game's mode. */
export function createClientMode(parts: ClientParts): ClientMode {
  const { mode } = parts.game;
  switch (mode.name) {
    case "inputs":
      return new InputsClient(parts);
    case "state":
      // The game brings this half with it, so that the pages of other games do not bundle it.
      return (mode as StateMode).createClient(parts);
  }
}

/** For a client that simulates nothing: a count of the time slept, which changes with each sleep. */
export function sleptMsAfter(mode: Mode, beforeMs: number, frame: CommittedFrame): number {
  switch (mode.name) {
    case "inputs":
      return beforeMs + (frame.record.sleptMs ?? 0);
    case "state":
      return frame.update ? (mode as StateMode).sleptMsIn(frame.update) : beforeMs;
  }
}
