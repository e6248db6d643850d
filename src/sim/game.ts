import { loadDigest } from "../base/digest.ts";
import { fail, messageOf, RollroomError } from "../base/error.ts";
import {
  aBoolean,
  aFunction,
  aName,
  anInteger,
  anObject,
  anything,
  check,
  checkFields,
  either,
  optional,
  type Rule,
} from "../base/validate.ts";
import type { Effect } from "./effect.ts";
import type { Game, GameRules, GameTypes, SetupContext } from "./game-types.ts";
import { checkInputField, type InputSchema, type InputValues } from "./input/fields.ts";
import { InputLayout } from "./input/layout.ts";
import { MAX_INPUT_FIELDS, MAX_PLAYERS, MAX_TICK_RATE } from "./limits.ts";
import { forwardMath, gameDefined, holdForwarders } from "./math/forwarders.ts";
import { DEFAULT_MODE } from "./mode.ts";
import { aParser, type Parser } from "./parser.ts";
import type { LagCompensation } from "./rewind/lag-compensation.ts";
import { defaultStore } from "./state/plain/plain.ts";
import type { Store } from "./state/store.ts";

// Whatever runs a game imports this file, and so does this before the game's packages load.
forwardMath();

type Nothing = Record<never, never>;

/** The bag of types that a definition's fields add up to. A private alias, so users can emit it. */
type Inferred<
  State,
  Input extends InputSchema,
  Effects,
  Commands extends object,
  Events extends object,
  Payload,
  Data,
  Result,
  Level,
  Messages extends object,
> = {
  state: State;
  input: InputValues<Input>;
  effects: {
    [Name in keyof Effects]: Effects[Name] extends Effect<infer Carried> ? Carried : never;
  };
  commands: Commands;
  events: Events;
  payload: Payload;
  data: Data;
  result: Result;
  level: Level;
  messages: Messages;
};

const aHook: Rule = [
  "a function, and not an async one or a generator",
  (value) => Object.prototype.toString.call(value) === "[object Function]",
];
const anEffect: Rule = ["a call of effect()", (value) => Object(value).kind === "effect"];

/** @internal What `inputDelayFrames` may be. */
export const aDelay = (tickRate: number): Rule =>
  either(anInteger(0, tickRate), ['"auto"', (value) => value === "auto"]);

const DEFINITION: Record<string, Rule> = {
  name: aName,
  version: anInteger(0),
  tickRate: anInteger(1, MAX_TICK_RATE),
  maxPlayers: anInteger(1, MAX_PLAYERS),
  input: anObject,
  effects: optional(anObject),
  commands: optional(anObject),
  events: optional(anObject),
  messages: optional(anObject),
  payload: optional(aParser),
  playerData: optional(aParser),
  result: optional(aParser),
  store: optional(["a store, such as slab() makes", (value) => !!Object(value).write]),
  level: optional(aHook),
  setup: aHook,
  step: aHook,
  onJoin: optional(aHook),
  onLeave: optional(aHook),
  onCommand: optional(aHook),
  onEvent: optional(aHook),
  messageVisibleTo: optional(aHook),
  afterRestore: optional(aHook),
  exactInputFrame: optional(aHook),
  rematchPayload: optional(aHook),
  migrate: optional(aHook),
  bots: optional(anObject),
  sharedClock: optional(anObject),
  maxSilenceMs: optional(anInteger(300, 4000)),
  load: optional(aFunction),
  view: optional(["a call of blend()", (value) => !!Object(value).smoother]),
  interest: optional(["a call of interest()", (value) => !!Object(value).areaOf]),
  rewind: optional(["a call of lagCompensation()", (value) => !!Object(value).setUp]),
};

/**
 * Defines a game. The server and the page import the same definition.
 *
 * @throws `bad_game`, naming the field, if the definition is not valid.
 * @example
 * export default defineGame({
 *   name: "counter", version: 1, tickRate: 30, maxPlayers: 4,
 *   input: { add: input.press() },
 *   setup: () => ({ count: 0 }),
 *   step(state, ctx) {
 *     for (const player of ctx.players) if (player.input.add) state.count++;
 *   },
 * });
 */
export function defineGame<
  State,
  Input extends InputSchema,
  Effects extends Record<string, { kind: "effect" }> = Nothing,
  Commands extends Record<string, Parser> = Nothing,
  Events extends Record<string, Parser> = Nothing,
  Payload = unknown,
  Data = Readonly<Record<string, unknown>>,
  Result = unknown,
  Level = unknown,
  Messages extends Record<string, Parser> = Nothing,
