import { fail, RollroomError } from "../../base/error.ts";
import { anAmount, anInteger, check, type Rule } from "../../base/validate.ts";
import { Emitter } from "../../client-sdk/emitter.ts";
import type { Frame } from "../../client-sdk/presentation/presenter.ts";
import { Presenter } from "../../client-sdk/presentation/presenter.ts";
import type { EffectHandlers } from "../../client-sdk/types.ts";
import type { MatchConstants } from "../../sim/constants.ts";
import type { Emission } from "../../sim/effect.ts";
import type { Game } from "../../sim/game-types.ts";
import { memberAt } from "../../sim/roster.ts";
import { parseCommand, Simulation } from "../../sim/simulation.ts";
import type { Segment } from "../../storage/replay/read.ts";
import { Cursor, recordOf, type Stretch, startOf, stretchesOf } from "./cursor.ts";
import { Perspective } from "./perspective.ts";
import type { ReplayPlayer } from "./types.ts";

export const aSpeed = /* @__PURE__ */ anAmount(64);
export const aFrame: Rule = [
  "a number",
  (value) => typeof value === "number" && !Number.isNaN(value),
];
export const aPlayerId: Rule = [
  "a player's id, or null",
  (value) => value === null || anInteger(1)[1](value),
];

/** A longer gap between two views is a hidden tab or a stall, and the match waits it out. */
const MAX_ELAPSED_MS = 250;
/** How long the simulation may hold up the page at a time. */
const SLICE_MS = 25;

export class Player implements ReplayPlayer {
  readonly firstFrame: number;
  readonly lastFrame: number;
  readonly truncated: boolean;
  error: RollroomError | null = null;
  paused = false;
  readonly #game: Game;
  readonly #constants: MatchConstants;
  readonly #segments: readonly Segment[];
  readonly #stretches: readonly Stretch[];
  readonly #presenter: Presenter;
  /** Stands still while another is brought to where a seek wants it. */
  #cursor: Cursor;
  #seeking: Cursor | undefined;
  /** Where the newest seek is going, and as whom. */
  #goal = { frame: 0, playerId: null as number | null };
  #perspective: Perspective | undefined;
  /** The fractional frame that is shown. The simulation is on the whole one at or after it. */
  #position = 0;
  #speed = 1;
  #viewedAtMs: number | undefined;
  #closed = false;

  /** It has no state until the first `seek`. */
  constructor(
    game: Game,
    constants: MatchConstants,
    segments: readonly Segment[],
    truncated: boolean,
  ) {
    this.#game = game;
    this.#constants = constants;
    this.#segments = segments;
    this.#stretches = stretchesOf(segments);
    this.#presenter = new Presenter(game, new Emitter());
    this.#cursor = new Cursor(new Simulation(game), [], 0);
    this.firstFrame = (segments[0] as Segment).frame;
    this.lastFrame = (segments.at(-1) as Segment).lastFrame;
    this.truncated = truncated;
  }

  get level(): unknown {
    return this.#constants.level;
  }

  get playerId(): number | null {
    return this.#perspective?.playerId ?? null;
  }

  get players(): ReplayPlayer["players"] {
    return this.#cursor.simulation.roster.map(({ player }) => player);
  }

