import { malformed } from "../base/bytes.ts";
import { digest } from "../base/digest.ts";
import { same } from "../base/equal.ts";
import { fail, messageOf, RollroomError } from "../base/error.ts";
import { toJson } from "../base/json.ts";
import { anObject, aString, check } from "../base/validate.ts";
import { isPlayedByBot, playBot } from "./bots.ts";
import { adviceOn, type MatchConstants } from "./constants.ts";
import type { Emission } from "./effect.ts";
import type { Context, Game, Kick, Player } from "./game-types.ts";
import { applyPatch } from "./input/layout.ts";
import { MAX_LISTING_BYTES, MAX_RESULT_BYTES } from "./limits.ts";
import { type Checkpoint, Generator } from "./math/random.ts";
import { withGameMath } from "./math/scope.ts";
import { parse } from "./parser.ts";
import type { Command, FrameRecord, HookInput } from "./record.ts";
import type { History } from "./rewind/rewind.ts";
import { createMember, type Member, memberAt, type Roster, updateMember } from "./roster.ts";
import { afterSleep, deadlineOf, type SleepState, timeOf } from "./sleep.ts";
import { effectDataOf } from "./state/plain/plain.ts";
import type { PartTracker } from "./state/store.ts";

/** Goes up when the same records would give another state or hash: Math, RNG, inputs, hashing. */
export const SIMULATION_VERSION = 1;

/** All that a match is on one frame. Only `state` is mutable. */
export interface Moment {
  frame: number;
  state: unknown;
  checkpoint: Checkpoint;
  roster: Roster;
  /** What the game passed to `ctx.end`, as JSON; null while the match goes on. */
  result: string | null;
  /** With lag compensation. Left out, the match starts a new one. */
  history?: History | undefined;
  /** Only once the game has called `ctx.sleep`. */
  sleep?: SleepState | undefined;
  /** The last `ctx.setListing`, as JSON. Game code cannot read it, so no hash or snapshot has it. */
  listing?: string | undefined;
  /** Release 0.2.0 or earlier began the match, so its new physics worlds follow the rules of then. */
  beganInFormat1?: true | undefined;
}

type OpenContext = Context & Pick<Moment, "beganInFormat1"> & { players: Player[] };
type ContextFunctions = Pick<
  Context,
  "isCulled" | "emit" | "seenBy" | "setListing" | "kick" | "refuse" | "sleep" | "end"
>;

/** A command drew a random number in a simulation that does not have the room's generator. */
export class InventedDraw extends Error {}

export function parseCommand(
  game: Game,
  { index, json }: Command,
  kind: "command" | "event" = "command",
): { name: string; data: unknown } {
  const [name, parser] = Object.entries(game[`${kind}s`])[index] ?? malformed(`an unknown ${kind}`);
  return { name, data: parse(`bad_${kind}`, `the ${kind} "${name}"`, parser, json) };
}

/** One running copy of a game. This is the only class that calls a game's rules. */
export class Simulation implements Moment {
  readonly game: Game;
  constants: MatchConstants;
  frame = 0;
  state: unknown;
  checkpoint!: Checkpoint;
  roster: Roster = [];
  result: string | null = null;
  history: History | undefined;
  sleep: SleepState | undefined;
  listing: string | undefined;
  beganInFormat1: true | undefined;
  /** What the last step passed to `ctx.kick`. Only a room acts on it. */
  kicks: Kick[] = [];
  /** If the last step threw in the hook of a join, an event or a command: that one. */
  culprit: HookInput | undefined;
  /** If that hook threw by `ctx.refuse`: the reason. */
  refusal: string | undefined;
  readonly #random: Generator;
  #emitted: Emission[] = [];
  /** The earliest deadline that this step has passed to `ctx.sleep`. */
  #untilMs: number | undefined;
  /** Made when a hook first gets the state, and only if the store has disposable parts. */
  #parts: PartTracker | undefined;

  /** Holds no state until `setup` or `restore` gives it one. */
  constructor(game: Game, constants: MatchConstants = {}) {
    this.game = game;
    this.constants = constants;
    this.#random = new (game.mode.Generator ?? Generator)();
  }

