import { clamp, HEIGHT, WIDTH } from "../../rules/field.ts";
import type { Point } from "../../rules/types.ts";
import type { Pen } from "./pen.ts";

/** Below this many pixels a unit, the camera follows a ship and does not show the whole field. */
const MIN_SCALE = 0.62;
/** Pixels left around the field, which keep it clear of the scores and of thumbs. */
const MARGIN = { side: 44, top: 90, bottom: 62 };
/** On an upright screen the scores and the chat take this share of the top. */
const UPRIGHT_TOP = 0.34;
/** Sharper than this costs phones more than it shows. */
const MAX_PIXEL_RATIO = 2;

export class Camera {
  readonly #centre: Point = { x: WIDTH / 2, y: HEIGHT / 2 };
  readonly #calm = matchMedia("(prefers-reduced-motion: reduce)");
  #origin: Point = { x: 0, y: 0 };
  #size: Point = { x: 0, y: 0 };
  #scale = 1;
  #shake = 0;
  readonly #wholeField: boolean;

  constructor(wholeField: boolean) {
    this.#wholeField = wholeField;
  }

  shake(pixels: number): void {
    if (!this.#calm.matches) this.#shake = Math.max(this.#shake, pixels);
  }

  /** In CSS pixels from the canvas's top left. */
  toScreen({ x, y }: Point): Point {
    return { x: this.#origin.x + x * this.#scale, y: this.#origin.y + y * this.#scale };
  }

  /** For a point that is out of sight, the nearest one in sight. */
  edgeToward(point: Point): Point | undefined {
    const onScreen = this.toScreen(point);
    const nearest = (axis: "x" | "y"): number => clamp(onScreen[axis], 8, this.#size[axis] - 8);
    if (nearest("x") === onScreen.x && nearest("y") === onScreen.y) return undefined;
    return {
      x: (nearest("x") - this.#origin.x) / this.#scale,
      y: (nearest("y") - this.#origin.y) / this.#scale,
    };
  }

  /** Clears the canvas, and sets `pen` to draw in the field's units. */
  begin(pen: Pen, focus: Point | undefined, seconds: number): void {
    const { canvas } = pen;
    const { clientWidth, clientHeight } = canvas;
    const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    const [width, height] = [Math.round(clientWidth * ratio), Math.round(clientHeight * ratio)];
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });

    const isUpright = !this.#wholeField && clientHeight > 1.3 * clientWidth;
    const top = isUpright ? UPRIGHT_TOP * clientHeight : MARGIN.top;
    const room = { x: clientWidth - 2 * MARGIN.side, y: clientHeight - top - MARGIN.bottom };
    const minScale = this.#wholeField ? 0.1 : MIN_SCALE;
    const scale = Math.max(minScale, Math.min(room.x / WIDTH, room.y / HEIGHT));
    for (const axis of ["x", "y"] as const) {
      const size = axis === "x" ? WIDTH : HEIGHT;
      const half = Math.min(size, room[axis] / scale) / 2;
      const goal = clamp((focus ?? this.#centre)[axis], half, size - half);
      this.#centre[axis] += (goal - this.#centre[axis]) * (1 - Math.exp(-7 * seconds));
    }
    this.#scale = scale;
    this.#size = { x: clientWidth, y: clientHeight };
    this.#origin = {
      x: clientWidth / 2 - this.#centre.x * scale,
      y: top + room.y / 2 - this.#centre.y * scale,
    };
    this.#shake *= Math.exp(-9 * seconds);
    const jolt = (at: number): number => (at + (2 * Math.random() - 1) * this.#shake) * ratio;
    pen.resetTransform();
    pen.clearRect(0, 0, width, height);
    pen.setTransform(
      scale * ratio,
      0,
      0,
      scale * ratio,
      jolt(this.#origin.x),
      jolt(this.#origin.y),
    );
  }
}
