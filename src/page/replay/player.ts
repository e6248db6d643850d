import { fail, RollroomError } from "../../base/error.ts";
import { anAmount, check, type Rule } from "../../base/validate.ts";
import { Emitter } from "../../client-sdk/emitter.ts";
import { Presenter } from "../../client-sdk/presentation/presenter.ts";
import type { EffectHandlers } from "../../client-sdk/types.ts";
import type { Segment } from "../../protocol/replay/read.ts";
import type { Game } from "../../sim/game-types.ts";
import { Simulation } from "../../sim/simulation.ts";
import { Cursor, type Stretch, stretchesOf } from "./cursor.ts";
import type { ReplayPlayer } from "./types.ts";

export const aSpeed = /* @__PURE__ */ anAmount(64);
export const aFrame: Rule = [
  "a number",
  (value) => typeof value === "number" && !Number.isNaN(value),
];

/** A longer gap between two views is a hidden tab or a stall, and the match waits it out. */
const MAX_ELAPSED_MS = 250;
/** How long the simulation may hold up the page at a time. */
const SLICE_MS = 25;

export class Player implements ReplayPlayer {
  readonly playerId = null;
  readonly firstFrame: number;
  readonly lastFrame: number;
  readonly truncated: boolean;
  error: RollroomError | null = null;
  paused = false;
  readonly #game: Game;
  readonly #payload: unknown;
  readonly #segments: readonly Segment[];
  readonly #stretches: readonly Stretch[];
  readonly #presenter: Presenter;
  /** Stands still while another is brought to where a seek wants it. */
  #cursor: Cursor;
  #seeking: Cursor | undefined;
  /** The fractional frame that is shown. The simulation is on the whole one at or after it. */
  #position = 0;
  #speed = 1;
  #viewedAtMs: number | undefined;
  #closed = false;

  /** It has no state until the first `seek`. */
  constructor(game: Game, payload: unknown, segments: readonly Segment[], truncated: boolean) {
    this.#game = game;
    this.#payload = payload;
    this.#segments = segments;
    this.#stretches = stretchesOf(segments);
    this.#presenter = new Presenter(game, new Emitter());
    this.#cursor = new Cursor(new Simulation(game), [], 0);
    this.firstFrame = (segments[0] as Segment).frame;
    this.lastFrame = (segments.at(-1) as Segment).lastFrame;
    this.truncated = truncated;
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
    const view = this.#presenter.draw(
      this.#cursor.simulation,
      Math.min(this.#position, this.frame),
      nowMs,
      null,
    );
    this.#presenter.effects.flush(this.frame);
    return view;
  }

  onEffect(name: PropertyKey, handlers: EffectHandlers<never, unknown>): () => void {
    return this.#presenter.effects.on(name as string, handlers as EffectHandlers);
  }

  async seek(wanted: number): Promise<void> {
    this.#assertOpen();
    check("bad_option", "The frame", wanted, aFrame);
    const near = Math.min(Math.round(wanted), this.lastFrame);
    // Where two segments meet, the later one needs no simulation.
    const segment = (this.#segments.findLast(
      ({ frame, lastFrame }) => frame <= near && near <= lastFrame,
    ) ?? this.#segments.find(({ frame }) => frame > near)) as Segment;
    const frame = Math.max(near, segment.frame);
    const simulation = new Simulation(this.#game, this.#payload);
    const onward = this.#cursor.segment === segment && this.frame <= frame && !this.error;
    const start = onward ? Infinity : this.#stretches.findIndex((it) => it.segment === segment);
    const cursor = new Cursor(simulation, this.#stretches, start);
    this.#seeking = cursor;
    try {
      if (onward) cursor.follow(this.#cursor);
      let yieldAtMs = performance.now() + SLICE_MS;
      while (this.#seeking === cursor && (!cursor.segment || simulation.frame < frame)) {
        if (!cursor.step(simulation.frame + 1 === frame)) await cursor.ready;
        if (performance.now() < yieldAtMs) continue;
        await new Promise((resume) => setTimeout(resume));
        yieldAtMs = performance.now() + SLICE_MS;
      }
      // So that playback can start at once.
      await cursor.ready;
      if (this.#seeking === cursor) this.#arrive(cursor);
    } finally {
      if (this.#seeking === cursor) this.#seeking = undefined;
      if (this.#cursor !== cursor) simulation.dispose();
    }
  }

  close(): void {
    this.#closed = true;
    this.#seeking = undefined;
    this.#cursor.simulation.dispose();
  }

  #arrive(cursor: Cursor): void {
    this.#cursor.simulation.dispose();
    this.#cursor = cursor;
    this.error = null;
    this.#jump();
  }

  /** What comes next does not follow from what was shown. */
  #jump(): void {
    this.#position = this.frame;
    this.#presenter.smoother?.forget();
    this.#presenter.capture(this.#cursor.simulation);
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
        if (cursor.segment === segment)
          this.#presenter.confirmed(cursor.simulation, emitted, false);
        else if (this.frame > before) {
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

  #assertOpen(): void {
    if (this.#closed) fail("closed", "The replay player was closed.");
  }
}