  setup(checkpoint: Checkpoint): this {
    const { game } = this;
    const { payload, level } = this.constants;
    this.checkpoint = checkpoint;
    this.state = this.run(() =>
      game.setup({ dt: 1 / game.tickRate, payload, level, random: this.#random }),
    );
    // The copy frees the state from the frozen payload, and from constants that rooms would share.
    return this.restore({
      ...this,
      state: game.store.copy(this.state),
      checkpoint: this.#random.checkpoint,
    });
  }

  /** Takes over `moment` and its state, and frees the state that it had. */
  restore(moment: Moment, parts?: PartTracker): this {
    const { state } = moment;
    if (state !== this.state) this.dispose();
    this.frame = moment.frame;
    this.state = state;
    this.checkpoint = moment.checkpoint;
    this.roster = moment.roster;
    this.result = moment.result;
    this.listing = moment.listing;
    this.beganInFormat1 = moment.beganInFormat1;
    this.sleep = moment.sleep;
    this.history = moment.history ?? this.game.rewind?.emptyHistory;
    this.#parts = parts;
    if (this.game.afterRestore) this.#change(() => this.game.afterRestore?.(state));
    return this;
  }

  copyFrom(source: Simulation): this {
    const spare = this.state;
    // The store owns the spare from here on, even if it throws.
    this.state = undefined;
    this.constants = source.constants;
    const state = this.game.store.copy(source.state, spare);
    return this.restore({ ...source, state }, source.#parts?.forCopy(state));
  }

  /** Goes on with a copy of the state, so that what was done to the old one does not matter. */
  renew(): void {
    this.restore({ ...this, state: this.game.store.copy(this.state) });
  }

  /** Frees the state. The simulation holds none until it is restored. */
  dispose(): void {
    const { state } = this;
    this.state = this.#parts = undefined;
    if (state !== undefined) this.game.store.dispose?.(state);
  }

  /**
   * Makes the next frame, and returns the effects that it emitted.
   *
   * @throws `game_error`, which leaves the state half made.
   */
  step(record: FrameRecord): Emission[] {
    this.#emitted = [];
    this.frame++;
    this.kicks = [];
    this.culprit = this.refusal = this.#untilMs = undefined;
    this.sleep = afterSleep(this.sleep, record.sleptMs);
    this.#change(() => this.#apply(record));
    const untilMs: number | undefined = this.#untilMs;
    if (untilMs !== undefined && untilMs > timeOf(this, 1) && this.result === null) {
      this.sleep = { sleptMs: 0, ...this.sleep, untilMs };
    }
    this.checkpoint = this.#random.checkpoint;
    return this.#emitted;
  }

  /** 32 bits over all that decides later frames. */
  hash(): number {
    const lanes = [this.frame, this.game.store.hash(this.state), ...this.checkpoint];
    for (const { player, values } of this.roster) {
      lanes.push(player.id, player.slot, +player.connected, ...values);
    }
    if (this.history) lanes.push(this.history.hash());
    if (this.sleep) lanes.push(this.sleep.sleptMs, this.sleep.untilMs ?? -1);
    return digest(lanes) >>> 0;
  }

  /** Runs game code from this frame's checkpoint, so that what was drawn since does not count. */
  run<T>(code: () => T): T {
    try {
      return withGameMath(this.#random.restore(this.checkpoint).next, code);
    } catch (cause) {
      const message = `The game threw on frame ${this.frame}: ${messageOf(cause)}`;
      throw new RollroomError("game_error", message + adviceOn(cause, this.constants), { cause });
    }
  }

  /** Runs hooks that may change the state, and frees the parts that they take out of it. */
  #change(hooks: () => void): void {
    this.#parts ??= this.game.store.trackParts?.(this.state);
    this.#parts?.begin();
    this.run(() => {
      try {
        hooks();
      } finally {
        this.#parts?.disposeDropped();
      }
    });
  }

  #apply(record: FrameRecord): void {
    const { game, state } = this;
    const { leaves, joins, links, seen, events, commands, inputs } = record;
    const ctx = this.#context();
    // Last frame's presses end first, so that no hook sees one twice.
    this.#update(ctx, (member) =>
      updateMember(game, member, member.player.connected, game.layout.carry(member.values)),
    );
    // Most frames have none of these, and even an empty loop makes an iterator.
    if (seen || leaves.length + joins.length + links.length + events.length + commands.length) {
      this.#runHooks(record, ctx);
    }
    if (inputs.length) {
      this.#update(ctx, (member) => {
        const { slot, connected } = member.player;
        const input = inputs.find((it) => it.slot === slot);
        return input
          ? updateMember(game, member, connected, applyPatch(member.values, input.patch))
          : member;
      });
    }
    if (game.bots) {
      // What a person did just before losing the connection still counts.
      const isBots = ({ player }: Member): unknown =>
        isPlayedByBot(game, player) && !inputs.some(({ slot }) => slot === player.slot);
      this.#update(ctx, (it) => (isBots(it) ? playBot(game, state, it, ctx) : it));
    }
    game.step(state, ctx);
    this.history = this.history?.withFrame(this.frame, state);
  }

  /** All of a record that comes before its inputs. */
  #runHooks(record: FrameRecord, ctx: OpenContext): void {
    const { game, state } = this;
    // Parts are checked after each hook, since the next hook may drop a part that this one added.
    for (const slot of record.leaves) {
      const leaver = memberAt(this.roster, slot);
      this.#seat(
        ctx,
        this.roster.filter((member) => member !== leaver),
      );
      game.onLeave?.(state, leaver.player, ctx);
      this.history = this.history?.withStamp(leaver.player.id);
      this.#parts?.disposeDropped();
    }
    for (const join of record.joins) {
      this.culprit = join;
      const joiner = createMember(game, join);
      this.#seat(
        ctx,
        [...this.roster, joiner].sort((a, b) => a.player.id - b.player.id),
      );
      game.onJoin?.(state, joiner.player, ctx);
      this.#parts?.disposeDropped();
    }
    this.culprit = undefined;
    if (record.links.length) {
      this.#update(ctx, (member) => {
        const { slot, connected } = member.player;
        return updateMember(game, member, connected !== record.links.includes(slot), member.values);
      });
    }
    for (const { slot, stamp } of record.seen ?? []) {
      this.history = this.history?.withStamp(memberAt(this.roster, slot).player.id, stamp);
    }
    for (const event of record.events) {
      this.culprit = event;
      game.onEvent?.(state, parseCommand(game, event, "event") as never, ctx);
      this.#parts?.disposeDropped();
    }
    for (const command of record.commands) {
      const { player } = memberAt(this.roster, command.slot);
      this.culprit = command;
      game.onCommand?.(state, player, parseCommand(game, command) as never, ctx);
      // The game may have caught what `refuse` threw.
      if (this.refusal !== undefined) fail("refused", this.refusal);
      if (this.#hasInventedDraw()) throw new InventedDraw();
      this.#parts?.disposeDropped();
    }
    this.culprit = undefined;
  }

  /** Whether the frame that is being made has drawn a number that the room will not. */
  #hasInventedDraw(): boolean {
    return !!this.constants.partial && !same(this.#random.checkpoint, this.checkpoint);
  }

  #update(ctx: OpenContext, change: (member: Member) => Member): void {
    this.#seat(ctx, this.roster.map(change));
  }

  #seat(ctx: OpenContext, roster: Roster): void {
    this.roster = roster;
    ctx.players = roster.map((member) => member.player);
  }

  /** A new one for each frame, since a game may write on it. Its functions serve every frame. */
  #context(): OpenContext {
    const { payload, level, partial } = this.constants;
    const { isCulled, emit, seenBy, setListing, kick, refuse, sleep, end } = this.#functions;
    return {
      frame: this.frame,
      timeMs: timeOf(this),
      dt: 1 / this.game.tickRate,
      payload,
      level,
      inRoom: !partial,
      beganInFormat1: this.beganInFormat1,
      random: this.#random,
      players: [],
      isCulled,
      emit,
      seenBy,
      setListing,
      kick,
      refuse,
      sleep,
      end,
    };
  }

  readonly #functions: ContextFunctions = {
    isCulled: () => false,
    emit: (name: string, data?: unknown) => {
      if (!Object.hasOwn(this.game.effects, name)) {
        fail("bad_game", `Declare "${name}" in game.effects to emit it.`);
      }
      // The effect gets a copy, since `data` may be a part of the state that goes on changing.
      const emission = { name, data: effectDataOf(this.game.store).copy(data) };
      this.#emitted.push(this.#hasInventedDraw() ? { ...emission, invented: true } : emission);
    },
    seenBy: ({ id }) => {
      const history = this.history ?? fail("bad_game", "ctx.seenBy needs game.rewind.");
      // A bot has no page, and sees the state itself.
      const isBot = this.roster.some(
        ({ player }) => player.id === id && isPlayedByBot(this.game, player),
      );
      return (isBot ? this.state : history.seenBy(id, this.frame, this.state)) as never;
    },
    setListing: (listing) => {
      check("bad_game", "The listing", listing, anObject);
      this.listing = toJson("bad_game", "The listing", listing, MAX_LISTING_BYTES);
    },
    kick: (playerId, options) => {
      this.kicks.push({ ...options, playerId });
    },
    refuse: (reason) => {
      const { culprit = {} } = this;
      const inCommand = "slot" in culprit && "index" in culprit;
      if (!inCommand) fail("bad_game", "ctx.refuse works only in onCommand.");
      check("bad_game", "The reason for ctx.refuse", reason, aString);
      this.refusal ??= reason;
      return fail("refused", reason);
    },
    sleep: (options) => {
      this.#untilMs = Math.min(this.#untilMs ?? Infinity, deadlineOf(this, options));
    },
    end: (result) => {
      const asJson = (value: unknown): string =>
        toJson("bad_game", "result", value, MAX_RESULT_BYTES);
      this.result ??= asJson(parse("bad_game", "the result", this.game.result, asJson(result)));
    },
  };
}
