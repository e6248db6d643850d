import { messageOf } from "../../base/error.ts";
import { framesIn } from "../../protocol/limits.ts";
import type { Emission } from "../../sim/effect.ts";
import type { Game, Player } from "../../sim/game-types.ts";
import type { Culling, Interest } from "../../sim/interest/declaration.ts";
import { collectionIn, forEachEntity } from "../../sim/interest/entities.ts";
import { isNear } from "../../sim/interest/near.ts";
import { emptyRecord } from "../../sim/record.ts";
import type { Simulation } from "../../sim/simulation.ts";
import { effectDataOf } from "../../sim/state/plain/plain.ts";
import { Timeline } from "../../sim/timeline.ts";
import type { Watcher } from "./watcher.ts";

/** Each look costs three predictions. */
const EVERY_FRAMES = 23;
const PREDICTION_MS = 200;
/** Of what is near, culling may get this share wrong before it is worth a note. */
const TOLERATED = 0.1;

const LEFT_A_TRACE = `a prediction in which ctx.isCulled was true changed how the next one ran.
Keep what it answers in no variable outside the state, and not in the level.`;
const CHANGES_PLACES = `ctx.isCulled changes where things are that a player is near, so they will be corrected all the time.
Skip nothing that acts from afar, and nothing whose draws from ctx.random come before those of what is near.`;
const CHANGES_EFFECTS = `ctx.isCulled changes which effects are predicted, so many will be played and cancelled.
Make a key from what caused the effect, and not from a shared counter or a random number.`;

const namesNothing = (name: string, { mode }: Game): string =>
  `${name} names a field that the state never had.
If it is misspelt, every player is ${mode.hidesState ? "sent" : "shown"} all of the collection that it should name.`;

/** What a page would have made of a prediction. */
interface Seen {
  readonly hash: number;
  readonly places: string[];
  readonly effects: string[];
}

/** Counts the items of culled predictions, and those that exact ones lack. */
class Tally {
  #all = 0;
  #wrong = 0;

  get isHigh(): boolean {
    return this.#wrong > TOLERATED * this.#all;
  }

  add(culled: readonly string[], exact: readonly string[]): void {
    const known = new Set(exact);
    this.#all += culled.length;
    this.#wrong += culled.filter((item) => !known.has(item)).length;
  }
}

function placesNear(interest: Interest, state: unknown, player: Player | null): string[] {
  const area = interest.areaOf(state, player);
  const places: string[] = [];
  for (const located of interest.collections) {
    forEachEntity(located, collectionIn(located, state) ?? [], (place) => {
      if (area && isNear(area, place))
        places.push(`${located.name} ${place.x} ${place.y} ${place.z}`);
    });
  }
  return places;
}

function predict(from: Simulation, interest: Interest, player: Player, culling?: Culling): Seen {
  const { effects: declared, store, tickRate } = from.game;
  let effects: string[] = [];
  const note = ({ name, data }: Emission): void => {
    const key = declared[name]?.key;
    if (key) effects.push(`${name} ${effectDataOf(store).hash(key(data))}`);
  };
  const timeline = new Timeline(from, {
    culling,
    guess: emptyRecord,
    rewind() {
      effects = [];
    },
    stepped: (_, emitted) => emitted.forEach(note),
  });
  const predicted = timeline.predict(from.frame + framesIn(PREDICTION_MS, tickRate));
  const seen = {
    hash: predicted.hash(),
    places: placesNear(interest, predicted.state, player),
    effects,
  };
  timeline.dispose();
  return seen;
}

/**
 * Runs `interest`. It must only read, and should name what the state has. A prediction that culls
 * must neither throw nor leave a trace.
 */
export function watchInterest(game: Game): Watcher {
  const { interest } = game;
  if (!interest) return {};
  const unseen = new Set(interest.collections);
  const [places, effects] = [new Tally(), new Tally()];

  const tryReading = (simulation: Simulation, player: Player | null): string | undefined => {
    const before = simulation.hash();
    try {
      placesNear(interest, simulation.state, player);
    } catch (thrown) {
      const viewer = player ? `player ${player.id}` : "a spectator, whose `player` is null";
      return `game.interest threw for ${viewer}: ${messageOf(thrown)}`;
    }
    return simulation.hash() === before
      ? undefined
      : "game.interest changed the state. Only read it.";
  };

  const tryCulling = (simulation: Simulation, player: Player): string | undefined => {
    if (game.mode.hidesState) return undefined;
    const { culling } = interest.viewpoint({ playerId: player.id }, game.effects);
    const exact = predict(simulation, interest, player);
    let culled: Seen;
    try {
      culled = predict(simulation, interest, player, culling);
    } catch (thrown) {
      const why = messageOf(Object(thrown).cause ?? thrown);
      return `the prediction of player ${player.id} threw, and does not when ctx.isCulled is always false: ${why}`;
    }
    if (!culling.hasCulled) return undefined;
    places.add(culled.places, exact.places);
    effects.add(culled.effects, exact.effects);
    return predict(simulation, interest, player).hash === exact.hash ? undefined : LEFT_A_TRACE;
  };

  return {
    get notes() {
      return [
        ...[...unseen].map(({ name }) => namesNothing(name, game)),
        ...(places.isHigh ? [CHANGES_PLACES] : []),
        ...(effects.isHigh ? [CHANGES_EFFECTS] : []),
      ];
    },
    frame({ simulation }) {
      const { frame, roster } = simulation;
      for (const located of unseen)
        if (collectionIn(located, simulation.state)) unseen.delete(located);
      if (frame % EVERY_FRAMES) return undefined;
      const people = roster.filter(({ player }) => !player.bot);
      const player = people[(frame / EVERY_FRAMES) % people.length]?.player;
      return (
        tryReading(simulation, null) ??
        (player && (tryReading(simulation, player) ?? tryCulling(simulation, player)))
      );
    },
  };
}
