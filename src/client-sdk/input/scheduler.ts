import { same } from "../../base/equal.ts";
import { fromJson } from "../../base/json.ts";
import type { Answer, Welcome } from "../../protocol/downstream.ts";
import {
  framesIn,
  MAX_AHEAD_MS,
  MAX_AUTO_DELAY_MS,
  MAX_UNSETTLED_MS,
} from "../../protocol/limits.ts";
import type { Game } from "../../sim/game-types.ts";
import type { SentCommand } from "../../sim/input/queue.ts";
import type { StampAt, Stamper } from "../../sim/rewind/rewind.ts";
import type { ViewTimes } from "../../sim/view/view.ts";
import type { Lead } from "../clock/lead.ts";
import type { Connection } from "../connection/connection.ts";
import type { Emitter } from "../emitter.ts";
import type { PlayOptions } from "../types.ts";
import { Outbox } from "./outbox.ts";
import { Requests } from "./requests.ts";
import { type Sample, Sampler } from "./sampler.ts";

const AUTO_DELAY_STEP_MS = 1000;
/** Each shot takes a frame, and holds up all input after it. Further ones wait in the sampler. */
const MAX_WAITING_SHOTS = 3;

interface Stamped {
  readonly sample: Sample | undefined;
  readonly stampAt: StampAt | undefined;
}

/** The local player's inputs: sampled once a frame, addressed, sent, and accounted for. */
export class InputScheduler {
  readonly sampler: Sampler;
  readonly outbox: Outbox;
  readonly requests = new Requests();
  readonly autoDelay: boolean;
  /** Listed inputs that were sampled ahead of their frames. */
  readonly shots: Stamped[] = [];
  delayFrames: number;
  inputs = 0;
  lateInputs = 0;
  droppedInputs = 0;
  readonly #game: Game;
  readonly #connection: Connection;
  readonly #emitter: Emitter;
  /** With lag compensation. */
  readonly #stamper: Stamper | undefined;
  /** The frame of the client's clock that was sampled last. */
  #frame = 0;
  #delayAtMs = 0;
  #lastDelayFrames = 0;
  /** A new socket starts with the held fields, whatever was lost before it. */
  #restate = false;
  /** The player will add no input to frames up to this one. */
  #doneFrame = 0;
  /** The newest `#doneFrame` that the room knows of, from an input or a confirmation. */
  #toldFrame = 0;
  /** A room with a late window wants a confirmation every this many frames. */
  #confirmFrames = Infinity;

