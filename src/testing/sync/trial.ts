import type { CommittedFrame } from "../../protocol/record-codec.ts";
import { encodeSnapshot } from "../../protocol/snapshot.ts";
import { messageOf } from "../../sim/error.ts";
import type { Game } from "../../sim/game-types.ts";
import { checkpointOf, Generator } from "../../sim/random.ts";
import type { FrameRecord } from "../../sim/record.ts";
import type { Simulation } from "../../sim/simulation.ts";
import { type Comparison, comparedWith, listDifferences } from "./compare.ts";
import { crowd } from "./crowd.ts";
import { type OutsideData, outsideData, type Spelling } from "./data.ts";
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

export const DEFAULT_FRAMES = 1200;
export const MAX_FRAMES = 1_000_000;
const DEFAULT_PLAYERS = 16;

const UNHASHED =
  "The hashes agree, so the store leaves this out. Add it to serialize. If it is scratch space or a pointer, make it #private or leave it out of the store's inspect.";

/** A match as it was played, to be played again elsewhere. */
export interface Match extends Start {
  /** Of frame 0. */
  readonly hash: number;
  readonly frames: CommittedFrame[];
}

/** What `rollroom check` adds to a sync test. */
export interface Extras {
  readonly spelling: Spelling;
  /** The same game from two more loads of its module. */
  readonly fresh?: readonly [Game, Game];
  /** Receives the matches. */
  readonly matches?: Match[];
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
    const { notes } = this.#data;
    return { ok: !failure, failure: failure ?? null, frames: this.#framesPassed, notes };
  }

  get #done(): boolean {
    return this.#framesPassed >= (this.#options.frames ?? DEFAULT_FRAMES);
  }

  #match(): SyncTestFailure | undefined {
    const game = this.#game;
    const { fresh } = this.#extras;
    const checkpoint = checkpointOf(`${this.#options.seed} match ${++this.#matchCount}`);
    const start: Start = { checkpoint, payload: this.#data.payload() };
    const straight = idle(game, start);
    const runs = [restored(game, start), rolledBack(game, start)];
    if (fresh) runs.push(reloaded(fresh[0], start), joinedLate(fresh[1], start));
    const failure = this.#play(start, straight, runs);
    // After a throw a state may be half made, and freeing it could throw over the real cause.
    if (!failure?.cause) {
      for (const simulation of [straight, ...runs.flatMap((run) => run.simulations)]) {
        simulation.dispose();
      }
    }
    return failure;
  }

  #play(start: Start, straight: Simulation, runs: Run[]): SyncTestFailure | undefined {
    const { game } = straight;
    const { matches } = this.#extras;
    const { players = Math.min(game.maxPlayers, DEFAULT_PLAYERS) } = this.#options;
    const nextRecord = crowd(game.layout, players, this.#data, this.#random);
    const frames: CommittedFrame[] = [];
    let snapshot = new Uint8Array();
    for (let frame = 0; !this.#done && straight.result === null; frame++) {
      const record = frame ? nextRecord(frame, straight.roster) : undefined;
      const before = snapshot;
      let run: Run | undefined;
      try {
        const outcome = record ? advance(straight, record) : begin(straight, start);
        const hash = straight.hash();
        snapshot = encodeSnapshot(game, straight);
        const compare = comparedWith(outcome, hash);
        for (run of runs) {
          const other = record ? run.step(record, before) : run.begin?.();
          const comparison = other && compare(other);
          if (comparison?.differences.length) return this.#differs(frame, run, comparison);
        }
        if (!record) matches?.push({ ...start, hash, frames });
        else if (matches) frames.push({ record, hash });
      } catch (cause) {
        return this.#threw(frame, run, cause, start, record);
      }
      if (record) this.#framesPassed++;
    }
    return undefined;
  }

  #where(frame: number): string {
    const match = this.#matchCount > 1 ? ` of match ${this.#matchCount}` : "";
    return `On frame ${frame}${match} (seed ${this.#options.seed})`;
  }

  #differs(frame: number, run: Run, { differences, unhashed }: Comparison): SyncTestFailure {
    const message = [
      `${this.#where(frame)}, a run that ${run.name} differs from one that never stopped:`,
      listDifferences(differences, "without stopping", "in that run"),
      unhashed ? UNHASHED : `Look for ${run.causes}.`,
    ].join("\n");
    return { frame, differences, message };
  }

  #threw(
    frame: number,
    run: Run | undefined,
    thrown: unknown,
    { payload }: Start,
    record: FrameRecord | undefined,
  ): SyncTestFailure {
    const cause = Object(thrown).cause ?? thrown;
    const { spelling } = this.#extras;
    const names = Object.keys(this.#game.commands);
    const lines = run
      ? [`Only a run that ${run.name} did. Look for ${run.causes}.`]
      : [
          `The payload was ${payload.slice(0, 200) || "undefined"}; ${spelling.payload} sets it.`,
          ...(record?.joins.slice(0, 1) ?? []).map(
            ({ json }) => `A player joined with ${json}; ${spelling.playerData} sets that.`,
          ),
          ...(record?.commands.slice(0, 3) ?? []).map(({ index, json }) => {
            const name = names[index] as string;
            return `A player sent "${name}" with ${json || "no data"}; ${spelling.command(name)} sets that.`;
          }),
        ];
    // A state that cannot be stored is no matter of what the game was given.
    const advice = Object(cause).code === "bad_state" ? [] : lines;
    const message = [`${this.#where(frame)}, the game threw: ${messageOf(cause)}`, ...advice];
    return { frame, differences: [], message: message.join("\n"), cause };
  }
}
