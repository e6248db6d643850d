import { leaderOf } from "../../rules/round.ts";
import type { Point, Ship, State } from "../../rules/types.ts";
import { Camera } from "./camera.ts";
import { drawField, drawPickup, drawShots } from "./draw-field.ts";
import { drawDashRing, drawGhost, drawPointer, drawShip } from "./draw-ships.ts";
import { colorOf } from "./palette.ts";
import { Particles } from "./particles.ts";
import type { Pen } from "./pen.ts";
import type { Source } from "./source.ts";
import { showEffects } from "./sparks.ts";

const EXHAUST_EVERY_MS = 30;

/** The match on a canvas. */
export class Scene {
  /** Stops listening for effects. */
  readonly stop: () => void;
  readonly #source: Source;
  readonly #pen: Pen;
  readonly #camera: Camera;
  readonly #particles = new Particles();
  /** The ships as they were last drawn. */
  #ships = new Map<number, Ship>();
  #drawnAtMs = 0;
  #exhaustAtMs = 0;

  constructor(canvas: HTMLCanvasElement, source: Source, { wholeField = false } = {}) {
    this.#camera = new Camera(wholeField);
    this.#source = source;
    this.#pen = canvas.getContext("2d") as Pen;
    this.stop = showEffects(source, this.#particles, this.#camera, (id) => this.#ships.get(id));
  }

  /** The player's ship, in CSS pixels from the canvas's top left. */
  get shipOnScreen(): Point {
    return this.#camera.toScreen(this.#own ?? { x: 0, y: 0 });
  }

  get #own(): Ship | undefined {
    return this.#ships.get(this.#source.playerId ?? NaN);
  }

  /** Draws the source's view, and returns it. `ghost` is a second state to draw in outline. */
  draw(ghost?: State): State {
    const pen = this.#pen;
    const state = this.#source.view();
    const nowMs = performance.now();
    const seconds = (nowMs - this.#drawnAtMs) / 1000;
    this.#drawnAtMs = nowMs;
    this.#ships = state.ships;
    const own = this.#own;
    const leader = leaderOf(state);
    const flying = [...this.#ships.values()].filter((ship) => ship.stance.state !== "wrecked");
    this.#addExhaust(flying, nowMs);

    this.#camera.begin(pen, own ?? leader, seconds);
    pen.lineCap = pen.lineJoin = "round";
    drawField(pen, nowMs);
    for (const pickup of state.pickups) drawPickup(pen, pickup, state.frame, nowMs);
    pen.globalCompositeOperation = "lighter";
    this.#particles.draw(pen, nowMs);
    drawShots(pen, state);
    pen.globalCompositeOperation = "source-over";
    for (const ship of flying) {
      drawShip(pen, ship, ship.id === leader?.id, nowMs);
      const edge = this.#camera.edgeToward(ship);
      if (edge) drawPointer(pen, ship, edge);
    }
    if (own && flying.includes(own)) drawDashRing(pen, own, state.frame);
    if (ghost) drawGhost(pen, ghost, state);
    return state;
  }

  #addExhaust(ships: Ship[], nowMs: number): void {
    if (nowMs < this.#exhaustAtMs) return;
    this.#exhaustAtMs = nowMs + EXHAUST_EVERY_MS;
    for (const ship of ships) {
      const speed = Math.hypot(ship.vx, ship.vy);
      const look = { color: colorOf(ship), lifeMs: 420, reach: 4 + 1.6 * speed, flash: true };
      if (speed > 1) this.#particles.add(ship, look);
    }
  }
}
