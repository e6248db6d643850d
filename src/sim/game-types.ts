import type { Effect } from "./effect.ts";
import type { InputSchema } from "./input/fields.ts";
import type { InputLayout } from "./input/layout.ts";
import type { Interest } from "./interest/declaration.ts";
import type { Place } from "./interest/near.ts";
import type { Random } from "./math/random.ts";
import type { Mode } from "./mode.ts";
import type { Parsed, Parser } from "./parser.ts";
import type { Rewind } from "./rewind/rewind.ts";
import type { GameStore } from "./state/store.ts";
import type { View } from "./view/view.ts";

/** The types of one game, in one bag. `defineGame` infers them. */
export interface GameTypes {
  state: unknown;
  input: object;
  /** Each effect's data, by name. */
  effects: object;
  /** Each command's parser, by name. */
  commands: object;
  /** Each server event's parser, by name. */
  events: object;
  payload: unknown;
  data: unknown;
  level?: unknown;
  /** What `ctx.end` takes. */
  result?: unknown;
  /** Each message's parser, by name. */
  messages?: object;
}

/** Each message's parser, by name. */
export type MessagesIn<T extends GameTypes> = T extends { messages: infer Parsers }
  ? Parsers
  : Record<string, Parser>;

/** `unknown`, unless the game has a `result` parser. */
export type ResultIn<T extends GameTypes> = T extends { result: infer Result } ? Result : unknown;

export interface Player<T extends GameTypes = GameTypes> {
  /** Never reused in a room. */
  readonly id: number;
  /** Below `maxPlayers`, and reused after a player leaves. */
  readonly slot: number;
  /** From the join: a name, a team. Frozen. */
  readonly data: T["data"];
  readonly input: T["input"];
  /** False while the room hears nothing from the player, who keeps the seat for a while. */
  readonly connected: boolean;
  /** True while the player's page is not being shown, as in a background tab. Otherwise unset. */
  readonly hidden?: boolean | undefined;
  /** The same number, from 1, for those who queued as one party. Reused after they have left. */
  readonly party?: number | undefined;
  /** Set in a game with `bots`. It stays false for a person whom a bot plays for. */
  readonly bot?: boolean;
}

export interface KickOptions {
  /** Becomes the message of the player's error. */
  readonly reason?: string | undefined;
  /** Keeps them out for the rest of the room's life. Default: false. */
  readonly ban?: boolean | undefined;
}

export interface SleepOptions {
  /** The match wakes by itself once `ctx.timeMs` has reached this. Default: never. */
  readonly untilMs?: number | undefined;
}

/** One call of `ctx.kick`. */
export interface Kick extends KickOptions {
  readonly playerId: number;
}

/** Players that the game's own code plays. */
export interface Bots<T extends GameTypes = GameTypes> {
  /** Bots take seats until the room has this many players. Default: 0. */
  readonly fillTo?: number | ((payload: T["payload"]) => number);
  /** Whether `play` also plays for a person who is not connected. Default: false. */
  readonly takeOver?: boolean;
  /** What a bot joins with, for `playerData` to parse. Default: `{}`. */
  readonly data?:
    | Partial<T["data"]>
    | ((slot: number, payload: T["payload"]) => Partial<T["data"]>);
  /**
   * A bot's input for this frame; it runs just before `step`. Fields that are left out are neutral.
   * With nothing returned, the bot holds what it held.
   */
  play(state: T["state"], player: Player<T>, ctx: Context<T>): Partial<T["input"]> | undefined;
}

export interface SharedClockOptions {
  /** For all players. `"auto"` follows their links, by a frame a second, up to 100 ms. */
  readonly inputDelayFrames: number | "auto";
  /** The longest way to the room that the others wait for. A slower link runs ahead alone. Default: 150. */
  readonly maxLeadMs?: number | undefined;
}

export interface SetupContext<Payload = unknown, Level = unknown> {
  /** Seconds per frame. */
  readonly dt: number;
  /** The match-start payload. Frozen. */
  readonly payload: Payload;
  /** What the game's `level` built. Frozen. */
  readonly level: Level;
  readonly random: Random;
}

/** The data argument of a call, which can be left out where it may be `undefined`. */
export type DataArgument<Data> = undefined extends Data ? [data?: Data] : [data: Data];

export interface Context<T extends GameTypes = GameTypes>
  extends SetupContext<T["payload"], T["level"]> {
  /**
   * False while a page in state mode predicts from what it may see. In the default mode it is
   * always true, since every machine must compute what the room does.
   */
  readonly inRoom: boolean;
  /** The frame being made. The first is 1. */
  readonly frame: number;
  /** The match's own time: that of its frames, and of its sleeps. */
  readonly timeMs: number;
  /** In id order. */
  readonly players: readonly Player<T>[];
  /**
   * True only in a page's prediction, for what is too far from its player to be seen. `step` may then
   * skip it. It is false in the room, for the confirmed state, in state mode and without `interest`.
   */
  isCulled(place: Place): boolean;
  /** Asks the page to show or play something. */
  emit<Name extends keyof T["effects"]>(
    name: Name,
    ...data: DataArgument<T["effects"][Name]>
  ): void;
  /**
   * The state as this player's page drew it when they last gave an input that `rewind` lists.
   * Judge their shot against it, and change only the real state.
   */
  seenBy(player: Pick<Player<T>, "id">): Readonly<T["state"]>;
  /**
   * Describes the room for `listRooms`, in place of the last description. With `open: false` it takes
   * no newcomers. It must be JSON, and counts once this frame is committed.
   */
  setListing(listing: { readonly open?: boolean; readonly [detail: string]: unknown }): void;
  /** Once this frame is committed, the player's page closes with `kicked`, and `onLeave` follows. */
  kick(playerId: number, options?: KickOptions): void;
  /**
   * In `onCommand`: stops the hook, and undoes all that it did. The command goes into no frame, and
   * if it was a request, that rejects with `refused` and this text. No one else hears of it.
   */
  refuse(reason: string): never;
  /**
   * Asks for no more frames until a command, a server event, a join, a leave, a change of
   * `connected` or `hidden`, or the deadline. Call it in `step`, on every frame that has nothing to do.
   *
   * @example
   * if (state.paused) return ctx.sleep();
   */
  sleep(options?: SleepOptions): void;
  /** Ends the match after this frame. `result` must be JSON. */
  end(...result: DataArgument<ResultIn<T>>): void;
}

