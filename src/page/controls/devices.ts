/**
 * What the devices of one `bindControls` call share. Controls are read after every event, not once
 * a frame, so a tap is seen however short it is.
 */
export class Devices {
  /** False while the window is in the background. */
  focused = true;
  readonly #refresh: () => void;
  readonly #devices = new Map<unknown, unknown>();
  readonly #releases: (() => void)[] = [];
  readonly #cleanups: (() => void)[] = [];
  #stamp = 0;
  #polling: number | undefined;

  constructor(refresh: () => void) {
    this.#refresh = refresh;
  }

  /** One state for all the controls of a device, so that they change together. */
  device<State>(create: (devices: Devices) => State): State {
    if (!this.#devices.has(create)) this.#devices.set(create, create(this));
    return this.#devices.get(create) as State;
  }

  listen<Type extends keyof WindowEventMap>(
    target: EventTarget,
    type: Type | "visibilitychange",
    handle: (event: WindowEventMap[Type]) => void,
  ): void {
    const listener = (event: Event): void => {
      handle(event as WindowEventMap[Type]);
      this.#refresh();
    };
    // Capturing, so that a page which stops an event cannot leave a key stuck.
    const options = { capture: true, passive: false };
    target.addEventListener(type, listener, options);
    this.#cleanups.push(() => target.removeEventListener(type, listener, options));
  }

  /** Runs `handle` once the page's own listeners have had the current event. */
  after(handle: () => void): void {
    setTimeout(() => {
      handle();
      this.#refresh();
    });
  }

  /** Also reads on every animation frame, for what changes without an event. */
  poll(): void {
    const loop = (): void => {
      this.#polling = requestAnimationFrame(loop);
      this.#refresh();
    };
    this.#polling ??= requestAnimationFrame(loop);
  }

  /** Keeps the browser from taking a drag on `element` for a scroll. */
  claimTouches({ style }: HTMLElement): void {
    const before = style.touchAction;
    style.touchAction = "none";
    this.#cleanups.push(() => {
      style.touchAction = before;
    });
  }

  stamp(): number {
    return ++this.#stamp;
  }

  /** `release` lets go of all that a device holds. */
  onRelease(release: () => void): void {
    this.#releases.push(release);
  }

  blur(): void {
    this.focused = false;
    for (const release of this.#releases) release();
  }

  close(): void {
    if (this.#polling !== undefined) cancelAnimationFrame(this.#polling);
    for (const cleanup of this.#cleanups.splice(0).reverse()) cleanup();
    this.blur();
  }
}
