export type { Difference } from "../sim/state/diff.ts";
export { type LinkOptions, links } from "./links/links.ts";
export { simulate } from "./simulate.ts";
export { syncTest } from "./sync/sync-test.ts";
export type { SyncTestFailure, SyncTestOptions, SyncTestResult } from "./sync/types.ts";
export type {
  PlayerOptions,
  SimulatedPlayer,
  SimulateOptions,
  SimulateResult,
  World,
} from "./types.ts";
export {
  type ReplayMismatch,
  type VerifyOptions,
  type VerifyResult,
  verifyReplay,
} from "./verify-replay.ts";
