import type { Effect } from "../effect.ts";
import { memberOf, type Roster } from "../roster.ts";
import { isTable } from "../state/slab/cursor.ts";
import type { Edge, PlacedEntry } from "../view/focus.ts";
import { PredictionCulling } from "./culling.ts";
import type { Interest, Scene, Viewer, Viewpoint } from "./declaration.ts";
import { forEachEntity, type Located, type Visit } from "./entities.ts";
import { type Area, isNear, widened } from "./near.ts";
import { BLENDED, isNearEither, PREDICTED, scaled, spanning } from "./reach.ts";
import { Unblended } from "./unblended.ts";

interface Limited {
  readonly located: Located;
  readonly unblended: Unblended;
  /** Whether the draw that is under way has blended it, and so has left out what is far. */
  isBlended: boolean;
}

const NOTHING: Edge = { mayShow: () => false, shows: () => false };

export class PageViewpoint implements Viewpoint {
  readonly culling: PredictionCulling;
  readonly #interest: Interest;
  readonly #viewer: Viewer;
  /** By the path that its node has, if the view blends it. */
  readonly #collections = new Map<string, Limited>();
  /** Of the frame that is being captured or drawn. */
  #area: Area | null = null;
  #isPredicted = false;
  /** What the last draw showed, until a frame is captured. */
  #shown: { readonly frame: number; readonly state: unknown } | undefined;

  constructor(interest: Interest, viewer: Viewer, effects: Readonly<Record<string, Effect>>) {
    this.#interest = interest;
    this.#viewer = viewer;
    this.culling = new PredictionCulling((scene) => this.#areaIn(scene), effects);
    for (const located of interest.collections) {
      const limited = { located, unblended: new Unblended(located), isBlended: false };
      this.#collections.set(["game.view", ...located.path].join("."), limited);
    }
  }

  turnTo(scene: Scene): void {
    this.#shown = undefined;
    this.#isPredicted = !!scene.culling;
    this.#area = this.#areaIn(scene);
  }

  select(path: string, collection: object, isDelayed: boolean): PlacedEntry[] | undefined {
    const located = this.#collections.get(path)?.located;
    if (!located) return undefined;
    const { culling } = this;
    const { goal } = culling;
    const reach = scaled(this.#area, PREDICTED);
    // A predicted frame can be made again if the viewer leaps, and a confirmed one cannot.
    const keepsAll = isDelayed && !this.#isPredicted;
    culling.hasOmitted ||= isDelayed && this.#isPredicted;
    const isRows = isTable(collection);
    const entries: PlacedEntry[] = [];
    const keep: Visit = (place, item, key) => {
      if (!(keepsAll || isNearEither(reach, goal, place))) return;
      entries.push([key, isRows ? { ...(item as object) } : item, place]);
    };
    forEachEntity(located, collection, keep, keepsAll ? undefined : spanning(reach, goal));
    return entries;
  }

  edgeOf(path: string): Edge | undefined {
    const limited = this.#collections.get(path);
    if (!limited) return undefined;
    limited.isBlended = true;
    const area = this.#area;
    if (!area) return NOTHING;
    const [outer, blended] = [widened(area), scaled(area, BLENDED) as Area];
    return {
      mayShow: (place) => isNear(blended, place),
      shows(drawn, key, wasShown) {
        const place = limited.located.locate(drawn, key);
        return !!place && isNear(wasShown ? outer : area, place);
      },
    };
  }

  show(newest: Scene, draw: () => unknown): unknown {
    const { frame, state } = newest;
    const hasChanged = this.#shown?.frame !== frame || this.#shown.state !== state;
    this.turnTo(newest);
    this.#shown = { frame, state };
    for (const limited of this.#collections.values()) {
      limited.isBlended = false;
      if (hasChanged) limited.unblended.changed();
    }
    let drawn = draw();
    for (const { unblended, isBlended } of this.#collections.values()) {
      if (!isBlended) drawn = unblended.cutFrom(drawn, this.#area);
    }
    return drawn;
  }

  #areaIn({ state, roster }: Scene): Area | null {
    const player = memberOf(roster as Roster, this.#viewer.playerId)?.player ?? null;
    const area = this.#interest.areaOf(state, player);
    // One with NaN in it is not even near itself.
    return area && isNear(area, area) ? area : null;
  }
}
