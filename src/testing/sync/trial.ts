import { isObject } from "../../base/validate.ts";
import { auditFor } from "../../modes/expected.ts";
import type { CommittedFrame } from "../../protocol/record-codec.ts";
import { encodeSnapshot } from "../../protocol/snapshot.ts";
import type { Game } from "../../sim/game-types.ts";
import { checkpointOf, Generator } from "../../sim/math/random.ts";
import type { FrameRecord } from "../../sim/record.ts";
import type { Simulation } from "../../sim/simulation.ts";
import { watchAccessors } from "./accessors.ts";
import { comparedWith } from "./compare.ts";
import { crowd } from "./crowd.ts";
import { type OutsideData, outsideData, type Spelling } from "./data.ts";
import { differed, faulted, givenIn, threw, type Where } from "./failure.ts";
import { watchInterest } from "./interest.ts";
import { watchMessages } from "./messages.ts";
import { NEXT_ROOM, NextRoom } from "./next-room.ts";
import { withoutRefused } from "./refusals.ts";
import { watchRematch } from "./rematch.ts";
import {
  advance,
  begin,
  idle,
  joinedLate,
  type Run,
  reloaded,
  restored,
  rolledBack,
  type Start,
} from "./runs.ts";
import type { SyncTestFailure, SyncTestOptions, SyncTestResult } from "./types.ts";
import type { Watcher } from "./watcher.ts";

export const DEFAULT_FRAMES = 1200;
export const MAX_FRAMES = 1_000_000;
const DEFAULT_PLAYERS = 16;
const LEVEL_DIFFERS = `the same payload gave two different levels.
Look for a clock, a counter or a generator in a module, and for Math that is used as one loads.`;
const RETURNS_STATE = "step returned a new state, which is ignored. Change the state in place.";

/** A match as it was played, to be played again elsewhere. */
export interface Match extends Start {
  /** Of frame 0. */
  readonly hash: number;
  readonly levelHash: number | undefined;
  readonly frames: CommittedFrame[];
}

/** What `rollroom check` adds to a sync test. */
export interface Extras {
  readonly spelling: Spelling;
  /** The same game from two more loads of its module. */
  readonly fresh?: readonly [Game, Game];
  /** Receives the matches. */
  readonly matches?: Match[];
  /** Makes more watchers, for each match. */
  watchers?(): Watcher[];
  /** Ends the test before its frames are played. */
  isEnough?(frames: number): boolean;
  /** Runs one frame's work, and may throw if it hangs. */
  guard?<T>(frame: () => T): T;
}

/** One sync test: matches, one after another, until the frames are played or a run differs. */
export class Trial {
  readonly #game: Game;
  readonly #options: SyncTestOptions;
  readonly #extras: Extras;
  readonly #random: Generator;
  readonly #data: OutsideData;
  #framesPassed = 0;
  #matchCount = 0;
  readonly #notes = new Set<string>();

  constructor(game: Game, options: SyncTestOptions, extras: Extras) {
    this.#game = game;
    this.#options = { ...options, seed: options.seed ?? 1 };
    this.#extras = extras;
    this.#random = new Generator().restore(checkpointOf(`${this.#options.seed} crowd`));
    this.#data = outsideData(game, options, this.#random, extras.spelling);
  }

