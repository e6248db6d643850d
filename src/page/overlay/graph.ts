import { element, heading } from "./dom.ts";
import type { Series } from "./readings.ts";

const SAMPLES = 60;
/** Twice the size that it is shown at, for dense screens. */
const WIDTH = 400;
const HEIGHT = 48;

/** The recent past of one series, newest on the right. */
export class Graph {
  readonly element: HTMLElement;
  readonly series: Series;
  readonly #figure: HTMLElement;
  readonly #canvas = element("canvas", {
    display: "block",
    width: "100%",
    height: `${HEIGHT / 2}px`,
    background: "#ffffff0d",
  });
  #values: number[] = [];

  constructor(series: Series) {
    this.series = series;
    this.#figure = element("span", { color: series.color });
    Object.assign(this.#canvas, { width: WIDTH, height: HEIGHT });
    this.element = element("div", {}, heading(series.label, this.#figure), this.#canvas);
  }

  add(value: number): void {
    const { unit, color, minTop } = this.series;
    this.#values = [...this.#values, value].slice(-SAMPLES);
    this.#figure.textContent = `${value.toFixed(unit === "frames" ? 1 : 0)} ${unit}`;
    const pen = this.#canvas.getContext("2d");
    if (!pen) return;
    const top = Math.max(minTop, ...this.#values);
    const step = WIDTH / (SAMPLES - 1);
    const left = WIDTH - (this.#values.length - 1) * step;
    pen.clearRect(0, 0, WIDTH, HEIGHT);
    pen.beginPath();
    for (const [i, sample] of this.#values.entries()) {
      pen.lineTo(left + i * step, HEIGHT - 2 - (Math.max(0, sample) / top) * (HEIGHT - 4));
    }
    Object.assign(pen, { strokeStyle: color, fillStyle: `${color}33`, lineWidth: 2 });
    pen.stroke();
    pen.lineTo(WIDTH, HEIGHT);
    pen.lineTo(left, HEIGHT);
    pen.fill();
  }
}
