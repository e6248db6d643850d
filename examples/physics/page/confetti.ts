import type { Point } from "../rules/types.ts";
import { at, box, type Pen } from "./pen.ts";

const MAX_BITS = 400;
const LIFE_MS = 900;
const RING_MS = 220;

interface Bit extends Point {
  vx: number;
  vy: number;
  colour: string;
  bornMs: number;
}

/** What flies about for show. It is no part of the state, so it may use the clock and real chance. */
export class Confetti {
  #bits: Bit[] = [];
  #rings: (Point & { radius: number; bornMs: number })[] = [];

  burst({ x, y }: Point, colour: string, count: number, speed: number): void {
    const bits = Array.from({ length: count }, (): Bit => {
      const [angle, pace] = [2 * Math.PI * Math.random(), speed * Math.random()];
      const [vx, vy] = [pace * Math.cos(angle), pace * (0.5 + Math.sin(angle))];
      return { x, y, vx, vy, colour, bornMs: performance.now() };
    });
    this.#bits = [...this.#bits, ...bits].slice(-MAX_BITS);
  }

  ring({ x, y }: Point, radius: number): void {
    this.#rings = [...this.#rings, { x, y, radius, bornMs: performance.now() }].slice(-MAX_BITS);
  }

  draw(pen: Pen): void {
    const nowMs = performance.now();
    this.#bits = this.#bits.filter(({ bornMs }) => nowMs - bornMs < LIFE_MS);
    this.#rings = this.#rings.filter(({ bornMs }) => nowMs - bornMs < RING_MS);
    for (const { x, y, vx, vy, colour, bornMs } of this.#bits) {
      const age = (nowMs - bornMs) / 1000;
      const size = 0.16 * (1 - (nowMs - bornMs) / LIFE_MS);
      const pose = { x: x + vx * age, y: y + (vy - 5 * age) * age, angle: 3 * vx * age };
      at(pen, pose, () => box(pen, colour, size, size / 2));
    }
    for (const { x, y, radius, bornMs } of this.#rings) {
      const done = (nowMs - bornMs) / RING_MS;
      pen.beginPath();
      pen.arc(x, y, radius * (0.5 + done / 2), 0, 2 * Math.PI);
      Object.assign(pen, { strokeStyle: "#fffc", lineWidth: 0.3 * (1 - done) }).stroke();
    }
  }
}
