import type { RollroomError } from "../base/error.ts";
import type { MessageOutcome } from "../protocol/chat.ts";
import type { Hint } from "../protocol/hint.ts";
import type {
  CommandOf,
  DataArgument,
  GameTypes,
  MessagesIn,
  ResultIn,
} from "../sim/game-types.ts";
import type { Unparsed } from "../sim/parser.ts";

export type Status = "connected" | "reconnecting" | "closed";

/** The ground truth. `state` is live: read it, and keep none of it. */
export interface Confirmed<State = unknown> {
  /** Goes up each time the room is restored from storage. */
  readonly epoch: number;
  readonly frame: number;
  readonly state: State;
  /** Null on the frames that the room does not hash: see `hashEveryFrames`. */
  readonly hash: string | null;
}

export interface Predicted<State = unknown> {
  readonly frame: number;
  readonly state: State;
}

export interface Stats {
  /** The median of the last five round trips. */
  readonly rttMs: number;
  /** How far ahead of the room the client runs, taking the way there as half a round trip. */
  readonly leadFrames: number;
  /** Predicted frame minus confirmed frame: the depth of a rollback. */
  readonly predictionFrames: number;
  /** How many frames had been predicted without the latest input of another player, when it came. */
  readonly rollbackFrames: number;
  readonly inputDelayFrames: number;
  /** Further delay, which the client has taken on to keep to `predictionBudgetMs`. */
  readonly budgetDelayFrames: number;
  readonly rollbacks: number;
  readonly resimulatedFrames: number;
  /** Inputs that the room applied, and how many of them after the frame they were meant for. */
  readonly inputs: number;
  readonly lateInputs: number;
  readonly droppedInputs: number;
  readonly desyncs: number;
  readonly reconnects: number;
  /** Message bytes, without WebSocket framing. */
  readonly bytesSent: number;
  readonly bytesReceived: number;
  /** What carries the client's messages at the moment. */
  readonly transport: "websocket" | "webtransport";
  /** The share of recent datagrams lost, in the worse direction. Null on WebSocket: TCP hides it. */
  readonly loss: number | null;
}

export interface Desync {
  /** The first frame that is known to be wrong. */
  readonly frame: number;
  readonly roomHash: string | null;
  readonly clientHash: string | null;
  /** The repair's frame, on which the two states were compared. Null if they could not be. */
  comparedFrame: number | null;
  /** The first ten, with values as text. */
  differences: { readonly path: string; readonly room: string; readonly client: string }[];
}

export interface RoomEvents<T extends GameTypes = GameTypes> {
  /** Each frame that is known to match the room's. */
  confirmed: Confirmed<T["state"]>;
  status: Status;
  /** The confirmed state differed from the room's. It has been repaired, or the room closes next. */
  desync: Desync;
  /** Advice for presentation from outside the game. It may never come. */
  hint: Hint;
  /** One of the game's `messages`, the player's own too. `playerId` is null if the server sent it. */
  message: CommandOf<MessagesIn<T>> & { readonly playerId: number | null };
  /** The room was restored from storage, and frames after `frame` may have been undone. */
  reset: { epoch: number; frame: number };
  /** An input of this player's took effect later than predicted. */
  late: { frame: number; appliedFrame: number };
  /** Presses, taps, deltas or commands that will never take effect: too late, made while the match slept, refused, or the game threw on them. */
  dropped: { input: T["input"]; commands: { name: keyof T["commands"]; data: unknown }[] };
  /** The game called `ctx.end`. The room closes next, with no error. Later listeners hear of both too. */
  end: { frame: number; result: ResultIn<T> };
  /** The game threw in a prediction, or a listener threw. Play goes on. Default: `console.error`. */
  error: unknown;
}

export interface EffectInfo {
  readonly frame: number;
}

/** For each effect, `play` is followed by exactly one of `confirm` and `cancel`. */
export interface EffectHandlers<Data = unknown, Handle = unknown> {
  /** The effect was predicted, or turned up confirmed. Returns a handle for the other two. */
  play?(data: Data, info: EffectInfo): Handle;
  /** It really happened. With a `key`, `data` and the frame may differ from those played. */
  confirm?(handle: Handle, data: Data, info: EffectInfo): void;
  /** It did not happen: fade it out. */
  cancel?(handle: Handle, data: Data, info: EffectInfo): void;
}

export interface RequestOptions {
  /** Stops waiting, and rejects with `aborted`. A request that was already sent may still take effect. */
  readonly signal?: AbortSignal | undefined;
}

