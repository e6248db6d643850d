import { aFunction, check } from "../base/validate.ts";
import type { RoomEvents } from "./types.ts";

type Name = keyof RoomEvents;

interface Entry {
  readonly name: Name;
  readonly listener: (event: never) => void;
}

const NAMES: Name[] = [
  "confirmed",
  "status",
  "desync",
  "hint",
  "message",
  "reset",
  "late",
  "dropped",
  "end",
  "error",
];

/** Calls users' code, and lets nothing that it throws reach the client. */
export class Emitter {
  #listeners: Entry[] = [];
  #end: RoomEvents["end"] | undefined;

  on<N extends Name>(name: N, listener: (event: RoomEvents[N]) => void): () => void {
    check("bad_option", "An event's name", name, [NAMES.join(", "), () => NAMES.includes(name)]);
    check("bad_option", "A listener", listener, aFunction);
    const entry = { name, listener };
    this.#listeners = [...this.#listeners, entry];
    if (this.#end && (name === "end" || name === "status")) void this.#repeatEnd(entry);
    return () => {
      this.#listeners = this.#listeners.filter((other) => other !== entry);
    };
  }

  has(name: Name): boolean {
    return this.#listeners.some((entry) => entry.name === name);
  }

  emit<N extends Name>(name: N, event: RoomEvents[N]): void {
    if (name === "end") this.#end = event as RoomEvents["end"];
    const entries = this.#listeners.filter((entry) => entry.name === name);
    if (name === "error" && !entries.length) console.error(event);
    for (const { listener } of entries) {
      try {
        listener(event as never);
      } catch (thrown) {
        if (name === "error") console.error(thrown);
        else this.emit("error", thrown);
      }
    }
  }

  guard<T>(run: () => T): T | undefined {
    try {
      return run();
    } catch (thrown) {
      this.emit("error", thrown);
      return undefined;
    }
  }

  /** A match that had ended closes before `joinRoom` resolves, and so before the page can listen. */
  async #repeatEnd(entry: Entry): Promise<void> {
    const isEnd = entry.name === "end";
    // `end` comes first, as it does at the time.
    await (isEnd || Promise.resolve().then());
    if (!this.#listeners.includes(entry)) return;
    this.guard(() => entry.listener((isEnd ? this.#end : "closed") as never));
  }
}
