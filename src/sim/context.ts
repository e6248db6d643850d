import { same } from "../base/equal.ts";
import { fail } from "../base/error.ts";
import { toJson } from "../base/json.ts";
import { anObject, aString, check } from "../base/validate.ts";
import { isPlayedByBot } from "./bots.ts";
import type { MatchConstants } from "./constants.ts";
import type { Emission } from "./effect.ts";
import type { Context, Game, Kick, Player } from "./game-types.ts";
import type { Culling } from "./interest/declaration.ts";
import { MAX_LISTING_BYTES, MAX_RESULT_BYTES } from "./limits.ts";
import type { Generator } from "./math/random.ts";
import type { Moment } from "./moment.ts";
import { parse } from "./parser.ts";
import type { HookInput } from "./record.ts";
import { memberOf } from "./roster.ts";
import { deadlineOf, timeOf } from "./sleep.ts";
import { effectDataOf } from "./state/plain/plain.ts";

export type OpenContext = Context & Pick<Moment, "beganInFormat1"> & { players: Player[] };

/** Frozen, since all frames without effects share it. */
const NO_EMISSIONS = /* @__PURE__ */ Object.freeze([]) as never[];

/** What a context reads of its simulation, and writes to it. */
interface Stepping extends Moment {
  readonly game: Game;
  readonly constants: MatchConstants;
  readonly culling: Culling | undefined;
  readonly culprit: HookInput | undefined;
  readonly kicks: Kick[];
  refusal: string | undefined;
}

/** Makes each frame's `ctx` for a simulation, and takes what the game does through it. */
export class Contexts {
  /** The effects of the newest context. */
  emitted: Emission[] = NO_EMISSIONS;
  /** The earliest deadline that was passed to its `sleep`. */
  untilMs: number | undefined;
  readonly #simulation: Stepping;
  readonly #random: Generator;

  constructor(simulation: Stepping, random: Generator) {
    this.#simulation = simulation;
    this.#random = random;
  }

  /** Whether the frame that is being made has drawn a number that the room will not. */
  get hasInventedDraw(): boolean {
    const { constants, checkpoint } = this.#simulation;
    return !!constants.partial && !same(this.#random.checkpoint, checkpoint);
  }

  /** A new one for each frame, since a game may write on it. Its functions serve every frame. */
  next(players: Player[]): OpenContext {
    const simulation = this.#simulation;
    const { payload, level, partial } = simulation.constants;
    this.emitted = NO_EMISSIONS;
    this.untilMs = undefined;
    return {
      frame: simulation.frame,
      timeMs: timeOf(simulation),
      dt: 1 / simulation.game.tickRate,
      payload,
      level,
      inRoom: !partial,
      beganInFormat1: simulation.beganInFormat1,
      random: this.#random,
      players,
      isCulled: this.#isCulled,
      emit: this.#emit,
      seenBy: this.#seenBy,
      setListing: this.#setListing,
      kick: this.#kick,
      refuse: this.#refuse,
      sleep: this.#sleep,
      end: this.#end,
    };
  }

  readonly #isCulled: Context["isCulled"] = (place) => !!this.#simulation.culling?.isCulled(place);

  readonly #emit = (name: string, data?: unknown): void => {
    const { effects, store } = this.#simulation.game;
    if (!Object.hasOwn(effects, name)) {
      fail("bad_game", `Declare "${name}" in game.effects to emit it.`);
    }
    // The effect gets a copy, since `data` may be a part of the state that goes on changing.
    const emission = { name, data: effectDataOf(store).copy(data) };
    if (this.emitted === NO_EMISSIONS) this.emitted = [];
    this.emitted.push(this.hasInventedDraw ? { ...emission, invented: true } : emission);
  };

  readonly #seenBy: Context["seenBy"] = ({ id }) => {
    const { game, roster, frame, state } = this.#simulation;
    const history = this.#simulation.history ?? fail("bad_game", "ctx.seenBy needs game.rewind.");
    const member = game.bots && memberOf(roster, id);
    // A bot has no page, and sees the state itself.
    const isBot = member && isPlayedByBot(game, member.player);
    return (isBot ? state : history.seenBy(id, frame, state)) as never;
  };

  readonly #setListing: Context["setListing"] = (listing) => {
    check("bad_game", "The listing", listing, anObject);
    this.#simulation.listing = toJson("bad_game", "The listing", listing, MAX_LISTING_BYTES);
  };

  readonly #kick: Context["kick"] = (playerId, options) => {
    this.#simulation.kicks.push({ ...options, playerId });
  };

  readonly #refuse: Context["refuse"] = (reason) => {
    const { culprit = {} } = this.#simulation;
    const inCommand = "slot" in culprit && "index" in culprit;
    if (!inCommand) fail("bad_game", "ctx.refuse works only in onCommand.");
    check("bad_game", "The reason for ctx.refuse", reason, aString);
    this.#simulation.refusal ??= reason;
    return fail("refused", reason);
  };

  readonly #sleep: Context["sleep"] = (options) => {
    this.untilMs = Math.min(this.untilMs ?? Infinity, deadlineOf(this.#simulation, options));
  };

  readonly #end: Context["end"] = (result) => {
    const simulation = this.#simulation;
    const asJson = (value: unknown): string =>
      toJson("bad_game", "result", value, MAX_RESULT_BYTES);
    simulation.result ??= asJson(
      parse("bad_game", "the result", simulation.game.result, asJson(result)),
    );
  };
}
