import { malformed, Reader } from "../../base/bytes.ts";
import type { Outbox } from "../../client-sdk/input/outbox.ts";
import type { ClientMode, ClientParts, WelcomeWithPayload } from "../../client-sdk/mode.ts";
import { Confirmations } from "../../client-sdk/presentation/confirmations.ts";
import { Presenter } from "../../client-sdk/presentation/presenter.ts";
import type { Confirmed } from "../../client-sdk/types.ts";
import type { CommittedFrame } from "../../protocol/record-codec.ts";
import type { Emission } from "../../sim/effect.ts";
import { checkpointOf } from "../../sim/math/random.ts";
import { createMember, withPresence } from "../../sim/roster.ts";
import { Simulation } from "../../sim/simulation.ts";
import { effectCodecOf, wholeStore } from "../../sim/state/plain/plain.ts";
import type { DataCodec } from "../../sim/state/store.ts";
import { WORLD } from "../../sim/view/view.ts";
import { viewerConstants } from "./constants.ts";
import { StatePrediction } from "./prediction.ts";
import { readDelta } from "./wire/delta.ts";
import { type Precision, Rounding } from "./wire/precision.ts";
import { adapterFor } from "./wire/store-adapter.ts";
import { build, type Tree } from "./wire/tree.ts";
import {
  decodeStateSnapshot,
  decodeUpdate,
  type StateDelta,
  type StateUpdate,
  type VisibleEffect,
} from "./wire/update.ts";

/** The visible state of a frame that the room sent, with the effects since the one before. */
interface Baseline {
  readonly frame: number;
  readonly tree: Tree;
  readonly effects: readonly VisibleEffect[];
}

/**
 * The client's half of state mode: a copy of what this client may see.
 *
 *     confirmed ┄ sent, but open to correction ┄▶ head ─ own inputs ─▶ predicted
 *
 * `simulation` holds the head. Each update replaces it and marks the prediction stale, so however
 * many come together, and however far back they reach, they cost one rollback.
 */
export class StateClient implements ClientMode {
  readonly simulation: Simulation;
  readonly prediction: StatePrediction;
  readonly presenter: Presenter;
  frame = 0;
  epoch = 0;
  /** The room keeps a player's baselines only as long as the socket. */
  readonly resumable = false;
  /** The state is the room's word, and cannot be out of sync. */
  readonly desynced = false;
  readonly desyncs = 0;
  readonly #outbox: Outbox;
  readonly #confirmations: Confirmations;
  readonly #rounding: Rounding;
  readonly #effectData: DataCodec;
  /** Holds the confirmed state while that is not the head's. */
  readonly #past: Simulation;
  /** Oldest first: the confirmed frame, then those up to the head. */
  #baselines: Baseline[] = [];
  /** The JSON that the level was built from. */
  #payload: string | undefined;

  constructor(client: ClientParts, precision: Precision | undefined) {
    const { game, emitter } = client;
    this.#outbox = client.outbox;
    this.#confirmations = new Confirmations(emitter);
    this.#rounding = Rounding.of(precision);
    this.#effectData = effectCodecOf(game.store);
    this.#past = new Simulation(game);
    this.simulation = new Simulation(game);
    this.presenter = new Presenter(game, emitter, { delaysWorld: true });
    this.prediction = new StatePrediction(this.simulation, client, this.presenter, () =>
      this.#predictSentEffects(),
    );
  }

  get confirmed(): Confirmed {
    const [baseline, later] = this.#baselines;
    const holder = later ? this.#past : this.simulation;
    if (baseline && later && (holder.state === undefined || holder.frame !== baseline.frame)) {
      this.#restore(holder, baseline);
    }
    return { epoch: this.epoch, frame: holder.frame, state: holder.state, hash: null };
  }

