import { malformed, Reader } from "../../base/bytes.ts";
import { deepFreeze, fromJson } from "../../base/json.ts";
import type { Emitter } from "../../client-sdk/emitter.ts";
import type { Outbox } from "../../client-sdk/input/outbox.ts";
import type { Confirmed } from "../../client-sdk/types.ts";
import type { Welcome } from "../../protocol/downstream.ts";
import type { CommittedFrame } from "../../protocol/record-codec.ts";
import type { Emission } from "../../sim/effect.ts";
import type { Game } from "../../sim/game-types.ts";
import { checkpointOf } from "../../sim/math/random.ts";
import { createMember, updateMember } from "../../sim/roster.ts";
import { Simulation } from "../../sim/simulation.ts";
import { ViewPrediction } from "../../state-mode/view-prediction.ts";
import { ViewStage } from "../../state-mode/view-stage.ts";
import { Replica } from "../inputs/client.ts";
import { readDelta } from "./wire/delta.ts";
import { Rounding } from "./wire/precision.ts";
import { adapterFor } from "./wire/store-adapter.ts";
import { build, type Tree } from "./wire/tree.ts";
import {
  decodeStateSnapshot,
  decodeUpdate,
  type StateDelta,
  type StateUpdate,
  type VisibleEffect,
} from "./wire/update.ts";

interface Seen {
  readonly frame: number;
  readonly tree: Tree;
  readonly effects: readonly VisibleEffect[];
}

/**
 * A state-mode client's copy of what it may see.
 *
 *     confirmed ┄ sent, but open to correction ┄▶ head ─ own inputs ─▶ predicted
 *
 * `simulation` holds the head. Each update replaces it and marks the prediction stale, so however
 * many come together, and however far back they reach, they cost one rollback.
 */
export class ViewReplica extends Replica {
  declare prediction: ViewPrediction;
  declare presenter: ViewStage;
  readonly #emitter: Emitter;
  readonly #rounding: Rounding;
  /** Holds the confirmed state while that is not the head's. */
  readonly #past: Simulation;
  /** Oldest first: the confirmed frame, then those up to the head. */
  #seen: Seen[] = [];
  #position = 0;
  #announcedFrame = -1;

  constructor(game: Game, outbox: Outbox, emitter: Emitter) {
    super(game, outbox, emitter);
    this.#emitter = emitter;
    this.#rounding = Rounding.of(game.stateMode?.precision);
    this.#past = new Simulation(game);
    this.presenter = new ViewStage(game, emitter, this.simulation);
    // A rewind puts all effects in doubt, and those that the room sent still stand.
    this.prediction = new ViewPrediction(this.simulation, outbox, this.presenter, () => {
      for (const { effects } of this.#seen.slice(1)) {
        for (const effect of effects)
          this.presenter.effects.predicted(effect.frame, [this.#emission(effect)]);
      }
    });
  }

  override get frame(): number {
    return this.#position;
  }

  override get confirmed(): Confirmed {
    const [seen, later] = this.#seen;
    const holder = later ? this.#past : this.simulation;
    if (seen && later && (holder.state === undefined || holder.frame !== seen.frame))
      this.#show(holder, seen);
    return { epoch: this.epoch, frame: holder.frame, state: holder.state, hash: null };
  }

  override load(bytes: Uint8Array, { epoch, payload }: Welcome): undefined {
    const { simulation } = this;
    const { frame, player, update } = decodeStateSnapshot(bytes);
    const before = this.epoch;
    this.epoch = epoch;
    this.#position = frame;
    this.#seen = [];
    this.#past.dispose();
    simulation.payload = deepFreeze(fromJson(payload));
    simulation.roster = player ? [createMember(simulation.game, player)] : [];
    if (epoch !== before) {
      this.#announcedFrame = -1;
      this.presenter.cut();
    }
    this.#update(update);
    if (before && epoch !== before) this.#emitter.emit("reset", { epoch, frame });
    this.#announce();
  }

  override commit({ view }: CommittedFrame, position: number): void {
    this.#position++;
    if (!view) return;
    const update = decodeUpdate(this.#position, view);
    const { frame: afterFrame } = this.simulation;
    this.#update(update);
    this.presenter.waited(afterFrame, position);
    for (let next = this.#seen[1]; next && next.frame <= update.horizon; next = this.#seen[1]) {
      this.#seen.shift();
      this.#confirmEffects(next, update.result !== null);
      this.#announce();
    }
    if (this.#seen.length === 1) this.#past.dispose();
  }

  #update({ deltas, own, result }: StateUpdate): void {
    const { simulation, prediction } = this;
    for (const glimpse of deltas) this.#glimpse(glimpse);
    simulation.result = result;
    if (own) {
      const { game, roster } = simulation;
      simulation.roster = roster.map((member) =>
        updateMember(game, member, own.connected, own.values),
      );
      prediction.includedSeq = own.seq;
    }
    prediction.timeline.revise(simulation.frame);
  }

  /** One that is not past the head is a correction: the timeline starts again from its frame. */
  #glimpse({ frame, effects, delta }: StateDelta): void {
    const kept = this.#seen.filter((seen) => seen.frame < frame);
    if (this.#seen.length && !kept.length) malformed("a correction of a committed frame");
    const base = kept.at(-1);
    const reader = new Reader(delta);
    const seen = { frame, effects, tree: readDelta(reader, base?.tree, this.#rounding) };
    reader.end();
    this.#seen = [...kept, seen];
    this.#show(this.simulation, seen);
    this.presenter.glimpsed(base?.frame ?? frame);
  }

  #show(simulation: Simulation, { frame, tree }: Seen): void {
    const state = build(tree, adapterFor(simulation.game.store));
    // The room's generator is one of its secrets, so a prediction draws from another.
    simulation.restore({ ...simulation, frame, state, checkpoint: checkpointOf(frame) });
  }

  #confirmEffects({ frame, effects }: Seen, last: boolean): void {
    for (const effect of effects)
      this.presenter.effects.confirmed(effect.frame, [this.#emission(effect)], last);
    this.presenter.effects.confirmed(frame, [], last);
    this.presenter.effects.flush(frame);
  }

  #emission({ index, data }: VisibleEffect): Emission {
    return { name: Object.keys(this.simulation.game.effects)[index] ?? "", data };
  }

  #announce(): void {
    const frame = this.#seen[0]?.frame ?? -1;
    if (frame <= this.#announcedFrame) return;
    this.#announcedFrame = frame;
    this.#emitter.emit("confirmed", this.confirmed);
  }
}