/** One of a game's commands, server events or messages, to be told apart by `name`. */
export type CommandOf<Parsers> = {
  [Name in keyof Parsers]: { readonly name: Name; readonly data: Parsed<Parsers[Name]> };
}[keyof Parsers];

/** The fields of a definition that `defineGame` infers nothing from. */
export interface GameRules<T extends GameTypes> {
  readonly name: string;
  /** Raise it when the rules change. Pages and stored rooms of another version are told apart. */
  readonly version: number;
  /** Frames per second. */
  readonly tickRate: number;
  readonly maxPlayers: number;
  /** Advances `state` by one frame, in place. */
  step(state: T["state"], ctx: Context<T>): void;
  onJoin?(state: T["state"], player: Player<T>, ctx: Context<T>): void;
  onLeave?(state: T["state"], player: Player<T>, ctx: Context<T>): void;
  onCommand?(
    state: T["state"],
    player: Player<T>,
    command: CommandOf<T["commands"]>,
    ctx: Context<T>,
  ): void;
  onEvent?(state: T["state"], event: CommandOf<T["events"]>, ctx: Context<T>): void;
  /**
   * Whether a player's message goes to `to`, which is null for all spectators. It runs in the room
   * alone, as the message arrives, and must only read. Default: everyone gets every message.
   */
  messageVisibleTo?(
    state: T["state"],
    to: Player<T> | null,
    message: CommandOf<MessagesIn<T>> & { readonly from: Player<T> },
    level: T["level"],
  ): boolean;
  readonly bots?: Bots<T>;
  /** Keeps all players' screens on the same frame, so that they share the delay and the rollbacks. */
  readonly sharedClock?: SharedClockOptions | undefined;
  /** How long a player may be silent before `connected` turns false: 300 to 4000. Default: 2000. */
  readonly maxSilenceMs?: number | undefined;
  /** What `room.view()` smooths: a call of `blend`. Without it, the view is the predicted state. */
  readonly view?: View<T["state"]>;
  /** Where things are, and what each player is near: a call of `interest`. */
  readonly interest?: Interest<T["state"]>;
  /**
   * The next frame on which the player's throttled fields must be fresh though nothing is pressed,
   * such as that of a held gun's next shot. It runs on that player's client, and must only read.
   */
  exactInputFrame?(state: T["state"], player: Player<T>): number | undefined;
  /**
   * The payload of the rematch of a match that has ended, such as the next level's. It runs in the
   * room alone, and must only read. Default, and if it returns nothing: this match's payload.
   */
  rematchPayload?(
    state: T["state"],
    match: { readonly payload: T["payload"]; readonly result: ResultIn<T> },
  ): T["payload"] | undefined;
  /** Runs once, before any other game code: the place to load Wasm. */
  load?(): Promise<unknown>;
  /** Rebuilds derived data after `state` was copied or read from a snapshot. */
  afterRestore?(state: T["state"]): void;
  /** Turns the state of a room that was stored by an older `version` into today's. */
  migrate?(state: unknown, fromVersion: number): T["state"];
}

/** What `defineGame` returns. */
export interface Game<T extends GameTypes = GameTypes> extends GameRules<T> {
  readonly input: InputSchema;
  readonly effects: Readonly<Record<string, Effect>>;
  readonly commands: Readonly<Record<string, Parser>>;
  readonly events: Readonly<Record<string, Parser>>;
  readonly messages: Readonly<Record<string, Parser>>;
  readonly payload?: Parser | undefined;
  readonly playerData?: Parser | undefined;
  readonly result?: Parser | undefined;
  level?(payload: T["payload"]): T["level"];
  setup(ctx: SetupContext<T["payload"], T["level"]>): T["state"];
  /** @internal */
  readonly layout: InputLayout;
  /** @internal */
  readonly store: GameStore;
  /** @internal */
  readonly mode: Mode;
  /** @internal */
  readonly rewind?: Rewind | undefined;
  /** Never set: it carries the types. */
  readonly types?: T;
}

/**
 * The bag of types of `typeof game`, for `Context<...>` and `Player<...>`. A function that is typed
 * with it must be called from a hook, and not be the hook, or the game's type would need itself.
 *
 * @example
 * // In rules.ts: export function move(state: State, ctx: Context<TypesOf<typeof game>>) { ... }
 * step(state, ctx) { move(state, ctx); }
 */
export type TypesOf<G extends { types?: GameTypes }> = NonNullable<G["types"]>;
export type StateOf<G extends { types?: GameTypes }> = TypesOf<G>["state"];
export type InputOf<G extends { types?: GameTypes }> = TypesOf<G>["input"];
