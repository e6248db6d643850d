import type { MatchParts } from "../../room/mode.ts";
import type { Emission } from "../../sim/effect.ts";
import type { FrameRecord } from "../../sim/record.ts";
import type { Simulation } from "../../sim/simulation.ts";
import type { Greeting } from "../../stream/fan-out.ts";
import type { Follower } from "../../stream/follower.ts";
import type { Peer } from "../../stream/peer.ts";
import { InputsRoom } from "../inputs/room.ts";

/**
 * The room's half of local play, for a game in any mode. Clients in the same page read its
 * simulation, and its stream only tells them when.
 */
export class LocalRoomMode extends InputsRoom {
  readonly simulation: Simulation;
  /** By the newest frame. */
  emitted: Emission[] = [];
  readonly #match: MatchParts;
  #steppedAtMs = 0;

  constructor(match: MatchParts) {
    super(match);
    this.#match = match;
    this.simulation = match.simulation;
  }

  override step(record: FrameRecord): Emission[] {
    // The page reads this very state, and may have frozen a part of it by giving it to a store.
    const { type, dispose } = this.simulation.game.store;
    if (!(type || dispose)) this.simulation.renew();
    this.emitted = super.step(record);
    this.#steppedAtMs = this.#match.room.clock.wallMs;
    return this.emitted;
  }

  /** Clients here share the room's payload and level, and need not be sent them. */
  override add(peer: Peer, greeting: Greeting<string>): Follower | undefined {
    return super.add(peer, { ...greeting, payload: "" });
  }

  /** The fractional frame to draw: between the two newest, since there is no prediction past them. */
  positionAt(wallMs: number): number {
    const { frame, game } = this.simulation;
    return frame - 1 + Math.min(1, ((wallMs - this.#steppedAtMs) * game.tickRate) / 1000);
  }
}
