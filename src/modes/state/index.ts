import { fail } from "../../base/error.ts";
import {
  aBoolean,
  aFunction,
  checkFields,
  isObject,
  optional,
  type Rule,
} from "../../base/validate.ts";
import { anyGame } from "../../sim/game.ts";
import type { Game, GameTypes, Player } from "../../sim/game-types.ts";
import type { Place } from "../../sim/interest/near.ts";
import { wholeStore } from "../../sim/state/plain/plain.ts";
import { StateClient } from "./client.ts";
import type { PrecisionOf } from "./field-names.ts";
import type { StateMode } from "./mode.ts";
import { checkPrecisionNames } from "./precision-names.ts";
import { SecureGenerator } from "./secure-random.ts";
import { sleptMsIn } from "./wire/update.ts";

/** One of a game's effects, to be told apart by `name`. */
type EffectOf<Effects> = {
  [Name in keyof Effects]: { readonly name: Name; readonly data: Effects[Name] };
}[keyof Effects];

/** What each viewer may know. These run in the room alone. A `player` of null is every spectator. */
export interface StateModeRules<T extends GameTypes> {
  /**
   * The state as this viewer sees it. Build a new one, which may share parts with `state`, or take
   * things out of `copy()`, as suits a slab. Never change `state`. With `interest`, both hold
   * only what is near.
   */
  visibleTo(
    state: T["state"],
    player: Player<T> | null,
    copy: () => T["state"],
    level: T["level"],
  ): T["state"];
  /**
   * Whether this viewer gets an effect. A game that declares effects must say. With `interest`,
   * `isNear` tells whether a place is near this viewer.
   */
  effectVisibleTo?(
    state: T["state"],
    player: Player<T> | null,
    effect: EffectOf<T["effects"]>,
    level: T["level"],
    isNear: (place: Place) => boolean,
  ): boolean;
  /**
   * This viewer's `ctx.payload`, from which its page builds `ctx.level`. JSON. Default: undefined.
   * A game whose `level` takes the payload must say.
   */
  payloadVisibleTo?(payload: T["payload"], player: Player<T> | null): unknown;
  /** How finely numbers are sent, such as `0.01`, `"f32"` or `{ x: 0.1, y: 0.1 }`. Default: exactly. */
  readonly precision?: PrecisionOf<T>;
  /**
   * With `false`, `ctx.random` and `Math.random` are faster, and a player who sees a few draws can
   * work out the others. Default: true.
   */
  readonly secureRandom?: boolean;
}

const isStep = (value: unknown): boolean =>
  value === "f32" || (typeof value === "number" && value >= 1e-9 && value <= 1);

const aPrecision: Rule = [
  'a step from 1e-9 to 1, "f32", or an object of those by field name',
  (value) => (isObject(value) ? Object.values(value).every(isStep) : isStep(value)),
];

/**
 * Makes a game send each client the state that it may see, in place of everyone's inputs. Only the
 * room runs the true simulation, so the game can keep secrets, and need not give the same results
 * on another machine.
 *
 * @throws `bad_game`, naming the field.
 * @example
 * export default stateMode(game, {
 *   visibleTo: (state, player) => ({ ...state, cards: state.cards.filter((card) => card.holder === player?.id) }),
 * });
 */
export function stateMode<T extends GameTypes>(
  typedGame: Game<T>,
  rules: StateModeRules<NoInfer<T>>,
): Game<T> {
  const game = anyGame(typedGame);
  if (game.sharedClock) {
    fail(
      "bad_game",
      "game.sharedClock needs the default mode. It evens a match by passing each player's inputs straight to the others, and state mode keeps them secret. Leave out one of the two.",
    );
  }
  const anEffectFilter: Rule = ["a function, since the game has effects", aFunction[1]];
  const aPayloadFilter: Rule = ["a function, since pages build the level from it", aFunction[1]];
  checkFields("bad_game", "stateMode's rules", rules, {
    visibleTo: aFunction,
    effectVisibleTo: Object.keys(game.effects).length ? anEffectFilter : optional(aFunction),
    payloadVisibleTo: game.level?.length ? aPayloadFilter : optional(aFunction),
    precision: optional(aPrecision),
    secureRandom: optional(aBoolean),
  });
  const {
    visibleTo,
    effectVisibleTo = () => false,
    payloadVisibleTo = () => undefined,
    precision,
    secureRandom = true,
  } = rules as Partial<StateMode> & Pick<StateMode, "visibleTo"> & { secureRandom?: boolean };
  checkPrecisionNames(wholeStore(game.store), precision);
  const modeWith = (isSecure: boolean): StateMode => ({
    name: "state",
    hidesState: true,
    crossEngine: false,
    fingerprint: [precision, Object.keys(game.effects), ...(isSecure ? ["secure"] : [])],
    Generator: isSecure ? SecureGenerator : undefined,
    withOtherGenerator: () => modeWith(!isSecure),
    precision,
    visibleTo,
    effectVisibleTo,
    payloadVisibleTo,
    createClient: (parts) => new StateClient(parts, precision),
    sleptMsIn,
  });
  return Object.freeze({ ...typedGame, mode: modeWith(secureRandom) });
}
