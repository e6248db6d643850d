import type { Point } from "../../rules/types.ts";
import { FONT } from "./palette.ts";
import { circle, glow, type Pen, stroke, TURN } from "./pen.ts";

/** Effects keep coming in a hidden tab, where nothing is drawn and so nothing expires. */
const MAX_BURSTS = 300;
const CANCEL_MS = 60;

export interface Look {
  readonly color: string;
  readonly lifeMs: number;
  /** How far its sparks fly, and its ring and flash reach. */
  readonly reach: number;
  readonly sparks?: number;
  readonly ring?: boolean;
  readonly flash?: boolean;
  readonly text?: string;
}

/** The particles of one effect, which a rollback can take back together. */
export class Burst {
  readonly #at: Point;
  readonly #look: Look;
  readonly #bornMs = performance.now();
  readonly #sparks: Point[];
  #goneMs: number;

  constructor({ x, y }: Point, look: Look) {
    this.#at = { x, y };
    this.#look = look;
    this.#goneMs = this.#bornMs + look.lifeMs;
    this.#sparks = Array.from({ length: look.sparks ?? 0 }, () => {
      const [angle, reach] = [TURN * Math.random(), look.reach * (0.25 + Math.random())];
      return { x: reach * Math.cos(angle), y: reach * Math.sin(angle) };
    });
  }

  cancel(): void {
    this.#goneMs = Math.min(this.#goneMs, performance.now() + CANCEL_MS);
  }

  /** Returns whether there is more to come. */
  draw(pen: Pen, nowMs: number): boolean {
    if (nowMs >= this.#goneMs) return false;
    const { color, lifeMs, reach, ring, flash, text } = this.#look;
    const { x, y } = this.#at;
    const left = 1 - Math.max(0, nowMs - this.#bornMs) / lifeMs;
    const out = 1 - left ** 3;
    const tail = out - 0.22 * left;
    pen.globalAlpha = Math.min(1, 1.6 * left, (this.#goneMs - nowMs) / CANCEL_MS);
    if (flash) glow(pen, this.#at, reach * (0.5 + left), color);
    if (ring) {
      circle(pen, this.#at, reach * out * 0.8);
      stroke(pen, color, 5 * left * left + 0.1);
    }
    pen.beginPath();
    for (const spark of this.#sparks) {
      pen.moveTo(x + spark.x * out, y + spark.y * out);
      pen.lineTo(x + spark.x * tail, y + spark.y * tail);
    }
    stroke(pen, color, 1 + 2 * left);
    if (text) {
      Object.assign(pen, { font: `800 20px ${FONT}`, textAlign: "center", fillStyle: color });
      pen.fillText(text, x, y - 24 - 40 * out);
    }
    return true;
  }
}

export class Particles {
  #bursts: Burst[] = [];

  add(at: Point, look: Look): Burst {
    const burst = new Burst(at, look);
    if (this.#bursts.push(burst) > MAX_BURSTS) this.#bursts.shift();
    return burst;
  }

  draw(pen: Pen, nowMs: number): void {
    this.#bursts = this.#bursts.filter((burst) => burst.draw(pen, nowMs));
    pen.globalAlpha = 1;
  }
}
