import { createFilter, type Filter } from "../../modes/filter.ts";
import type { Emission } from "../../sim/effect.ts";
import type { Game } from "../../sim/game-types.ts";
import type { History } from "../../sim/rewind/rewind.ts";
import { memberOf } from "../../sim/roster.ts";
import type { Simulation } from "../../sim/simulation.ts";

/** A replay as one player had it: only what they were sent, and where their page drew it. */
export class Perspective {
  readonly playerId: number;
  /** How many frames before one must be observed, for that one to be shown rightly. */
  readonly leadInFrames: number;
  /** Of the frame that was observed last. */
  state: unknown;
  readonly #filter: Filter | undefined;
  #history: History | undefined;

  constructor(game: Game, playerId: number) {
    this.playerId = playerId;
    this.#filter = createFilter(game);
    this.leadInFrames = (this.#filter && game.rewind?.historyFrames) ?? 0;
  }

  /** Takes in the simulation's frame, and returns those of its effects that the player got. */
  observe(simulation: Simulation, emitted: Emission[]): Emission[] {
    const { game, frame, history } = simulation;
    const filter = this.#filter;
    if (!filter) {
      this.state = simulation.state;
      this.#history = history;
      return emitted;
    }
    // Before their join and after they have left, the player is shown what a spectator is.
    const player = memberOf(simulation.roster, this.playerId)?.player ?? null;
    this.state = filter.ofSoleViewer(simulation, player);
    // The match's own history has what was hidden too.
    this.#history = simulation.run(() =>
      (this.#history ?? game.rewind?.emptyHistory)
        ?.withFrame(frame, this.state)
        .withStamp(this.playerId, history?.stampOf(this.playerId)),
    );
    return filter.effects(simulation, player, emitted);
  }

  /** The player's picture at a fractional frame. Only lag compensation records what that was. */
  picture(simulation: Simulation, position: number): unknown {
    const history = this.#history;
    return history && simulation.run(() => history.drawnBy(this.playerId, position, this.state));
  }

  dispose(): void {
    this.#filter?.dispose();
  }
}
