import type { InputLayout, Values } from "../input/layout.ts";
import { PRESENT, STAMP_STEPS, type ViewStamp } from "../input/stamp.ts";
import type { Fields } from "../state/plain/kinds.ts";
import type { ViewTimes } from "../view/view.ts";
import type { Action, StampAt, Stamper } from "./rewind.ts";

/** A held button's stamp is renewed this often, since the view's delays drift. */
const RENEW_MS = 250;
/** A page that has not drawn for this long is not one that its player is aiming at. */
const STALE_MS = 2500;

export interface StamperSettings {
  readonly tickRate: number;
  readonly layout: InputLayout;
  readonly maxOwners: number;
  /** The places of the listed fields and commands among those that the game declares. */
  readonly fields: readonly number[];
  readonly commands: readonly number[];
  isListed(action: Action, previous: Values): boolean;
}

/** Stamps an input with the draw that was on screen when it was given, not when it was sampled. */
export class InputStamper implements Stamper {
  readonly #settings: StamperSettings;
  /** What each listed field was last set to. */
  readonly #set = new Map<number, unknown>();
  /** The draw at the first listed input since the last sample. */
  #atListed: ViewTimes | undefined;
  /** The draw at the latest input of any kind since the last sample, such as a held weapon's aim. */
  #atLatest: ViewTimes | undefined;
  #previous: Values;
  #stampedFrame = -Infinity;

  constructor(settings: StamperSettings) {
    this.#settings = settings;
    this.#previous = settings.layout.neutral;
  }

  awaitsSampleSince(drawn: ViewTimes | undefined): boolean {
    return !!this.#atListed && this.#atListed !== drawn;
  }

  noteInput(input: object, drawn: ViewTimes | undefined): void {
    const { layout, fields } = this.#settings;
    this.#atLatest = drawn;
    for (const i of fields) {
      const value = (input as Fields)[layout.names[i] as string];
      if (value === undefined) continue;
      const before = layout.fields[i]?.kind === "press" ? 0 : (this.#set.get(i) ?? 0);
      if (Number(value) !== Number(before)) this.#atListed ??= drawn;
      this.#set.set(i, value);
    }
  }

  noteCommand(index: number, drawn: ViewTimes | undefined): void {
    if (this.#settings.commands.includes(index)) this.#atListed ??= drawn;
  }

  isDue(frame: number): boolean {
    const { layout, fields, tickRate } = this.#settings;
    const isHeld = (i: number): boolean =>
      layout.fields[i]?.kind === "button" && !!this.#previous[i];
    return (
      Math.abs(frame - this.#stampedFrame) >= (RENEW_MS * tickRate) / 1000 && fields.some(isHeld)
    );
  }

  sampled(action: Action | undefined, drawn: ViewTimes | undefined): StampAt | undefined {
    const times = this.#atListed ?? this.#atLatest ?? drawn;
    const previous = this.#previous;
    this.#atListed = this.#atLatest = undefined;
    this.#previous = action?.values ?? previous;
    if (!action || !this.#settings.isListed(action, previous)) return undefined;
    return (frame) => {
      this.#stampedFrame = frame;
      const isFresh = times && frame - times.world < (STALE_MS * this.#settings.tickRate) / 1000;
      return isFresh ? this.#stampOf(times, frame) : PRESENT;
    };
  }

  #stampOf({ world, owners }: ViewTimes, frame: number): ViewStamp {
    // Rounding the time up keeps it within its frame, which decides what had appeared or vanished.
    const delayOf = (time: number): number => STAMP_STEPS * frame - Math.ceil(STAMP_STEPS * time);
    const apart = [...owners]
      .filter(([id, time]) => id === (id | 0) && delayOf(time) !== delayOf(world))
      .slice(0, this.#settings.maxOwners);
    return [delayOf(world), ...apart.flatMap(([id, time]) => [id, delayOf(time)])];
  }
}
