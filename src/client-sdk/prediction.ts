import type { Early } from "../protocol/downstream.ts";
import type { Emission } from "../sim/effect.ts";
import { applyPatch } from "../sim/input/layout.ts";
import { type InputEntry, takeInput } from "../sim/input/queue.ts";
import { emptyRecord, type FrameRecord, recordInput } from "../sim/record.ts";
import type { Simulation } from "../sim/simulation.ts";
import { type Guesser, Timeline } from "../sim/timeline.ts";
import type { Outbox } from "./input/outbox.ts";
import type { Presenter } from "./presentation/presenter.ts";

/**
 * Guesses records by the room's own rules: this player's unsettled inputs, those of others that
 * came early, and the missing-input rule for the rest.
 */
export class Prediction implements Guesser {
  readonly timeline: Timeline;
  playerId: number | null = null;
  readonly #outbox: Outbox;
  readonly #presenter: Presenter;
  #early: (InputEntry & { playerId: number })[] = [];

  constructor(confirmed: Simulation, outbox: Outbox, presenter: Presenter) {
    this.timeline = new Timeline(confirmed, this);
    this.#outbox = outbox;
    this.#presenter = presenter;
  }

  /** `position` is the frame on screen, for the view to learn how late each player's input is. */
  early({ playerId, frame, patch }: Early, position: number): void {
    const values = applyPatch(this.timeline.confirmed.game.layout.neutral, patch);
    this.#early.push({ playerId, frame, values, commands: [] });
    this.timeline.revise(frame);
    this.#presenter.smoother?.heard(playerId, position - frame + 1);
  }

  /** @throws `game_error` */
  commit(record: FrameRecord, position: number): Emission[] {
    const emitted = this.timeline.commit(record);
    const { frame, roster } = this.timeline.confirmed;
    for (const { player } of roster) {
      const acted = record.inputs.some(({ slot }) => slot === player.slot);
      if (acted && !this.#earlyFor(player.id, frame).length) {
        this.#presenter.smoother?.heard(player.id, position - frame + 1);
      }
    }
    this.#early = this.#early.filter((entry) => entry.frame > frame);
    return emitted;
  }

  /** After a snapshot or a new socket, what was heard early may never come to pass. */
  restart(): void {
    this.#early = [];
    this.timeline.restart();
  }

  rewind(): void {
    for (const entry of this.#outbox.entries) entry.guessed = false;
    this.#presenter.effects.rewind();
  }

  guess({ game: { layout }, frame: previous, roster }: Simulation): FrameRecord {
    const record = emptyRecord();
    const frame = previous + 1;
    const unguessed = this.#outbox.entries.filter((entry) => !entry.guessed);
    for (const member of roster) {
      const mine = member.player.id === this.playerId;
      const queue = mine ? unguessed : this.#earlyFor(member.player.id, frame);
      if (!queue.length) continue;
      const { values, commands, count } = takeInput(layout, member.values, queue, frame);
      if (mine) for (const entry of unguessed.slice(0, count)) entry.guessed = true;
      recordInput(record, layout, member, values, commands);
    }
    return record;
  }

  stepped(predicted: Simulation, emitted: Emission[]): void {
    this.#presenter.predicted(predicted, emitted);
  }

  #earlyFor(playerId: number, frame: number): InputEntry[] {
    return this.#early.filter((entry) => entry.playerId === playerId && entry.frame === frame);
  }
}
