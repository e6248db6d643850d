import { messageOf } from "../../base/error.ts";
import type { MatchConstants } from "../../sim/constants.ts";
import type { Emission } from "../../sim/effect.ts";
import type { Game, Player } from "../../sim/game-types.ts";
import { checkpointOf } from "../../sim/math/random.ts";
import { emptyRecord } from "../../sim/record.ts";
import { memberOf } from "../../sim/roster.ts";
import { Simulation } from "../../sim/simulation.ts";
import { effectDataOf, wholeStore } from "../../sim/state/plain/plain.ts";
import { viewerConstants } from "./constants.ts";
import type { StateMode } from "./mode.ts";
import { Visibility } from "./room/visibility.ts";
import { visiblePayloadJson } from "./room/visible-payloads.ts";
import { adapterFor } from "./wire/store-adapter.ts";
import { build } from "./wire/tree.ts";

const reasonOf = (thrown: unknown): string => messageOf(Object(thrown).cause ?? thrown);
const nameOf = (player: Player | null): string => (player ? `player ${player.id}` : "a spectator");

/** Runs a game's filters for every viewer as a room would, and says what goes wrong. */
export class FilterAudit {
  readonly notes: string[] = [];
  readonly #visibility: Visibility;
  /** What each viewer was given on joining, by player id. */
  readonly #constants = new Map<number | undefined, MatchConstants>();
  /** The same by the payload's JSON, so that viewers who see the same build one level. */
  readonly #built = new Map<string, MatchConstants>();
  /** Stands for one player's client, since predicting for each would take too long. */
  #client: { readonly id: number; readonly simulation: Simulation } | undefined;

  constructor(game: Game, mode: StateMode) {
    this.#visibility = new Visibility(game, mode);
  }

  /** Gives a fault, as the rest of a sentence that names the frame. */
  frame({ simulation, emitted }: { simulation: Simulation; emitted: readonly Emission[] }) {
    const visibility = this.#visibility;
    const viewers = [null, ...simulation.roster.map(({ player }) => player)];
    const { hash: hashData } = effectDataOf(simulation.game.store);
    const hash = (): string => `${simulation.hash()} ${emitted.map(({ data }) => hashData(data))}`;
    const filters: Record<string, (player: Player | null) => unknown> = {
      payloadVisibleTo: (player) => this.#admit(simulation, player),
      visibleTo: (player) => visibility.view(simulation, player),
      effectVisibleTo: (player) => visibility.effects(simulation, player, [...emitted]),
    };
    const before = hash();
    for (const [name, filter] of Object.entries(filters)) {
      for (const player of viewers) {
        try {
          filter(player);
        } catch (thrown) {
          return `${name} threw for ${nameOf(player)}: ${reasonOf(thrown)}`;
        }
      }
      if (hash() === before) continue;
      const advice = name === "visibleTo" ? "Build a new state, or change copy()" : "Only read it";
      return `${name} changed the room's state${emitted.length ? " or an effect" : ""}. ${advice}.`;
    }
    if (!this.notes.length) this.#predict(simulation);
    return undefined;
  }

  finish(): undefined {
    this.#visibility.dispose();
    this.#client?.simulation.dispose();
  }

  /** @throws if the filter does, or if a page could build no level from what it returns. */
  #admit(room: Simulation, player: Player | null): void {
    if (this.#constants.has(player?.id)) return;
    const json = visiblePayloadJson(this.#visibility.payload(room, player));
    const constants = this.#built.get(json) ?? viewerConstants(room.game, json);
    this.#built.set(json, constants);
    this.#constants.set(player?.id, constants);
  }

  /** A client steps what it sees. If that throws, play goes on with no prediction. */
  #predict(room: Simulation): void {
    const { game, frame, roster } = room;
    const member = memberOf(roster, this.#client?.id) ?? roster[0];
    if (!member) return;
    const { player } = member;
    if (this.#client?.id !== player.id) {
      this.#client?.simulation.dispose();
      const simulation = new Simulation(game, this.#constants.get(player.id));
      this.#client = { id: player.id, simulation };
    }
    try {
      const { tree } = this.#visibility.view(room, player);
      const state = build(tree, adapterFor(wholeStore(game.store)));
      const moment = { frame, state, checkpoint: checkpointOf(frame), result: null };
      this.#client.simulation.restore({ ...moment, roster: [member] }).step(emptyRecord());
    } catch (thrown) {
      this.notes.push(
        `The game threw on what ${nameOf(player)} sees of frame ${frame}, so their page could not predict: ${reasonOf(thrown)}`,
      );
    }
  }
}
