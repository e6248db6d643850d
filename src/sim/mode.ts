import type { Generator } from "./math/random.ts";

/**
 * What the rest of Rollroom may know about how a game's match reaches its clients. Code outside
 * src/modes goes by these properties, and never by the name.
 */
export interface Mode {
  /** With a name added here, the compiler finds each place in src/modes that chooses by it. */
  readonly name: "inputs" | "state";
  /** Clients are not sent the whole state, so no log line, status or replay may show it to them. */
  readonly hidesState: boolean;
  /** Clients compute the confirmed state themselves, so every engine must give the same results. */
  readonly crossEngine: boolean;
  /** The mode's settings that both ends must share, as JSON data. No two modes have the same. */
  readonly fingerprint: unknown;
  /** What the match draws from, if not the default generator. */
  readonly Generator?: typeof Generator | undefined;
  /** For a mode that has two generators: the same mode with the other one. */
  readonly withOtherGenerator?: (() => Mode) | undefined;
}

/** The mode of a game that chooses none. */
export const DEFAULT_MODE: Mode = {
  name: "inputs",
  hidesState: false,
  crossEngine: true,
  fingerprint: null,
};