  constructor(
    game: Game,
    { inputDelayFrames = 0 }: PlayOptions,
    connection: Connection,
    emitter: Emitter,
  ) {
    this.#game = game;
    this.#connection = connection;
    this.#emitter = emitter;
    this.autoDelay = inputDelayFrames === "auto";
    this.delayFrames = inputDelayFrames === "auto" ? 0 : inputDelayFrames;
    this.#stamper = game.rewind?.createStamper();
    this.sampler = new Sampler(game, this.#drop);
    this.outbox = new Outbox(game.layout, this.#drop);
  }

  /** Reports all of a sample but its requests, which are never dropped. */
  readonly #drop = ({ values, commands: all, hadRequest }: Sample): void => {
    const commands = all.filter(({ request }) => !request);
    const losesNothing = !commands.length && same(values, this.#game.layout.carry(values));
    if (losesNothing && (hadRequest || all.length)) return;
    const names = Object.keys(this.#game.commands);
    this.droppedInputs++;
    this.#emitter.emit("dropped", {
      input: this.#game.layout.toInput(values),
      commands: commands.map(({ index, json }) => ({
        name: names[index] as never,
        data: fromJson(json),
      })),
    });
  };

  get hasCommands(): boolean {
    return this.sampler.commands.length + this.shots.length > 0;
  }

  /** `drawn` is the draw that the player had before them. */
  setInput(input: object, drawn: ViewTimes | undefined, nowMs: number): void {
    // A shot keeps the aim that it was given with, though the aim moves on before it is sampled.
    if (this.#stamper?.awaitsSampleSince(drawn) && this.shots.length < MAX_WAITING_SHOTS) {
      this.shots.push(this.#takeSample(nowMs, drawn, false));
    }
    this.sampler.set(input);
    this.#stamper?.noteInput(input, drawn);
  }

  command(command: SentCommand, drawn: ViewTimes | undefined): void {
    this.sampler.command(command);
    this.#stamper?.noteCommand(command.index, drawn);
    this.#connection.deadlineMoved();
  }

  /** Takes the requests that `goes` picks out of all that has yet to be sent on this socket. */
  withdraw(goes: (command: SentCommand) => unknown): void {
    const { sampler, outbox, shots } = this;
    const stays = (command: SentCommand): boolean => !goes(command);
    const unsent = [...outbox.entries.filter(({ seq }) => !seq), ...shots.map((it) => it.sample)];
    for (const sample of unsent) {
      if (!sample?.commands.some(goes)) continue;
      Object.assign(sample, { commands: sample.commands.filter(stays), hadRequest: true });
    }
    sampler.commands = sampler.commands.filter(stays);
  }

  /** On a new socket, with the client's clock at `frame`. */
  resume(welcome: Welcome, frame: number): void {
    this.#frame = frame - 1;
    this.#restate = true;
    this.#confirmFrames = welcome.confirmFrames ?? Infinity;
    this.#doneFrame = this.#toldFrame = 0;
    for (const { seq, mask } of welcome.rejected ?? []) {
      const entry = this.outbox.entries.find((it) => it.seq === seq);
      if (entry) this.#dropCommands(entry, mask);
    }
    this.outbox.resume(welcome, Math.min(frame, welcome.frame + this.#frames(MAX_AHEAD_MS)));
    // Some have lost their inputs to lateness or a reset. All start over, and so keep their order.
    this.withdraw(({ request }) => request);
    this.sampler.commands.unshift(...this.requests.after(welcome.lastRequestId));
  }

  /**
   * Samples the clock's `frame`, which fell due at `dueMs`. Returns the frame that an input was
   * addressed to, if there was one.
   */
  sample(
    frame: number,
    dueMs: number,
    confirmedFrame: number,
    nowMs: number,
    drawn?: ViewTimes,
  ): number | undefined {
    const { entries } = this.outbox;
    if (frame === this.#frame) return undefined;
    this.#frame = frame;
    this.#adjustDelay(nowMs);
    // A delay that has just fallen would address the last input's frame again.
    const hasFallen = this.delayFrames < this.#lastDelayFrames;
    this.#lastDelayFrames = this.delayFrames;
    if (hasFallen || entries.length >= this.#frames(MAX_UNSETTLED_MS)) return undefined;
    const wanted = Math.min(frame + this.delayFrames, confirmedFrame + this.#frames(MAX_AHEAD_MS));
    const addressed = Math.max(wanted, entries.at(-1)?.frame ?? 0);
    this.#doneFrame = wanted;
    const news = this.shots.shift() ?? this.#takeSample(nowMs, drawn, this.#restate);
    const renews = !news.sample && this.#stamper?.isDue(addressed);
    const { sample, stampAt } = renews ? this.#takeSample(nowMs, drawn, true) : news;
    this.#restate = false;
    if (!sample) return undefined;
    this.#toldFrame = addressed;
    entries.push({
      ...sample,
      seen: stampAt?.(addressed),
      frame: addressed,
      seq: 0,
      dueMs,
      timely: true,
      renews,
    });
    return addressed;
  }

  /** Samples an input for `frame`, while the clock stands. With no rollbacks to save, it has no delay. */
  sampleFor(frame: number, confirmedFrame: number, nowMs: number): number | undefined {
    this.#adjustDelay(nowMs);
    this.#frame = Number.NaN;
    return this.sample(frame - this.delayFrames, nowMs, confirmedFrame, nowMs);
  }

  flush(nowMs: number, connected: boolean): void {
    this.outbox.flush(nowMs, connected ? (input) => this.#connection.sendInput(input) : undefined);
    if (connected && this.#doneFrame - this.#toldFrame >= this.#confirmFrames) {
      this.#toldFrame = this.#doneFrame;
      this.#connection.sendConfirm(this.#doneFrame);
    }
  }

  answered({ dropped, spareMs, lateFrames, rejectedMask }: Answer, lead: Lead): void {
    const entry = this.outbox.settle();
    if (!entry) return;
    if (dropped) {
      this.#drop(entry);
      return;
    }
    if (rejectedMask) this.#dropCommands(entry, rejectedMask);
    const { frame, dueMs, timely } = entry;
    this.inputs++;
    // Measured from when the input was due, so the lead also covers this machine's late timers.
    if (timely) lead.observe(dueMs, (frame * 1000) / this.#game.tickRate - spareMs - dueMs);
    if (!lateFrames) return;
    this.lateInputs++;
    this.#emitter.emit("late", { frame, appliedFrame: frame + lateFrames });
  }

  /** The timeline is gone, or the player has left it: all that is unsent is reported dropped. */
  reset(): void {
    this.outbox.clear();
    for (const { sample } of this.shots.splice(0)) if (sample) this.#drop(sample);
    this.sampler.dropBacklog();
  }

  /** The game refused some of an input's commands, or threw on them. The rest of the input counts. */
  #dropCommands(sample: Sample, mask: number): void {
    const commands = sample.commands.filter((_, i) => mask & (1 << i));
    this.#drop({ values: this.#game.layout.neutral, commands });
  }

  #takeSample(nowMs: number, drawn: ViewTimes | undefined, always: boolean): Stamped {
    const sample = this.sampler.sample(nowMs, this.#doneFrame, always);
    return { sample, stampAt: this.#stamper?.sampled(sample, drawn) };
  }

  /** A round trip of delay leaves nothing to predict: the clock falls back by as much. */
  #adjustDelay(nowMs: number): void {
    if (!this.autoDelay || nowMs < this.#delayAtMs) return;
    this.#delayAtMs = nowMs + AUTO_DELAY_STEP_MS;
    const wanted = Math.min(
      this.#frames(this.#connection.rttMs) + 1,
      this.#frames(MAX_AUTO_DELAY_MS),
    );
    // The delay is slower to fall than to rise, so that it does not flap between two values.
    if (wanted > this.delayFrames) this.delayFrames++;
    else if (wanted < this.delayFrames - 1) this.delayFrames--;
  }

  #frames(ms: number): number {
    return framesIn(ms, this.#game.tickRate);
  }
}
