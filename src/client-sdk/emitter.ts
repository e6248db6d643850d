import { aFunction, check } from "../base/validate.ts";
import type { RoomEvents } from "./types.ts";

type Name = keyof RoomEvents;

const NAMES: Name[] = [
  "confirmed",
  "status",
  "desync",
  "hint",
  "reset",
  "late",
  "dropped",
  "end",
  "error",
];

/** Calls users' code, and lets nothing that it throws reach the client. */
export class Emitter {
  #listeners: { name: Name; listener: (event: never) => void }[] = [];

  on<N extends Name>(name: N, listener: (event: RoomEvents[N]) => void): () => void {
    check("bad_option", "An event's name", name, [NAMES.join(", "), () => NAMES.includes(name)]);
    check("bad_option", "A listener", listener, aFunction);
    const entry = { name, listener };
    this.#listeners = [...this.#listeners, entry];
    return () => {
      this.#listeners = this.#listeners.filter((other) => other !== entry);
    };
  }

  emit<N extends Name>(name: N, event: RoomEvents[N]): void {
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
}
