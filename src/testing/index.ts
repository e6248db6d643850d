export { type LinkOptions, links } from "./network.ts";
export { simulate } from "./simulate.ts";
export type {
  PlayerOptions,
  SimulatedPlayer,
  SimulateOptions,
  SimulateResult,
  World,
} from "./types.ts";