  load(snapshot: Uint8Array, { epoch, payload = "" }: WelcomeWithPayload): void {
    const { simulation } = this;
    const { frame, player, update } = decodeStateSnapshot(snapshot, this.#effectData);
    const before = this.epoch;
    this.epoch = epoch;
    this.frame = frame;
    this.#baselines = [];
    this.#past.dispose();
    if (payload !== this.#payload) simulation.constants = viewerConstants(simulation.game, payload);
    this.#payload = payload;
    simulation.roster = player ? [createMember(simulation.game, player)] : [];
    if (epoch !== before) this.presenter.cut();
    this.#apply(update);
    if (epoch !== before) this.#confirmations.newEpoch(before, epoch, frame);
    this.#confirmations.announce(this.#baselines[0]?.frame ?? -1, this);
  }

  commit({ update: bytes }: CommittedFrame, position: number): void {
    this.frame++;
    if (!bytes) return;
    const update = decodeUpdate(this.frame, bytes, this.#effectData);
    const { frame: afterFrame } = this.simulation;
    this.#apply(update);
    // The world cannot be drawn past `afterFrame` without this update, so the view must trail
    // by at least the time from that frame to the screen's position now.
    this.presenter.smoother?.heard(WORLD, position - afterFrame);
    while (this.#baselines[1] && this.#baselines[1].frame <= update.horizon) {
      this.#baselines.shift();
      this.#confirm(this.#baselines[0] as Baseline, update.result !== null);
    }
    if (this.#baselines.length === 1) this.#past.dispose();
  }

  /** Draws the local player from the prediction, and all else between two frames that were sent. */
  draw(newest: Simulation, position: number, nowMs: number): unknown {
    const { presenter, prediction } = this;
    // Without a prediction the newest frame moves in jumps, and the clock must not wait for it.
    if (newest === this.simulation) return presenter.draw(newest, position, nowMs, null);
    return presenter.draw(newest, Math.min(position, newest.frame), nowMs, prediction.playerId);
  }

  dispose(): void {
    this.simulation.dispose();
    this.#past.dispose();
  }

  #apply({ deltas, own, result, sleep }: StateUpdate): void {
    const { simulation } = this;
    for (const delta of deltas) this.#applyDelta(delta);
    simulation.result = result;
    simulation.sleep = sleep;
    if (own) {
      const { game, roster } = simulation;
      simulation.roster = roster.map((member) =>
        withPresence(game, member, own.presence, own.values),
      );
      this.prediction.includedSeq = own.seq;
      // The room sends no history: this client makes its own, of what it was sent and what it said.
      const { entries, settledStamp } = this.#outbox;
      const stamp =
        entries.findLast((it) => it.seen && it.seq && it.seq <= own.seq)?.seen ?? settledStamp;
      simulation.history = simulation.history?.withStamp(roster[0]?.player.id ?? 0, stamp);
    }
    this.prediction.timeline.revise(simulation.frame);
  }

  /** A delta that is not past the head is a correction: it replaces all from its frame on. */
  #applyDelta({ frame, effects, delta }: StateDelta): void {
    const kept = this.#baselines.filter((baseline) => baseline.frame < frame);
    if (this.#baselines.length && !kept.length) malformed("a correction of a committed frame");
    const base = kept.at(-1);
    const reader = new Reader(delta);
    const baseline = { frame, effects, tree: readDelta(reader, base?.tree, this.#rounding) };
    reader.end();
    this.#baselines = [...kept, baseline];
    this.#restore(this.simulation, baseline);
    const { simulation } = this;
    const afterFrame = base?.frame ?? frame;
    simulation.history &&= simulation.run(() =>
      simulation.history?.withFrame(frame, simulation.state, afterFrame),
    );
    this.presenter.capture(simulation, afterFrame);
  }

  #restore(simulation: Simulation, { frame, tree }: Baseline): void {
    const state = build(tree, adapterFor(wholeStore(simulation.game.store)));
    // The room's generator is one of its secrets, so a prediction draws from another.
    simulation.restore({ ...simulation, frame, state, checkpoint: checkpointOf(frame) });
  }

  /** A rollback puts all effects in doubt, and those that the room sent for open frames still stand. */
  #predictSentEffects(): void {
    for (const effect of this.#baselines.slice(1).flatMap(({ effects }) => effects)) {
      this.presenter.effects.predicted(effect.frame, [this.#emission(effect)]);
    }
  }

  #confirm(baseline: Baseline, isLast: boolean): void {
    const { effects } = this.presenter;
    for (const effect of baseline.effects) {
      effects.confirmed(effect.frame, [this.#emission(effect)], isLast);
    }
    effects.confirmed(baseline.frame, [], isLast);
    effects.flush(baseline.frame);
    this.#confirmations.announce(baseline.frame, this);
  }

  #emission({ index, data }: VisibleEffect): Emission {
    return { name: Object.keys(this.simulation.game.effects)[index] ?? "", data };
  }
}
