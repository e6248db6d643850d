import { fail } from "../../base/error.ts";
import { check, isObject } from "../../base/validate.ts";
import { framesIn } from "../../protocol/limits.ts";
import type { Effect, Emission } from "../../sim/effect.ts";
import type { Game } from "../../sim/game-types.ts";
import { effectDataOf } from "../../sim/state/plain/plain.ts";
import type { Emitter } from "../emitter.ts";
import type { EffectHandlers } from "../types.ts";

/** How far a rollback may move an effect that has a key. */
const KEYED_SLACK_MS = 250;

interface Listener {
  readonly name: string;
  readonly handlers: EffectHandlers;
}

interface Playing extends Emission {
  frame: number;
  /** The hash of the effect's key, or of all its data. */
  readonly identity: number;
  readonly slackFrames: number;
  /** Emitted by a timeline that was rolled back, and not yet by the new one. */
  orphan: boolean;
  readonly handles: Map<Listener, unknown>;
}

/**
 * Matches the effects of each new timeline against those already playing, so that every one is
 * played once and then either confirmed or cancelled.
 */
export class Effects {
  /** Effects of earlier frames are history, and are not played: the client is catching up. */
  freshFromFrame = 0;
  readonly #game: Game;
  readonly #emitter: Emitter;
  readonly #listeners = new Set<Listener>();
  /** Played and not yet settled. */
  readonly #playing = new Set<Playing>();
  /** Handlers wait here until the simulation is at rest, as they may read it. */
  readonly #calls: (() => void)[] = [];
  #calling = false;
  /**
   * Confirmed-only effects that went by while the client was catching up. Such an effect, a victory
   * for one, is still worth playing late, so the last of each name waits here.
   */
  readonly #overdue = new Map<string, Playing>();

  constructor(game: Game, emitter: Emitter) {
    this.#game = game;
    this.#emitter = emitter;
  }

  on(name: string, handlers: EffectHandlers): () => void {
    if (!Object.hasOwn(this.#game.effects, name))
      fail("bad_option", `The game has no effect "${name}".`);
    check("bad_option", "onEffect's handlers", handlers, ["{ play, confirm, cancel }", isObject]);
    const listener = { name, handlers };
    this.#listeners.add(listener);
    return () => {
      this.#listeners.delete(listener);
      for (const effect of this.#playing) this.#tell(effect, listener, "cancel");
    };
  }

  predicted(frame: number, emitted: Emission[]): void {
    for (const effect of this.#heard(frame, emitted)) {
      if (this.#game.effects[effect.name]?.confirmedOnly) continue;
      const twin = this.#twinOf(effect, true);
      if (twin) Object.assign(twin, { frame, orphan: false });
      else if (frame >= this.freshFromFrame && !effect.invented) this.#play(effect);
    }
  }

  confirmed(frame: number, emitted: Emission[], last: boolean): void {
    const fresh = frame >= this.freshFromFrame;
    if (fresh || last) {
      for (const effect of this.#overdue.values()) this.#settle(this.#play(effect), "confirm");
      this.#overdue.clear();
    }
    for (const effect of this.#heard(frame, emitted)) {
      const twin = this.#twinOf(effect, false);
      if (twin) this.#settle(Object.assign(twin, { frame, data: effect.data }), "confirm");
      else if (fresh || last) this.#settle(this.#play(effect), "confirm");
      else if (this.#game.effects[effect.name]?.confirmedOnly)
        this.#overdue.set(effect.name, effect);
    }
    for (const effect of this.#playing) if (effect.frame <= frame) effect.orphan = true;
  }

  /** The prediction starts over: all that it emitted is in doubt. */
  rewind(): void {
    for (const effect of this.#playing) effect.orphan = true;
  }

  /** The timeline has reached `frame`. Cancels the orphans that it has passed, and runs handlers. */
  flush(frame: number): void {
    for (const effect of this.#playing) {
      if (effect.orphan && effect.frame + effect.slackFrames <= frame)
        this.#settle(effect, "cancel");
    }
    // A handler may leave the room, which flushes: its own closing call must wait for its handle.
    if (this.#calling) return;
    this.#calling = true;
    for (let call = this.#calls.shift(); call; call = this.#calls.shift()) call();
    this.#calling = false;
  }

  #heard(frame: number, emitted: Emission[]): Playing[] {
    const wanted = emitted.filter(({ name }) =>
      [...this.#listeners].some((it) => it.name === name),
    );
    return wanted.map((emission) => {
      const { name, data } = emission;
      const { key } = this.#game.effects[name] as Effect;
      const { hash } = effectDataOf(this.#game.store);
      const identity = this.#emitter.guard(() => hash(key ? key(data) : data)) ?? 0;
      const slackFrames = key ? framesIn(KEYED_SLACK_MS, this.#game.tickRate) : 0;
      return { ...emission, frame, identity, slackFrames, orphan: false, handles: new Map() };
    });
  }

  /** Among the effects that are playing, the one with this identity that is nearest in time. */
  #twinOf(
    { name, identity, frame, slackFrames }: Playing,
    orphansOnly: boolean,
  ): Playing | undefined {
    let twin: Playing | undefined;
    let nearest = slackFrames + 1;
    for (const other of this.#playing) {
      const distance = Math.abs(other.frame - frame);
      if (other.identity !== identity || other.name !== name || distance >= nearest) continue;
      if (orphansOnly && !other.orphan) continue;
      twin = other;
      nearest = distance;
    }
    return twin;
  }

  #play(effect: Playing): Playing {
    const { name, data, frame, handles } = effect;
    this.#playing.add(effect);
    this.#calls.push(() => {
      for (const listener of [...this.#listeners].filter((it) => it.name === name)) {
        handles.set(
          listener,
          this.#emitter.guard(() => listener.handlers.play?.(data, { frame })),
        );
        // A handler that removed itself as it played still gets its closing call.
        if (!this.#listeners.has(listener)) this.#tell(effect, listener, "cancel");
      }
    });
    return effect;
  }

  #settle(effect: Playing, how: "confirm" | "cancel"): void {
    this.#playing.delete(effect);
    this.#calls.push(() => {
      for (const listener of effect.handles.keys()) this.#tell(effect, listener, how);
    });
  }

  #tell({ handles, data, frame }: Playing, listener: Listener, how: "confirm" | "cancel"): void {
    const handle = handles.get(listener);
    if (handles.delete(listener)) {
      this.#emitter.guard(() => listener.handlers[how]?.(handle, data, { frame }));
    }
  }
}
