// Everything on the canvas, in the field's units.
import game, { type Shot } from "../game.ts";
import { along, HEIGHT, type Point, RADIUS, rayToWall, WALLS, WIDTH } from "../rules/field.ts";
import { FULL_HEALTH, RELOAD_FRAMES, type Runner, teamOf } from "../rules/runners.ts";

export const canvas = document.querySelector("canvas") as HTMLCanvasElement;
const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
const TURN = 2 * Math.PI;
const GOLD = "#ffe066";
const colorOf = (runner: { slot: number }): string => (teamOf(runner) ? "#ff6b8b" : "#3fd8ff");

function stroke(color: string, width: number, path: () => void, dash: number[] = []): void {
  Object.assign(pen, { strokeStyle: color, lineWidth: width, lineCap: "round" });
  pen.setLineDash(dash);
  pen.beginPath();
  path();
  pen.stroke();
}

const line = (from: Point, to: Point) => (): void => {
  pen.moveTo(from.x, from.y);
  pen.lineTo(to.x, to.y);
};

const arc =
  ({ x, y }: Point, radius: number, share = 1) =>
  (): void =>
    pen.arc(x, y, radius, -TURN / 4, (share - 1 / 4) * TURN);

function label(text: string, { x, y }: Point, color: string): void {
  // Text keeps its size on a small screen.
  const size = Math.max(14, (10 * WIDTH) / canvas.clientWidth);
  Object.assign(pen, { fillStyle: color, font: `600 ${size}px system-ui`, textAlign: "center" });
  pen.fillText(text, x, y);
}

/** Starts a picture. */
export function paintField(): void {
  const width = Math.round(canvas.clientWidth * Math.min(devicePixelRatio, 2));
  if (canvas.width !== width) Object.assign(canvas, { width, height: (width * HEIGHT) / WIDTH });
  pen.setTransform(width / WIDTH, 0, 0, width / WIDTH, 0, 0);
  pen.clearRect(0, 0, WIDTH, HEIGHT);
  for (const { x, y, width, height } of WALLS) {
    pen.fillStyle = "#0008";
    pen.fillRect(x + 5, y + 8, width, height);
    stroke("#7f8fd0", 4, () => pen.roundRect(x, y, width, height, 3));
    pen.fillStyle = "#2a3360";
    pen.fill();
  }
}

/** The line of a runner's next shot, and how far the reload has come. */
export function paintSight(runner: Runner): void {
  const end = along(runner, runner.aim, rayToWall(runner, runner.aim));
  const loaded = Math.min(1, 1 - (runner.reloadedAt - runner.frame) / RELOAD_FRAMES);
  stroke(loaded < 1 ? "#fff2" : "#fff8", 2, line(runner, end), [2, 9]);
  stroke("#fffc", 2, arc(runner, RADIUS + 7, Math.max(0, loaded)));
}

export function paintRunner(runner: Runner, name: string): void {
  const color = colorOf(runner);
  if (!runner.health) {
    stroke(`${color}50`, 3, arc(runner, RADIUS - 4), [3, 8]);
    return;
  }
  stroke(`${color}18`, 22, arc(runner, RADIUS));
  stroke(color, 4, arc(runner, RADIUS - 2));
  pen.fillStyle = runner.health === FULL_HEALTH ? color : "#141a33";
  pen.fill();
  stroke("#fff", 6, line(along(runner, runner.aim, 5), along(runner, runner.aim, RADIUS + 10)));
  label(name, along(runner, -TURN / 4, RADIUS + 14), color);
}

/** `age` goes from 0 to 1 as the rail fades. */
export function paintRail({ from, to }: Shot, age: number): void {
  pen.globalAlpha = Math.max(0, 1 - age);
  stroke(`${colorOf(from)}40`, 10 + 22 * age, line(from, to));
  stroke(colorOf(from), 6, line(from, to));
  stroke("#fff", 2, line(from, to));
  stroke(colorOf(from), 3, arc(to, 5 + 26 * age));
  pen.globalAlpha = 1;
}

export function paintHitMarker({ to, kills }: Shot, age: number): void {
  const gap = 12 + 12 * age;
  pen.globalAlpha = Math.max(0, 1 - age * age);
  for (const angle of [1, 3, 5, 7].map((eighths) => (eighths * TURN) / 8)) {
    stroke(kills ? GOLD : "#fff", 5, line(along(to, angle, gap), along(to, angle, gap + 16)));
  }
  pen.globalAlpha = 1;
}

/** Where the shot was judged against each target, tied to where that target really was. */
export function paintRewound({ from, to, targets }: Shot): void {
  stroke(`${GOLD}60`, 1.5, line(from, to));
  for (const { seen, present } of targets) {
    stroke(GOLD, 2, arc(seen, RADIUS), [5, 5]);
    stroke(GOLD, 1.5, line(seen, present));
    stroke(GOLD, 3, arc(present, 2));
    label(
      `${Math.round(((present.frame - seen.frame) * 1000) / game.tickRate)} ms ago`,
      along(seen, TURN / 4, RADIUS + 22),
      GOLD,
    );
  }
}
