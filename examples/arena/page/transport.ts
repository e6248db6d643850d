import type { TypesOf } from "rollroom";
import type { ReplayPlayer } from "rollroom/replay";
import game from "../game.ts";
import { byId, write } from "./show/dom.ts";

export type Player = ReplayPlayer<TypesOf<typeof game>>;

const SKIP_FRAMES = 5 * game.tickRate;

function clock(frame: number): string {
  const seconds = Math.floor(frame / game.tickRate);
  return `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}`;
}

interface TransportEvents {
  seeking(): void;
  failed(error: unknown): void;
}

/** The bar under a replay, and its keys. */
export class Transport {
  readonly #player: Player;
  readonly #events: TransportEvents;
  readonly #position = byId<HTMLInputElement>("position");
  /** Where the seek that is under way will arrive. */
  #target: number | undefined;

  constructor(player: Player, events: TransportEvents) {
    this.#player = player;
    this.#events = events;
    const speed = byId<HTMLSelectElement>("speed");
    speed.value = `${player.speed}`;
    speed.onchange = () => {
      player.speed = Number(speed.value);
    };
    Object.assign(this.#position, { min: player.firstFrame, max: player.lastFrame });
    this.#position.oninput = () => this.#seek(this.#position.valueAsNumber);
    byId("pause").onclick = () => this.#togglePause();
    byId("back").onclick = () => this.#move(-1);
    byId("forward").onclick = () => this.#move(1);
    document.onkeydown = document.onkeyup = (event) => this.#key(event);
    byId("transport").hidden = false;
  }

  get #frame(): number {
    return this.#target ?? this.#player.frame;
  }

  get #atEnd(): boolean {
    return this.#frame >= this.#player.lastFrame;
  }

  stop(): void {
    document.onkeydown = document.onkeyup = null;
    byId("transport").hidden = true;
  }

  draw(): void {
    const { paused, lastFrame } = this.#player;
    this.#position.valueAsNumber = this.#frame;
    write("pause", this.#atEnd ? "Again" : paused ? "Play" : "Pause");
    write("time", `${clock(this.#frame)} / ${clock(lastFrame)}`);
  }

  /** These keys do the same whatever has the focus. Enter and the other arrows work the controls. */
  #key(event: KeyboardEvent): void {
    const { type, key, target, repeat, altKey, ctrlKey, metaKey } = event;
    const by = { ArrowLeft: -SKIP_FRAMES, ArrowRight: SKIP_FRAMES, ",": -1, ".": 1 }[key];
    if (!(by || key === " ") || altKey || ctrlKey || metaKey) return;
    // Also as the key comes up, which is when Space presses a button.
    event.preventDefault();
    // Firefox lets the arrows change a select all the same.
    if (target instanceof HTMLSelectElement) target.blur();
    if (type === "keyup") return;
    if (by) this.#move(by);
    else if (!repeat) this.#togglePause();
  }

  /** A step of one frame pauses too. */
  #move(frames: number): void {
    this.#seek(this.#frame + frames);
    if (Math.abs(frames) === 1) this.#player.paused = true;
  }

  #togglePause(): void {
    this.#player.paused = !(this.#player.paused || this.#atEnd);
    if (this.#atEnd) this.#seek(this.#player.firstFrame);
  }

  #seek(frame: number): void {
    this.#target = frame;
    this.#events.seeking();
    this.#player.seek(frame).then(() => {
      if (this.#target === frame) this.#target = undefined;
    }, this.#events.failed);
  }
}