type RequestArguments<Data> = undefined extends Data
  ? [data?: Data, options?: RequestOptions]
  : [data: Data, options?: RequestOptions];

export interface RequestResult {
  /** The frame on which the request took effect. */
  readonly frame: number;
}

/** A player's or a spectator's end of a room. */
export interface ClientRoom<T extends GameTypes = GameTypes> {
  /** The room's id, in its normal form: lower case and trimmed. */
  readonly id: string;
  /** Null for a spectator. */
  readonly playerId: number | null;
  readonly status: Status;
  /** Why the room closed; null after `leave`, `disconnect` or the end of the match, and until then. */
  readonly error: RollroomError | null;
  /** The secret that holds the seat. Pass it as `resume` to take the seat from elsewhere. */
  readonly resumeKey: string;
  /** What the game's `level` built on this machine. Frozen. */
  readonly level: T["level"];
  readonly confirmed: Confirmed<T["state"]>;
  readonly predicted: Predicted<T["state"]>;
  /** The predicted frame's `ctx.timeMs`. It goes on counting while the match sleeps. */
  readonly timeMs: number;
  readonly stats: Stats;
  /** The state to draw now, smoothed as the game's `view` says. */
  view(): T["state"];
  /** How far in the past `view` draws what belongs to a player. */
  viewDelayMs(playerId: number): number;
  /**
   * Held fields stay until changed, presses count, and deltas add up. Numbers are clamped.
   *
   * @throws `bad_input` for an unknown field, a NaN or a wrong type, having changed nothing.
   */
  setInput(input: Partial<T["input"]>): void;
  /**
   * Sends a command, which takes effect exactly once or is reported as `dropped`.
   *
   * @throws `bad_command`, `rate_limited` or `closed`
   */
  send<Name extends keyof T["commands"]>(
    name: Name,
    ...data: DataArgument<Unparsed<T["commands"][Name]>>
  ): void;
  /**
   * Sends a command that is never dropped, and takes effect exactly once. Resolves when `confirmed`
   * holds it, and no crash or deploy can undo it.
   *
   * @throws `refused`, `game_error`, `room_ended`, `bad_command` or `rate_limited`, after which it has
   * had no effect; `closed` or `aborted`, after which it may have.
   * @example
   * const { frame } = await room.request("play", { word: "axe" });
   */
  request<Name extends keyof T["commands"]>(
    name: Name,
    ...rest: RequestArguments<Unparsed<T["commands"][Name]>>
  ): Promise<RequestResult>;
  /**
   * Sends one of the game's `messages`, outside the simulation. The promise says what became of it,
   * and never rejects.
   *
   * @throws `bad_message` if the game's parser refuses it, or `closed`.
   */
  sendMessage<Name extends keyof MessagesIn<T>>(
    name: Name,
    ...data: DataArgument<Unparsed<MessagesIn<T>[Name]>>
  ): Promise<MessageOutcome>;
  /** Returns a function that removes the listener. */
  on<Name extends keyof RoomEvents>(
    name: Name,
    listener: (event: RoomEvents<T>[Name]) => void,
  ): () => void;
  /** Returns a function that removes the handlers, and cancels what they still have playing. */
  onEffect<Name extends keyof T["effects"], Handle>(
    name: Name,
    handlers: EffectHandlers<T["effects"][Name], Handle>,
  ): () => void;
  /** As `leave`, but keeps the seat for as long as that of any player who is away. */
  disconnect(): void;
  /** Gives up the seat, closes, and frees what the state holds outside the garbage collector. */
  leave(): void;
}

/** How a client plays, wherever it runs. */
export interface PlayOptions<T extends GameTypes = GameTypes> {
  /** Becomes `player.data`, unless the server's `authorize` supplies its own. JSON. */
  data?: Partial<T["data"]> | undefined;
  /** Watch without a seat. */
  spectate?: boolean | undefined;
  /** Delays the player's own input, for fewer rollbacks. Not with `sharedClock`. Default: 0. */
  inputDelayFrames?: number | "auto" | undefined;
  /** How far prediction may run ahead of the confirmed frame. Default: two seconds' worth. */
  maxPredictionFrames?: number | undefined;
  /** The time that rollbacks may take in a frame. Past it, the client predicts less. Default: 6. */
  predictionBudgetMs?: number | undefined;
}

/** @internal What a platform adds to the user's options. */
export interface ClientOptions extends PlayOptions {
  roomId?: string;
  /** See the hello's fields. */
  newSeat?: boolean | undefined;
  noNewSeat?: boolean | undefined;
  /** The room that the page has just left. */
  leftRoomId?: string | undefined;
  create?: boolean | undefined;
}
