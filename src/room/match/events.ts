import { utf8 } from "../../base/bytes.ts";
import { digest } from "../../base/digest.ts";
import { fail, messageOf } from "../../base/error.ts";
import { toJson } from "../../base/json.ts";
import { anInteger, anything, aString, checkFields, optional } from "../../base/validate.ts";
import type { Game, GameTypes } from "../../sim/game-types.ts";
import type { Unparsed } from "../../sim/parser.ts";
import type { Command } from "../../sim/record.ts";
import { parseCommand } from "../../sim/simulation.ts";
import type { StoredEvent } from "../../storage/documents.ts";
import type { Journal } from "../../storage/journal.ts";
import type { RoomContext } from "../context.ts";
import { MAX_EVENT_BYTES, MAX_EVENTS } from "../limits.ts";
import { trimJson } from "../trim.ts";

interface Timing {
  /** When it takes effect. Default: now. One that is committed already gives the first open frame. */
  readonly frame?: number | undefined;
  /** Makes a retry harmless: a room applies one event for each key. */
  readonly key?: string | undefined;
}

export type Named<Name, Data> = { readonly name: Name } & (undefined extends Data
  ? { readonly data?: Data }
  : { readonly data: Data });

/** One of the events that a game declares, with when to apply it. */
export type ServerEvent<T extends GameTypes = GameTypes> = Timing &
  (GameTypes extends T
    ? Named<string, unknown>
    : { [Name in keyof T["events"]]: Named<Name, Unparsed<T["events"][Name]>> }[keyof T["events"]]);

export interface EventReceipt {
  /** The frame on which it takes effect, or did. */
  readonly frame: number;
  /** The room already had an event with this key, and nothing was added. */
  readonly duplicate: boolean;
  /** Set for a duplicate of an event that made the game throw, and was taken out. */
  readonly rejected?: true;
}

/** An event that made the game throw, and was taken out of its frame. */
export interface RejectedEvent {
  readonly frame: number;
  readonly name: string;
  readonly key: string | null;
}

function commandOf(game: Game, name: string, json: string): Command {
  const names = Object.keys(game.events);
  const command = { index: names.indexOf(name), json };
  if (command.index < 0) {
    const fix = names.length ? `Use one of: ${names.join(", ")}.` : "Declare it in game.events.";
    fail("bad_event", `The game has no event ${JSON.stringify(name.slice(0, 64))}. ${fix}`);
  }
  parseCommand(game, command, "event");
  return { ...command, json: trimJson(game, game.events[name], json) };
}

/**
 * Returns the event's data as JSON.
 *
 * @throws `bad_event`
 */
export function checkEvent(game: Game, event: ServerEvent): string {
  checkFields("bad_event", "event", event, {
    name: aString,
    data: anything,
    frame: optional(anInteger(0)),
    key: optional([
      "a string of 1 to 128 characters",
      (key) => typeof key === "string" && /^.{1,128}$/s.test(key.trim()),
    ]),
  });
  const json = toJson("bad_event", "event.data", event.data, MAX_EVENT_BYTES);
  commandOf(game, event.name.trim(), json);
  return json;
}

/** What is remembered of a stored event. */
interface Entry extends Omit<StoredEvent, "json" | "rejected"> {
  /** Of its name and data, to tell a retry from another event under the same key. */
  readonly digest: number;
  /** Until its frame is committed: for the record, and its data as it was sent. */
  command: Command | undefined;
  json: string;
  rejected?: boolean;
}

const digestOf = (name: string, json: string): number => digest(utf8(`${name} ${json}`));

/**
 * A room's server events. Each is stored once, with its frame, and is a part of that frame whenever
 * it is made: so whatever frame a crash falls back to, the events after it apply, and no others.
 */
export class Events {
  readonly #room: RoomContext;
  readonly #journal: Journal;
  /** In the order accepted. */
  readonly #entries: Entry[] = [];
  readonly #byFrame = new Map<number, Entry[]>();

