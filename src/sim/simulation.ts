import { malformed } from "../base/bytes.ts";
import { fail, messageOf, RollroomError } from "../base/error.ts";
import { botValues, isPlayedByBot } from "./bots.ts";
import { adviceOn, type MatchConstants } from "./constants.ts";
import { Contexts, type OpenContext } from "./context.ts";
import type { Emission } from "./effect.ts";
import { hashFrame } from "./frame-hash.ts";
import type { Game, Kick } from "./game-types.ts";
import { applyPatch } from "./input/layout.ts";
import type { Culling } from "./interest/declaration.ts";
import { type Checkpoint, Generator } from "./math/random.ts";
import { withGameMath } from "./math/scope.ts";
import type { Moment } from "./moment.ts";
import { parse } from "./parser.ts";
import type { Command, FrameRecord, HookInput } from "./record.ts";
import type { History } from "./rewind/rewind.ts";
import { createMember, type Member, memberAt, type Roster } from "./roster.ts";
import { RosterEditor } from "./roster-editor.ts";
import { afterSleep, type SleepState, timeOf } from "./sleep.ts";
import type { PartTracker } from "./state/store.ts";

/** Goes up when the same records would give another state or hash: Math, RNG, inputs, hashing. */
export const SIMULATION_VERSION = 1;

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
  /** Only a prediction has it, and no copy takes it over. */
  culling: Culling | undefined;
  readonly #random: Generator;
  readonly #contexts: Contexts;
  readonly #editor: RosterEditor;
  /** Made when a hook first gets the state, and only if the store has disposable parts. */
  #parts: PartTracker | undefined;
  /** For `#runChange`, which would otherwise be a new closure on every frame. */
  #record: FrameRecord | undefined;

  /** Holds no state until `setup` or `restore` gives it one. */
  constructor(game: Game, constants: MatchConstants = {}) {
    this.game = game;
    this.constants = constants;
    this.#random = new (game.mode.Generator ?? Generator)();
    this.#contexts = new Contexts(this, this.#random);
    this.#editor = new RosterEditor(game);
  }

  setup(checkpoint: Checkpoint): this {
    const { game } = this;
    const { payload, level } = this.constants;
    this.checkpoint = checkpoint;
    this.state = this.run(() =>
      game.setup({ dt: 1 / game.tickRate, payload, level, random: this.#random }),
    );
    // The copy frees the state from the frozen payload, and from constants that rooms would share.
    const state = game.store.copy(this.state);
    this.checkpoint = this.#random.checkpoint;
    return this.restore(this, state);
  }

  /** Takes over `moment`, with its own state or another, and frees the state that it had. */
  restore(moment: Moment, state = moment.state, parts?: PartTracker): this {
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
    if (this.game.afterRestore) this.#change();
    return this;
  }

  copyFrom(source: Simulation): this {
    const spare = this.state;
    // The store owns the spare from here on, even if it throws.
    this.state = undefined;
    this.constants = source.constants;
    const state = this.game.store.copy(source.state, spare);
    return this.restore(source, state, source.#parts?.forCopy(state));
  }

  /** Goes on with a copy of the state, so that what was done to the old one does not matter. */
  renew(): void {
    this.restore(this, this.game.store.copy(this.state));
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
    this.frame++;
    if (this.kicks.length) this.kicks = [];
    this.culprit = this.refusal = undefined;
    this.sleep = afterSleep(this.sleep, record.sleptMs);
    this.#change(record);
    const { untilMs, emitted } = this.#contexts;
    if (untilMs !== undefined && untilMs > timeOf(this, 1) && this.result === null) {
      this.sleep = { sleptMs: 0, ...this.sleep, untilMs };
    }
    this.checkpoint = this.#random.checkpoint;
    return emitted;
  }

  /** Of the frame that the last step made. */
  memberAt(slot: number): Member | undefined {
    return this.#editor.at(slot);
  }

  hash(): number {
    return hashFrame(this.game, this);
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

  /** Applies a record, or with none runs `afterRestore`, and frees the parts that leave the state. */
  #change(record?: FrameRecord): void {
    this.#parts ??= this.game.store.trackParts?.(this.state);
    this.#parts?.begin();
    this.#record = record;
    this.run(this.#runChange);
  }

  readonly #runChange = (): void => {
    try {
      if (this.#record) this.#apply(this.#record);
      else this.game.afterRestore?.(this.state);
    } finally {
      this.#parts?.disposeDropped();
    }
  };

  #apply(record: FrameRecord): void {
    const { game, state } = this;
    const { leaves, joins, links, hides, seen, events, commands, inputs } = record;
    const editor = this.#editor;
    editor.begin(this.roster);
    this.roster = editor.roster;
    const ctx = this.#contexts.next(editor.listPlayers());
    // Most frames have none of these, and even an empty loop makes an iterator.
    if (
      seen ||
      hides ||
      leaves.length + joins.length + links.length + events.length + commands.length
    ) {
      this.#runHooks(record, ctx);
    }
    if (inputs.length) {
      for (const { slot, patch } of inputs) {
        const member = editor.at(slot);
        if (member) editor.update(member, applyPatch(member.values, patch));
      }
      this.#showRoster(ctx);
    }
    if (game.bots) this.#playBots(record, ctx);
    game.step(state, ctx);
    this.history = this.history?.withFrame(this.frame, state);
  }

  /** All of a record that comes before its inputs. */
  #runHooks(record: FrameRecord, ctx: OpenContext): void {
    const { game, state } = this;
    const editor = this.#editor;
    // Parts are checked after each hook, since the next hook may drop a part that this one added.
    for (const slot of record.leaves) {
      const leaver = memberAt(this.roster, slot);
      editor.replace(this.roster.filter((member) => member !== leaver));
      this.#showRoster(ctx);
      game.onLeave?.(state, leaver.player, ctx);
      this.history = this.history?.withStamp(leaver.player.id);
      this.#parts?.disposeDropped();
    }
    for (const join of record.joins) {
      this.culprit = join;
      const joiner = createMember(game, join);
      editor.replace([...this.roster, joiner].sort((a, b) => a.player.id - b.player.id));
      this.#showRoster(ctx);
      game.onJoin?.(state, joiner.player, ctx);
      this.#parts?.disposeDropped();
    }
    this.culprit = undefined;
    if (record.links.length || record.hides) {
      for (const slot of record.links) {
        const member = editor.at(slot);
        if (member) editor.update(member, member.values, !member.player.connected);
      }
      for (const slot of record.hides ?? []) {
        const member = editor.at(slot);
        if (member) editor.update(member, member.values, undefined, !member.player.hidden);
      }
      this.#showRoster(ctx);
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
      if (this.#contexts.hasInventedDraw) throw new InventedDraw();
      this.#parts?.disposeDropped();
    }
    this.culprit = undefined;
  }

  #playBots({ inputs }: FrameRecord, ctx: OpenContext): void {
    const { game, state } = this;
    for (const member of this.roster) {
      const { player } = member;
      if (!isPlayedByBot(game, player)) continue;
      // What a person did just before losing the connection still counts.
      if (inputs.some(({ slot }) => slot === player.slot)) continue;
      this.#editor.update(member, botValues(game, state, member, ctx));
    }
    this.#showRoster(ctx);
  }

  #showRoster(ctx: OpenContext): void {
    this.roster = this.#editor.roster;
    ctx.players = this.#editor.listPlayers();
  }
}
