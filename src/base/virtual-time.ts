interface Event {
  readonly atMs: number;
  readonly order: number;
  run: (() => void) | undefined;
}

const before = (a: Event, b: Event): boolean =>
  a.atMs < b.atMs || (a.atMs === b.atMs && a.order < b.order);

/** A clock that jumps from event to event, and stands still during each, as a Durable Object's does. */
export class VirtualTime {
  nowMs = 0;
  /** A binary heap. */
  readonly #events: Event[] = [];
  #count = 0;

  /** Returns a function that cancels the event. Events at one time run in the order added. */
  at(atMs: number, run: () => void): () => void {
    const events = this.#events;
    const event: Event = { atMs: Math.max(atMs, this.nowMs), order: this.#count++, run };
    let at = events.length;
    for (
      let parent = (at - 1) >> 1;
      at && before(event, events[parent] as Event);
      parent = (at - 1) >> 1
    ) {
      events[at] = events[parent] as Event;
      at = parent;
    }
    events[at] = event;
    return () => {
      event.run = undefined;
    };
  }

  /** When the next event is due. It may have been cancelled. */
  get nextMs(): number {
    return this.#events[0]?.atMs ?? Infinity;
  }

  after(delayMs: number, run: () => void): () => void {
    return this.at(this.nowMs + delayMs, run);
  }

  runUntil(untilMs: number): void {
    while (this.#events[0] && this.#events[0].atMs <= untilMs) {
      const { atMs, run } = this.#pop();
      this.nowMs = atMs;
      run?.();
    }
    this.nowMs = untilMs;
  }

  #pop(): Event {
    const events = this.#events;
    const first = events[0] as Event;
    const last = events.pop() as Event;
    let at = 0;
    for (let child = 1; child < events.length; child = 2 * at + 1) {
      const right = events[child + 1];
      if (right && before(right, events[child] as Event)) child++;
      if (!before(events[child] as Event, last)) break;
      events[at] = events[child] as Event;
      at = child;
    }
    if (events.length) events[at] = last;
    return first;
  }
}

/** Runs a machine's events, or holds them in order while it is frozen. */
export class Processor {
  readonly #time: VirtualTime;
  #held: (() => void)[] = [];
  #frozenUntilMs = 0;

  constructor(time: VirtualTime) {
    this.#time = time;
  }

  get frozen(): boolean {
    return this.#time.nowMs < this.#frozenUntilMs;
  }

  run(event: () => void): void {
    if (this.frozen || this.#held.length) this.#held.push(event);
    else event();
  }

  freeze(forMs: number): void {
    this.#frozenUntilMs = Math.max(this.#frozenUntilMs, this.#time.nowMs + forMs);
    this.#time.at(this.#frozenUntilMs, () => {
      if (!this.frozen) for (const event of this.#held.splice(0)) event();
    });
  }

  /** A timer that waits out a freeze, and can be cancelled until it runs. */
  setTimer(delayMs: number, run: () => void): () => void {
    let cancelled = false;
    const cancel = this.#time.after(delayMs, () => this.run(() => cancelled || run()));
    return () => {
      cancelled = true;
      cancel();
    };
  }
}
