import type { Effect, Emission } from "../effect.ts";
import type { Culling, Scene } from "./declaration.ts";
import { type Area, copyPlace, type Place } from "./near.ts";
import { BLENDED, contains, isNearEither, PREDICTED, scaled } from "./reach.ts";

/**
 * A prediction needs what is around its viewer on the frame that it is making, and what is around
 * where they will be on its last. That is taken from the prediction before; if it proves far off, as
 * after a respawn, the prediction is made once more.
 */
export class PredictionCulling implements Culling {
  hasCulled = false;
  /** Whether a frame of the prediction was captured without an entity that a later draw may want. */
  hasOmitted = false;
  readonly #areaIn: (scene: Scene) => Area | null;
  readonly #effects: Readonly<Record<string, Effect>>;
  /** The viewer's area on the newest predicted frame. */
  #newest: Area | null = null;
  #frame = -1;
  /** Both reach as far as is predicted. */
  #here: Area | null = null;
  #goal: Area | null = null;
  #outrunOnFrame = -1;

  constructor(areaIn: (scene: Scene) => Area | null, effects: Readonly<Record<string, Effect>>) {
    this.#areaIn = areaIn;
    this.#effects = effects;
  }

  /** What is in reach of where the prediction is expected to end. */
  get goal(): Area | null {
    return this.#goal;
  }

  isCulled(given: Place): boolean {
    const place = copyPlace("The place given to ctx.isCulled", given);
    if (isNearEither(this.#here, this.#goal, place)) return false;
    this.hasCulled = true;
    return true;
  }

  rewind(confirmed: Scene): void {
    this.hasCulled = this.hasOmitted = false;
    this.#here = scaled(this.#areaIn(confirmed), PREDICTED);
    this.#goal = scaled(this.#newest, PREDICTED) ?? this.#here;
  }

  stepped(predicted: Scene, emitted: Emission[]): Emission[] {
    this.#frame = predicted.frame;
    this.#newest = this.#areaIn(predicted);
    this.#here = scaled(this.#newest, PREDICTED);
    if (!this.hasCulled) return emitted;
    // What was skipped may have drawn random numbers or taken ids, so each prediction may give an
    // effect other data. Without a key it would play anew every time.
    return emitted.map((it) => (this.#effects[it.name]?.key ? it : { ...it, invented: true }));
  }

  isOutrun(): boolean {
    // Once a frame at most, since where the viewer ends up may itself hang on what is culled.
    if (!(this.hasCulled || this.hasOmitted) || this.#outrunOnFrame === this.#frame) return false;
    if (contains(this.#goal, scaled(this.#newest, BLENDED))) return false;
    this.#outrunOnFrame = this.#frame;
    return true;
  }
}
