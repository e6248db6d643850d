import { hex } from "../../base/digest.ts";
import type { ClientMode, ClientParts } from "../../client-sdk/mode.ts";
import { Prediction } from "../../client-sdk/prediction.ts";
import { Confirmations } from "../../client-sdk/presentation/confirmations.ts";
import { Presenter } from "../../client-sdk/presentation/presenter.ts";
import type { Confirmed } from "../../client-sdk/types.ts";
import type { Welcome } from "../../protocol/downstream.ts";
import type { CommittedFrame } from "../../protocol/record-codec.ts";
import type { Player } from "../../sim/game-types.ts";
import { memberOf } from "../../sim/roster.ts";
import { Simulation } from "../../sim/simulation.ts";
import { createFilter, type Filter } from "../filter.ts";
import type { LocalRoomMode } from "./room.ts";

/** The room that runs in the same page. */
export interface LocalSource {
  readonly mode: LocalRoomMode;
  readonly wallMs: number;
  /** The client has left, and reads the room's state no more. */
  left(): void;
}

/**
 * The client's half of local play. It steps nothing: its state is the room's own, or in state mode
 * what the filters leave of that. Its client must be set not to predict.
 */
export class LocalClientMode implements ClientMode {
  /** It holds the room's state, and does not own it. */
  readonly simulation: Simulation;
  readonly prediction: Prediction;
  readonly presenter: Presenter;
  frame = 0;
  epoch = 0;
  readonly resumable = false;
  readonly desynced = false;
  readonly desyncs = 0;
  readonly #source: LocalSource;
  readonly #filter: Filter | undefined;
  readonly #confirmations: Confirmations;
  #playerId: number | null = null;
  #hash: number | null = null;

  constructor(client: ClientParts, source: LocalSource) {
    const { game, emitter } = client;
    this.#source = source;
    this.#filter = createFilter(game);
    this.#confirmations = new Confirmations(emitter);
    this.simulation = new Simulation(game);
    this.presenter = new Presenter(game, emitter);
    this.prediction = new Prediction(this.simulation, client, this.presenter);
  }

  get confirmed(): Confirmed {
    const { frame, state } = this.simulation;
    const hash = this.#hash === null || this.#filter ? null : hex(this.#hash);
    return { epoch: this.epoch, frame, state, hash };
  }

  load(_: Uint8Array, { epoch, frame, playerId }: Welcome): void {
    this.epoch = epoch;
    this.frame = frame;
    this.#playerId = playerId;
    this.#hash = this.#source.mode.simulation.hash();
    this.#follow();
    this.#confirmations.announce(frame, this);
  }

  /** The stream has no delay, so the room's simulation is on this very frame. */
  commit({ hash }: CommittedFrame): void {
    const { simulation, emitted } = this.#source.mode;
    this.frame++;
    this.#hash = hash;
    const player = this.#follow();
    const effects = this.#filter?.effects(simulation, player, emitted) ?? emitted;
    this.presenter.confirmed(this.simulation, effects, false);
    this.#confirmations.announce(this.frame, this);
  }

  /** No one's input is late, so no one is drawn in the past. */
  draw(newest: Simulation, _: number, nowMs: number): unknown {
    const { mode, wallMs } = this.#source;
    const position = Math.min(mode.positionAt(wallMs), newest.frame);
    return this.presenter.draw(newest, position, nowMs, this.#playerId);
  }

  dispose(): void {
    this.#filter?.dispose();
    this.#source.left();
  }

  #follow(): Player | null {
    const { simulation } = this.#source.mode;
    const { frame, roster, result, sleep, constants } = simulation;
    const player = memberOf(roster, this.#playerId)?.player ?? null;
    const state = this.#filter ? this.#filter.ofSoleViewer(simulation, player) : simulation.state;
    Object.assign(this.simulation, { frame, state, roster, result, sleep, constants });
    return player;
  }
}
