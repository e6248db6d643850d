export type { Reader, Writer } from "../base/bytes.ts";
export { type ErrorCode, RollroomError } from "../base/error.ts";
export { type Effect, type EffectOptions, effect } from "./effect.ts";
export { defineGame } from "./game.ts";
export type {
  Bots,
  CommandOf,
  Context,
  Game,
  GameTypes,
  InputOf,
  KickOptions,
  Player,
  SetupContext,
  SharedClockOptions,
  SleepOptions,
  StateOf,
  TypesOf,
} from "./game-types.ts";
export { type InputField, type InputSchema, type InputValues, input } from "./input/fields.ts";
export { type ThrottleOptions, throttle } from "./input/throttle.ts";
export type { Interest } from "./interest/declaration.ts";
export { type InterestOptions, interest, type Places } from "./interest/interest.ts";
export type { Area, Place } from "./interest/near.ts";
export type { Random } from "./math/random.ts";
export { math } from "./math/scope.ts";
export type { Parser } from "./parser.ts";
export {
  type LagCompensation,
  type LagCompensationOptions,
  lagCompensation,
} from "./rewind/lag-compensation.ts";
export { type CustomOptions, type CustomStore, custom } from "./state/custom/custom.ts";
export type { Stream } from "./state/custom/stream.ts";
export { type PlainOptions, type PlainStore, plain } from "./state/plain/options.ts";
export {
  type Columns,
  type ColumnType,
  type SingletonSpec,
  type SlabSchema,
  singleton,
  type TableSpec,
  table,
} from "./state/slab/schema.ts";
export { type SlabOf, type SlabState, type SlabStore, slab } from "./state/slab/slab.ts";
export type { Handle, Row, Table } from "./state/slab/table.ts";
export type { Store } from "./state/store.ts";
export {
  type Machine,
  type MachineChange,
  type StateMachine,
  type StateRules,
  stateMachine,
} from "./state-machine.ts";
export { blend } from "./view/blend.ts";
export type { Blend, BlendOptions } from "./view/spec.ts";
export type { View } from "./view/view.ts";
