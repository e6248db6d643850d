import { type Beacon, BLAST_RADIUS, HEIGHT, REACH, RECHARGE, type State, WIDTH } from "../game.ts";

/** Red, green and blue, by a mote's `owner`. */
const COLOURS = [
  [58, 68, 116],
  [40, 190, 235],
  [245, 110, 50],
  [130, 225, 60],
  [235, 70, 180],
  [240, 205, 50],
  [150, 110, 250],
  [50, 225, 165],
  [240, 60, 70],
];
const pixelOf = (colour: number[]): number =>
  new Int32Array(Uint8Array.of(...colour, 255).buffer)[0] as number;
const PIXELS = Int32Array.from(COLOURS, pixelOf);
const BACKGROUND = pixelOf([4, 5, 16]);
const WAVE_FRAMES = 8;

export const colourOf = (slot: number): string => `rgb(${COLOURS[slot + 1]})`;

/** Writes each mote straight into an image: a canvas call for each would take whole frames. */
export class Painter {
  readonly #context: CanvasRenderingContext2D;
  readonly #image = new ImageData(WIDTH, HEIGHT);
  readonly #pixels = new Int32Array(this.#image.data.buffer);

  constructor(canvas: HTMLCanvasElement) {
    canvas.width = WIDTH;
    canvas.height = HEIGHT;
    this.#context = canvas.getContext("2d", { alpha: false }) as CanvasRenderingContext2D;
  }

  /** `back` is how far to draw everything back along its last step, from 0 to 1. */
  draw({ swarm: { motes }, beacons }: State, back: number, playerId: number | null): void {
    const { x, y, vx, vy, owner } = motes.columns;
    const pixels = this.#pixels;
    pixels.fill(BACKGROUND);
    for (let i = 0, { count } = motes; i < count; i++) {
      const column = ((x[i] as number) - back * (vx[i] as number)) | 0;
      const row = ((y[i] as number) - back * (vy[i] as number)) | 0;
      pixels[row * WIDTH + column] = PIXELS[owner[i] as number] as number;
    }
    this.#context.putImageData(this.#image, 0, 0);
    beacons.forEach((beacon, slot) => {
      if (beacon) this.#drawBeacon(beacon, back, colourOf(slot), beacon.playerId === playerId);
    });
  }

  #drawBeacon({ x, y, vx, vy, charge }: Beacon, back: number, colour: string, mine: boolean): void {
    const context = this.#context;
    const ring = (radius: number, style: string, width: number, share = 1): void => {
      context.beginPath();
      context.arc(x - back * vx, y - back * vy, radius, -Math.PI / 2, Math.PI * (2 * share - 0.5));
      context.strokeStyle = style;
      context.lineWidth = width;
      context.stroke();
    };
    ring(7, "#040510", 14);
    ring(5, colour, 10);
    ring(REACH, mine ? "#fff" : colour, mine ? 3 : 1.5, charge / RECHARGE);
    const wave = (charge + 1 - back) / WAVE_FRAMES;
    if (wave < 1) ring(BLAST_RADIUS * wave, colour, 8 * (1 - wave));
  }
}
