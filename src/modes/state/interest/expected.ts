// `simulate`'s check of a client in a game with `interest`. Whether the room sends an entity in the
// margin depends on the frames that it sent before, so a frame has no one right view. The frame is
// kept instead, and each client is checked against the view with those of the margin that it holds.
import type { ClientMode, Expectation } from "../../../client-sdk/mode.ts";
import type { Game } from "../../../sim/game-types.ts";
import type { Interest } from "../../../sim/interest/declaration.ts";
import { collectionIn, forEachEntity } from "../../../sim/interest/entities.ts";
import { memberOf } from "../../../sim/roster.ts";
import { Simulation } from "../../../sim/simulation.ts";
import type { View, Visibility } from "../room/visibility.ts";
import { nameInArray } from "./entities.ts";
import type { WasHeld } from "./sights.ts";

/** A client that confirms a frame later than this is not checked on it. */
const KEPT_FRAMES = 64;

/** Whether a visible state has an entity. */
function heldBy(interest: Interest, state: unknown): WasHeld {
  const keys = interest.collections.map((located) => {
    const collection = collectionIn(located, state) ?? [];
    const found = new Set<unknown>();
    forEachEntity(located, collection, (place, item, key) => {
      found.add(Array.isArray(collection) ? nameInArray(item, place) : key);
    });
    return found;
  });
  return (collection, { key }) => !!keys[collection]?.has(key);
}

export class RecentFrames {
  readonly #game: Game;
  readonly #visibility: Visibility;
  /** The state that a client would make of a view. Valid until the next call. */
  readonly #stateOf: (simulation: Simulation, view: View) => unknown;
  readonly #changed: () => void;
  readonly #ring: Simulation[] = [];
  #count = 0;

  /** `changed` is called if a filter changes the state that it is given. */
  constructor(
    game: Game,
    visibility: Visibility,
    stateOf: (simulation: Simulation, view: View) => unknown,
    changed: () => void,
  ) {
    this.#game = game;
    this.#visibility = visibility;
    this.#stateOf = stateOf;
    this.#changed = changed;
  }

  keep(committed: Simulation): Expectation {
    const count = this.#count++;
    const kept = this.#ring[count % KEPT_FRAMES] ?? new Simulation(this.#game);
    this.#ring[count % KEPT_FRAMES] = kept.copyFrom(committed);
    this.#visibility.forget();
    let checks = 0;
    return (client) => {
      if (this.#count - count > KEPT_FRAMES) return true;
      const hash = checks++ ? undefined : kept.hash();
      const agrees = this.#agrees(kept, client);
      if (hash !== undefined && hash !== kept.hash()) this.#changed();
      return agrees;
    };
  }

  dispose(): void {
    for (const kept of this.#ring.splice(0)) kept.dispose();
    this.#count += KEPT_FRAMES;
  }

  #agrees(kept: Simulation, { confirmed, simulation: { roster } }: ClientMode): boolean {
    const { store, interest } = this.#game as Game & { interest: Interest };
    const player = memberOf(kept.roster, roster[0]?.player.id)?.player ?? null;
    const stateWith = (wasHeld: WasHeld): unknown =>
      this.#stateOf(kept, this.#visibility.view(kept, player, undefined, wasHeld));
    const holds = heldBy(interest, confirmed.state);
    if (store.hash(stateWith(holds)) === store.hash(confirmed.state)) return true;
    // `visibleTo` may count an entity that it does not pass on. Then nothing shows whether it had it.
    const passesOn = heldBy(
      interest,
      stateWith(() => true),
    );
    let isInDoubt = false;
    stateWith((collection, entity) => {
      isInDoubt ||= !passesOn(collection, entity);
      return false;
    });
    return isInDoubt;
  }
}
