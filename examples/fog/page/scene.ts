import { type Light, lightsOf, moonIsUp } from "../rules/light.ts";
import type { Point, State } from "../rules/types.ts";
import { CAMP, clamp, distance, HEIGHT, WIDTH } from "../rules/wood.ts";
import { Bursts, type Room } from "./bursts.ts";
import { drawEmber, drawFire, drawWalker, drawWraith } from "./draw-figures.ts";
import { clipToLight, drawTree, paintGround } from "./draw-wood.ts";
import { glow, newPen, type Pen } from "./pen.ts";

/** On a small screen the wood scrolls, and does not shrink below this. */
const MIN_ZOOM = 0.7;
/** Light is soft, so few pixels do, and its edges blur as they are stretched. */
const LIGHT_SCALE = 0.4;
const MOONRISE_MS = 250;

/** Draws all that is in the state. The darkness hides nothing: what is in it was never sent. */
export class Scene {
  readonly #pen: Pen;
  readonly #room: Room;
  readonly #bursts: Bursts;
  readonly #ground = paintGround();
  readonly #lighting = newPen();
  #moonlight = 0;
  #drawnAtMs = 0;

  constructor(canvas: HTMLCanvasElement, room: Room) {
    this.#pen = canvas.getContext("2d") as Pen;
    this.#room = room;
    this.#bursts = new Bursts(room);
    Object.assign(this.#lighting.canvas, {
      width: WIDTH * LIGHT_SCALE,
      height: HEIGHT * LIGHT_SCALE,
    });
    this.#lighting.scale(LIGHT_SCALE, LIGHT_SCALE);
  }

  draw(state: State, nowMs: number): void {
    const pen = this.#pen;
    const { playerId } = this.#room;
    const seconds = nowMs / 1000;
    const ease = 1 - Math.exp((this.#drawnAtMs - nowMs) / MOONRISE_MS);
    this.#moonlight += ease * (+moonIsUp(state) - this.#moonlight);
    this.#drawnAtMs = nowMs;
    const lights = lightsOf(state, playerId);

    this.#aim(state.walkers.get(playerId ?? NaN) ?? CAMP);
    pen.drawImage(this.#ground, 0, 0);
    pen.globalCompositeOperation = "multiply";
    pen.drawImage(this.#light(state, lights), 0, 0, WIDTH, HEIGHT);
    pen.globalCompositeOperation = "source-over";
    for (const tree of state.trees) {
      const lit = lights.map((light) => 1.5 * (1 - distance(light, tree) / (1.1 * light.reach)));
      drawTree(pen, tree, Math.min(1, Math.max(0.5 * this.#moonlight, ...lit)));
    }
    for (const fire of state.fires) drawFire(pen, fire, state.frame, seconds);
    for (const ember of state.embers) drawEmber(pen, ember, seconds);
    for (const wraith of state.wraiths) drawWraith(pen, wraith, seconds);
    for (const walker of state.walkers.values()) drawWalker(pen, walker, state.frame, seconds);
    this.#bursts.draw(pen);
  }

  /** Clears the canvas, and has the pen draw in the wood's units with `focus` in sight. */
  #aim(focus: Point): void {
    const pen = this.#pen;
    const { canvas } = pen;
    const density = Math.min(2, devicePixelRatio);
    const width = Math.round(canvas.clientWidth * density);
    const height = Math.round(canvas.clientHeight * density);
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const zoom = Math.max(MIN_ZOOM * density, Math.min(width / WIDTH, height / HEIGHT));
    const offset = (screen: number, wood: number, at: number): number => {
      const spare = screen - zoom * wood;
      return spare >= 0 ? spare / 2 : clamp(screen / 2 - zoom * at, spare, 0);
    };
    pen.resetTransform();
    pen.clearRect(0, 0, width, height);
    pen.translate(offset(width, WIDTH, focus.x), offset(height, HEIGHT, focus.y));
    pen.scale(zoom, zoom);
  }

  #light(state: State, lights: Light[]): HTMLCanvasElement {
    const pen = this.#lighting;
    const moon = this.#moonlight;
    pen.fillStyle = `rgb(${26 + 110 * moon} ${32 + 135 * moon} ${88 + 167 * moon})`;
    pen.fillRect(0, 0, WIDTH, HEIGHT);
    for (const light of lights) {
      pen.save();
      clipToLight(pen, light, state.trees);
      glow(pen, light, 1.05 * light.reach, "#ffe9c4", 0.4);
      pen.restore();
    }
    return pen.canvas;
  }
}
