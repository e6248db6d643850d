import type { TypesOf } from "rollroom";
import type { ReplayPlayer } from "rollroom/replay";
import game from "../game.ts";
import { byId } from "./show/dom.ts";

export type Player = ReplayPlayer<TypesOf<typeof game>>;

const SKIP_FRAMES = 5 * game.tickRate;

function clock(frame: number): string {
  const seconds = Math.floor(frame / game.tickRate);
  return `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}`;
}

/** The bar under a replay, and its keys. */
export class Transport {
  readonly #player: Player;
  readonly #failed: (error: unknown) => void;
  readonly #position = byId<HTMLInputElement>("position");
  /** Where the seek that is under way will arrive. */
  #target: number | undefined;

  constructor(player: Player, failed: (error: unknown) => void) {
    this.#player = player;
    this.#failed = failed;
    const speed = byId<HTMLSelectElement>("speed");
    speed.value = `${player.speed}`;
    speed.onchange = () => {
      player.speed = Number(speed.value);
    };
    Object.assign(this.#position, { min: player.firstFrame, max: player.lastFrame });
    this.#position.oninput = () => this.#seek(this.#position.valueAsNumber);
    byId("pause").onclick = () => this.#togglePause();
    document.onkeydown = (event) => this.#press(event);
    byId("transport").hidden = false;
  }

  get #frame(): number {
    return this.#target ?? this.#player.frame;
  }

  get #atEnd(): boolean {
    return this.#frame >= this.#player.lastFrame;
  }

  stop(): void {
    document.onkeydown = null;
    byId("transport").hidden = true;
  }

  draw(): void {
    const { paused, lastFrame } = this.#player;
    this.#position.valueAsNumber = this.#frame;
    const texts = {
      pause: this.#atEnd ? "Again" : paused ? "Play" : "Pause",
      time: `${clock(this.#frame)} / ${clock(lastFrame)}`,
    };
    for (const [id, text] of Object.entries(texts)) {
      if (byId(id).textContent !== text) byId(id).textContent = text;
    }
  }

  #press(event: KeyboardEvent): void {
    const { key, target, altKey, ctrlKey, metaKey } = event;
    // These have uses of their own for the same keys.
    const taken =
      target instanceof HTMLSelectElement || (key === " " && target instanceof HTMLButtonElement);
    if (taken || altKey || ctrlKey || metaKey) return;
    const by = { ArrowLeft: -SKIP_FRAMES, ArrowRight: SKIP_FRAMES, ",": -1, ".": 1 }[key];
    if (key === " ") this.#togglePause();
    else if (by) this.#seek(this.#frame + by);
    else return;
    if (by === 1 || by === -1) this.#player.paused = true;
    event.preventDefault();
  }

  #togglePause(): void {
    this.#player.paused = !(this.#player.paused || this.#atEnd);
    if (this.#atEnd) this.#seek(this.#player.firstFrame);
  }

  #seek(frame: number): void {
    this.#target = frame;
    this.#player.seek(frame).then(() => {
      if (this.#target === frame) this.#target = undefined;
    }, this.#failed);
  }
}
