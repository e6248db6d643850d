export { type Effect, effect } from "./effect.ts";
export { type ErrorCode, RollroomError } from "./error.ts";
export { defineGame } from "./game.ts";
export type {
  Context,
  Game,
  GameTypes,
  InputOf,
  Player,
  SetupContext,
  StateOf,
  TypesOf,
} from "./game-types.ts";
export { type InputField, input } from "./input.ts";
export { math } from "./math/scope.ts";
export type { Parser } from "./parser.ts";
export type { Random } from "./random.ts";
export { type Machine, type MachineChange, stateMachine } from "./state-machine.ts";
export { blend } from "./view/blend.ts";
export type { Blend, BlendOptions } from "./view/spec.ts";