>(
  definition: {
    input: Input;
    effects?: Effects;
    /** Things a player does once, with data: a parser for each. They reach `onCommand`. */
    commands?: Commands & Record<string, Parser>;
    /** Trusted changes that the server makes: a parser for each. They reach `onEvent`. */
    events?: Events & Record<string, Parser>;
    /** What players say to each other, outside the simulation: a parser for each. */
    messages?: Messages & Record<string, Parser>;
    /** Validates the match-start payload, which is `undefined` in a room made by joining it. */
    payload?: Parser<Payload>;
    /** Validates what a player joins with. Without it, any object is accepted. */
    playerData?: Parser<Data>;
    /** Validates what `ctx.end` is given, and types it for the page and the server. */
    result?: Parser<Result>;
    /** How the state is kept: `slab`, `custom` or `plain`. Without it, the state is plain data. */
    store?: Store<NoInfer<State>>;
    /** A call of `lagCompensation`, which gives `ctx.seenBy` its answers. It needs `view`. */
    rewind?: LagCompensation<keyof NoInfer<Input>, keyof NoInfer<Commands>>;
    /**
     * Builds `ctx.level`, once for a room or a page: a map, or anything else that no frame changes.
     * Write it above `setup`, which takes its type from it.
     */
    level?(payload: Payload): Level;
    /** Returns the state of frame 0. */
    setup(ctx: SetupContext<Payload, Level>): State;
  } & GameRules<
    Inferred<
      NoInfer<State>,
      NoInfer<Input>,
      NoInfer<Effects>,
      NoInfer<Commands>,
      NoInfer<Events>,
      NoInfer<Payload>,
      NoInfer<Data>,
      NoInfer<Result>,
      NoInfer<Level>,
      NoInfer<Messages>
    >
  >,
): Game<Inferred<State, Input, Effects, Commands, Events, Payload, Data, Result, Level, Messages>> {
  checkFields("bad_game", "game", definition, DEFINITION);
  const {
    input,
    effects = {},
    commands = {},
    events = {},
    messages = {},
    store = defaultStore,
  } = definition;
  const layout = new InputLayout(input);
  check("bad_game", "game.input's size", layout.names.length, anInteger(0, MAX_INPUT_FIELDS));
  for (const name in input) checkInputField(name, input[name]);
  const checkEach = (
    field: string,
    declared: object,
    rule: Rule,
    hook?: keyof typeof definition,
  ): void => {
    for (const [name, value] of Object.entries(declared)) {
      check("bad_game", `game.${field}.${name}`, value, rule);
      if (hook && !definition[hook]) fail("bad_game", `game.${field} needs game.${hook}.`);
    }
  };
  if (definition.bots) {
    checkFields("bad_game", "game.bots", definition.bots, {
      fillTo: optional(either(anInteger(0, definition.maxPlayers), aFunction)),
      takeOver: optional(aBoolean),
      data: anything,
      play: aHook,
    });
  }
  if (definition.sharedClock) {
    checkFields("bad_game", "game.sharedClock", definition.sharedClock, {
      inputDelayFrames: aDelay(definition.tickRate),
      maxLeadMs: optional(anInteger(0, 1000)),
    });
  }
  checkEach("effects", effects, anEffect);
  checkEach("commands", commands, aParser, "onCommand");
  checkEach("events", events, aParser, "onEvent");
  checkEach("messages", messages, aParser);
  definition.view?.checkInputs(layout);
  const rewind = definition.rewind?.setUp({ ...definition, commands, layout });
  gameDefined();
  return Object.freeze({
    ...definition,
    effects,
    commands,
    events,
    messages,
    layout,
    store,
    mode: DEFAULT_MODE,
    rewind,
  });
}

/** Forgets a game's own types, for the code that runs any game. */
export function anyGame<T extends GameTypes>(game: Game<T>): Game {
  if (!game?.layout) fail("bad_game", "The first argument must be what defineGame returned.");
  return game as unknown as Game;
}

const loads = /* @__PURE__ */ new WeakMap<Game, Promise<unknown>>();

/** Loads what a simulation needs. A game's `load` runs once, or again if it failed. */
export async function prepare(game: Game): Promise<void> {
  await loadDigest();
  const release = game.load && !loads.has(game) ? holdForwarders() : undefined;
  try {
    if (!loads.has(game)) loads.set(game, Promise.resolve(game.load?.()));
    await loads.get(game);
  } catch (cause) {
    loads.delete(game);
    throw new RollroomError("game_error", `The game did not load: ${messageOf(cause)}`, { cause });
  } finally {
    release?.();
  }
}