  constructor(
    room: RoomContext,
    journal: Journal,
    stored: readonly StoredEvent[],
    horizon: number,
  ) {
    this.#room = room;
    this.#journal = journal;
    for (const event of stored) {
      let command: Command | undefined;
      try {
        if (event.frame > horizon && !event.rejected)
          command = commandOf(room.game, event.name, event.json);
      } catch (thrown) {
        room.log("error", "event_dropped", { frame: event.frame, message: messageOf(thrown) });
      }
      this.#remember(event, command);
    }
  }

  /** @throws `bad_event` if the key was used for another event. */
  find({ name, key }: ServerEvent, json: string): EventReceipt | undefined {
    const known = key === undefined ? undefined : this.#entries.find((it) => it.key === key.trim());
    if (known && known.digest !== digestOf(name.trim(), json)) {
      fail("bad_event", "This key was used for an event with another name or data. Use a new key.");
    }
    return (
      known && { frame: known.frame, duplicate: true, ...(known.rejected && { rejected: true }) }
    );
  }

  /** @throws `rate_limited` */
  add(
    { name, key, frame: wanted }: ServerEvent,
    json: string,
    horizon: number,
    head: number,
  ): EventReceipt {
    // A restore takes the head back, and what is sent for "now" must still apply in order.
    const now = this.#entries.reduce(
      (last, it) => (it.timed ? last : Math.max(last, it.frame)),
      head + 1,
    );
    const event: StoredEvent = {
      order: (this.#entries.at(-1)?.order ?? 0) + 1,
      slot: this.#freeSlot(),
      frame: Math.max(wanted ?? now, horizon + 1),
      timed: wanted !== undefined,
      key: key?.trim() ?? null,
      name: name.trim(),
      json,
    };
    this.#remember(event, commandOf(this.#room.game, event.name, json));
    this.#journal.put(`event:${event.slot}`, event);
    return { frame: event.frame, duplicate: false };
  }

  at(frame: number): Command[] {
    return this.#byFrame.get(frame)?.flatMap(({ command }) => command ?? []) ?? [];
  }

  /** Whether an event waits for the frame after `frame`, or for no frame in particular. */
  waitAfter(frame: number): boolean {
    if (!this.#byFrame.size) return false;
    return this.#entries.some((it) => it.command && (!it.timed || it.frame === frame + 1));
  }

  get rejected(): RejectedEvent[] {
    return this.#entries
      .filter((it) => it.rejected)
      .map(({ frame, name, key }) => ({ frame, name, key }));
  }

  /** Takes out one of the events that `at` gave, also for when its frame is made again after a crash. */
  reject(culprit: Command): RejectedEvent {
    const entry = this.#entries.find(({ command }) => command === culprit) as Entry;
    const { order, slot, frame, timed, key, name, json } = Object.assign(entry, {
      command: undefined,
      rejected: true,
    });
    const stored: StoredEvent = {
      order,
      slot,
      frame,
      timed,
      key,
      name,
      json,
      rejected: true,
    };
    this.#journal.put(`event:${slot}`, stored);
    return { frame, name, key };
  }

  committed(frame: number): void {
    if (!this.#byFrame.size) return;
    for (const entry of this.#byFrame.get(frame) ?? []) {
      entry.command = undefined;
      entry.json = "";
    }
    this.#byFrame.delete(frame);
  }

  #remember({ json, ...rest }: StoredEvent, command: Command | undefined): void {
    const entry = {
      ...rest,
      digest: digestOf(rest.name, json),
      command,
      json: command ? json : "",
    };
    this.#entries.push(entry);
    if (command) this.#byFrame.set(entry.frame, [...(this.#byFrame.get(entry.frame) ?? []), entry]);
  }

  /** An unused row, or that of the oldest event which no restore can need again. */
  #freeSlot(): number {
    const used = new Set(this.#entries.map(({ slot }) => slot));
    for (let slot = 0; slot < MAX_EVENTS; slot++) if (!used.has(slot)) return slot;
    const oldest = this.#entries.findIndex(({ frame }) => frame <= this.#journal.fallbackFrame);
    if (oldest < 0) {
      fail(
        "rate_limited",
        `The room holds ${MAX_EVENTS} events that are waiting or were applied moments ago. Try again once it has run on.`,
      );
    }
    return (this.#entries.splice(oldest, 1)[0] as Entry).slot;
  }
}