  get commands(): ReplayPlayer["commands"] {
    const { record, simulation } = this.#cursor;
    return (record?.commands ?? []).map((command) => {
      const playerId = memberAt(simulation.roster, command.slot).player.id;
      return { playerId, ...parseCommand(this.#game, command) } as never;
    });
  }

  get frame(): number {
    return this.#cursor.simulation.frame;
  }

  get state(): unknown {
    return this.#cursor.simulation.state;
  }

  get desyncFrame(): number | null {
    return this.#cursor.desyncFrame;
  }

  get speed(): number {
    return this.#speed;
  }

  set speed(speed: number) {
    check("bad_option", "The speed", speed, aSpeed);
    this.#speed = speed;
  }

  view(): unknown {
    this.#assertOpen();
    const nowMs = performance.now();
    const elapsedMs = Math.min(nowMs - (this.#viewedAtMs ?? nowMs), MAX_ELAPSED_MS);
    this.#viewedAtMs = nowMs;
    if (!(this.paused || this.#seeking || this.error)) {
      const frames = (elapsedMs * this.#speed * this.#game.tickRate) / 1000;
      this.#advance(Math.min(this.#position + frames, this.lastFrame), nowMs + SLICE_MS);
    }
    const position = Math.min(this.#position, this.frame);
    const picture = this.#perspective?.picture(this.#cursor.simulation, position);
    const view = picture
      ? this.#presenter.show(this.#shown(), () => picture)
      : this.#presenter.draw(this.#shown(), position, nowMs, null);
    this.#presenter.effects.flush(this.frame);
    return view;
  }

  onEffect(name: PropertyKey, handlers: EffectHandlers<never, unknown>): () => void {
    return this.#presenter.effects.on(name as string, handlers as EffectHandlers);
  }

  seek(frame: number): Promise<void> {
    return this.goTo(frame, this.#destination.playerId);
  }

  async step(frames = 1): Promise<void> {
    check("bad_option", "The step", frames, aFrame);
    this.paused = true;
    await this.seek(this.#destination.frame + frames);
  }

  async watchAs(playerId: number | null): Promise<void> {
    check("bad_option", "The player", playerId, aPlayerId);
    await this.goTo(this.#destination.frame, playerId);
  }

  async goTo(wanted: number, playerId: number | null): Promise<void> {
    this.#assertOpen();
    check("bad_option", "The frame", wanted, aFrame);
    const perspective = playerId === null ? undefined : new Perspective(this.#game, playerId);
    const leadIn = perspective?.leadInFrames ?? 0;
    const { segment, frame } = startOf(
      this.#segments,
      Math.min(Math.round(wanted), this.lastFrame),
      leadIn,
    );
    const simulation = new Simulation(this.#game, this.#constants);
    const isBehind = this.frame <= frame - leadIn;
    const onward = this.#cursor.segment === segment && isBehind && !this.error;
    const start = onward ? Infinity : this.#stretches.findIndex((it) => it.segment === segment);
    const cursor = new Cursor(simulation, this.#stretches, start);
    this.#seeking = cursor;
    this.#goal = { frame, playerId };
    try {
      if (onward) cursor.follow(this.#cursor);
      let yieldAtMs = performance.now() + SLICE_MS;
      while (this.#seeking === cursor && (!cursor.segment || simulation.frame < frame)) {
        if (!cursor.step(simulation.frame + 1 === frame)) await cursor.ready;
        const isLeadIn = simulation.frame < frame && simulation.frame >= frame - leadIn;
        if (isLeadIn && cursor.segment) perspective?.observe(simulation, []);
        if (performance.now() < yieldAtMs) continue;
        await new Promise((resume) => setTimeout(resume));
        yieldAtMs = performance.now() + SLICE_MS;
      }
      cursor.record ??= await recordOf(this.#segments, frame);
      // So that playback can start at once.
      await cursor.ready;
      if (this.#seeking === cursor) this.#arrive(cursor, perspective);
    } finally {
      if (this.#seeking === cursor) this.#seeking = undefined;
      if (this.#cursor !== cursor) {
        simulation.dispose();
        perspective?.dispose();
      }
    }
  }

  close(): void {
    this.#closed = true;
    this.#seeking = undefined;
    this.#cursor.simulation.dispose();
    this.#perspective?.dispose();
  }

  /** Where the player will be once a seek that is under way has arrived. */
  get #destination(): { frame: number; playerId: number | null } {
    return this.#seeking ? this.#goal : this;
  }

  #shown(): Frame {
    const { simulation } = this.#cursor;
    return this.#perspective ? { ...simulation, state: this.#perspective.state } : simulation;
  }

  #arrive(cursor: Cursor, perspective: Perspective | undefined): void {
    this.#cursor.simulation.dispose();
    this.#perspective?.dispose();
    this.#perspective = perspective;
    this.#presenter.watchAs(perspective);
    this.#presenter.startDrawing();
    this.#cursor = cursor;
    this.error = null;
    this.#jump();
  }

  /** What comes next does not follow from what was shown. */
  #jump(): void {
    this.#position = this.frame;
    this.#presenter.smoother?.forget();
    this.#perspective?.observe(this.#cursor.simulation, []);
    this.#presenter.capture(this.#shown());
  }

  /** A game too heavy for the speed plays slower, rather than locking the page. */
  #advance(position: number, untilMs: number): void {
    const cursor = this.#cursor;
    try {
      for (let inTime = true; this.frame < position && inTime; ) {
        const { segment } = cursor;
        const before = this.frame;
        const emitted = cursor.step(true);
        if (!emitted) break;
        if (cursor.segment === segment) this.#present(emitted);
        else if (this.frame === before) this.#perspective?.observe(cursor.simulation, []);
        else {
          this.#jump();
          return;
        }
        inTime = performance.now() < untilMs;
      }
    } catch (thrown) {
      if (!(thrown instanceof RollroomError)) throw thrown;
      this.error = thrown;
    }
    this.#position = Math.min(position, this.frame);
  }

  #present(emitted: Emission[]): void {
    const { simulation } = this.#cursor;
    const effects = this.#perspective?.observe(simulation, emitted) ?? emitted;
    this.#presenter.effects.confirmed(simulation.frame, effects, simulation.result !== null);
    this.#presenter.capture(this.#shown());
  }

  #assertOpen(): void {
    if (this.#closed) fail("closed", "The replay player was closed.");
  }
}