  run(): SyncTestResult {
    let failure: SyncTestFailure | undefined;
    while (!(failure || this.#done)) failure = this.#match();
    const notes = [...this.#data.notes, ...this.#notes];
    return { ok: !failure, failure: failure ?? null, frames: this.#framesPassed, notes };
  }

  get #done(): boolean {
    const frames = this.#framesPassed;
    return frames >= (this.#options.frames ?? DEFAULT_FRAMES) || !!this.#extras.isEnough?.(frames);
  }

  #match(): SyncTestFailure | undefined {
    const game = this.#game;
    const { fresh } = this.#extras;
    const checkpoint = checkpointOf(`${this.#options.seed} match ${++this.#matchCount}`);
    const start: Start = { checkpoint, payload: this.#data.payload() };
    const watchers: Watcher[] = [
      watchAccessors(),
      watchMessages(game),
      watchRematch,
      watchInterest(game),
      ...(this.#extras.watchers?.() ?? []),
      auditFor(game) ?? {},
    ];
    const straight = idle(this.#watched(game, watchers), start);
    const runs = [restored(game, start), rolledBack(game, start)];
    if (fresh) runs.push(reloaded(fresh[0], start), joinedLate(fresh[1], start));
    const nextRoom = this.#matchCount === 1 ? new NextRoom() : undefined;
    const failure =
      this.#compareLevels(straight, runs) ??
      this.#play(start, straight, runs, watchers, nextRoom) ??
      this.#finish(start, straight, watchers, nextRoom);
    // After a throw a state may be half made, and freeing it could throw over the real cause.
    if (!failure?.cause) {
      for (const simulation of [straight, ...runs.flatMap((run) => run.simulations)]) {
        simulation.dispose();
      }
    }
    return failure;
  }

  /** Frames may never read the part of a level that differs, and a join is refused all the same. */
  #compareLevels({ game, constants }: Simulation, runs: Run[]): SyncTestFailure | undefined {
    const differs = ({ simulations: [first] }: Run): boolean =>
      first?.constants.levelHash !== constants.levelHash;
    return game.mode.crossEngine && runs.some(differs)
      ? faulted(this.#where(0), LEVEL_DIFFERS)
      : undefined;
  }

  #play(
    start: Start,
    straight: Simulation,
    runs: Run[],
    watchers: Watcher[],
    nextRoom: NextRoom | undefined,
  ): SyncTestFailure | undefined {
    const { game } = straight;
    const { matches, spelling, guard = (work) => work() } = this.#extras;
    const { players = Math.min(game.maxPlayers, DEFAULT_PLAYERS) } = this.#options;
    const nextRecord = crowd(game, players, this.#data, this.#random);
    const frames: CommittedFrame[] = [];
    let snapshot = new Uint8Array();
    for (let frame = 0; !this.#done && straight.result === null; frame++) {
      let record: FrameRecord | undefined;
      const before = snapshot;
      let run: Run | undefined;
      const work = (): SyncTestFailure | undefined => {
        // Making a record runs the functions in `game.bots`, which may throw.
        record = frame ? withoutRefused(straight, nextRecord(straight)) : undefined;
        const outcome = record ? advance(straight, record) : begin(straight, start);
        const hash = straight.hash();
        snapshot = encodeSnapshot(game, straight);
        for (const watcher of watchers) {
          const fault = watcher.frame?.(outcome);
          if (fault) return faulted(this.#where(frame), fault);
        }
        nextRoom?.note(record, hash, snapshot);
        const compare = comparedWith(outcome, hash);
        for (run of runs) {
          const other = record ? run.step(record, before) : run.begin?.();
          const comparison = other && compare(other);
          if (comparison?.differences.length) return differed(this.#where(frame), run, comparison);
        }
        if (!record)
          matches?.push({ ...start, hash, levelHash: straight.constants.levelHash, frames });
        else if (matches) frames.push({ record, hash });
        return undefined;
      };
      try {
        const failure = guard(work);
        if (failure) return failure;
      } catch (cause) {
        // The data that the caller gave was refused. What the game throws is a `game_error`.
        if (Object(cause).code === "bad_option") throw cause;
        return threw(this.#where(frame), run, cause, givenIn(game, spelling, start, record));
      }
      if (record) this.#framesPassed++;
    }
    return undefined;
  }

  #finish(
    start: Start,
    simulation: Simulation,
    watchers: Watcher[],
    nextRoom: NextRoom | undefined,
  ): SyncTestFailure | undefined {
    const where = this.#where(simulation.frame);
    for (const watcher of watchers) {
      const fault = watcher.finish?.({ simulation, emitted: [] });
      if (fault) return faulted(where, fault);
      if (this.#matchCount === 1) for (const note of watcher.notes ?? []) this.#notes.add(note);
    }
    try {
      const parting = nextRoom?.play(this.#game, start, this.#extras.guard);
      return (
        parting && differed(this.#where(parting.frame), NEXT_ROOM, { ...parting, unhashed: false })
      );
    } catch (cause) {
      return threw(where, NEXT_ROOM, cause, []);
    }
  }

  #watched(game: Game, watchers: Watcher[]): Game {
    const setup: Game["setup"] = (ctx) => {
      const state = game.setup(ctx);
      for (const watcher of watchers) watcher.setUp?.(state);
      return state;
    };
    // A `step` that is written as a reducer compiles, is deterministic, and does nothing.
    const step: Game["step"] = (state, ctx) => {
      const result: unknown = game.step(state, ctx);
      const returnsState =
        isObject(result) &&
        result !== state &&
        `${Object.keys(result)}` === `${Object.keys(Object(state))}`;
      if (returnsState) this.#notes.add(RETURNS_STATE);
      return result;
    };
    return { ...game, setup, step };
  }

  #where(frame: number): Where {
    const match = this.#matchCount > 1 ? ` of match ${this.#matchCount}` : "";
    return { frame, text: `On frame ${frame}${match} (seed ${this.#options.seed})` };
  }
}
