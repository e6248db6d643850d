// The camera, the stage and the sparks. The pen works in the rules' own units.
import { WALL_X } from "../rules/fighter.ts";
import type { Fighter, Hit } from "../rules/types.ts";
import { byId } from "./dom.ts";
import { paintFighter, paintFireball } from "./figure.ts";

export interface Spark extends Hit {
  readonly atMs: number;
}

const SPARK_MS = 280;
const GLIDE_MS = 160;
const FAR = 3000;
const RIDGES = [
  { color: "#a4477d", height: 150, drift: 0.8 },
  { color: "#6c2f6e", height: 100, drift: 0.6 },
  { color: "#42215a", height: 58, drift: 0.35 },
];

const canvas = byId<HTMLCanvasElement>("scene");
const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
const calm = matchMedia("(prefers-reduced-motion: reduce)");
const camera = { x: 0, width: 600, atMs: 0 };

/** It glides, so a rollback that moves a fighter does not jolt the whole picture. */
function aimCamera(fighters: readonly Fighter[], shake: number, nowMs: number): void {
  const xs = fighters.length > 1 ? fighters.map(({ x }) => x) : [-130, 130];
  const [left, right] = [Math.min(...xs), Math.max(...xs)];
  const share = 1 - Math.exp((camera.atMs - nowMs) / GLIDE_MS);
  camera.atMs = nowMs;
  camera.x += ((left + right) / 2 - camera.x) * share;
  camera.width += (Math.max(440, right - left + 220) - camera.width) * share;
  const ratio = Math.min(2, devicePixelRatio);
  const [width, height] = [canvas.clientWidth * ratio, canvas.clientHeight * ratio].map(
    Math.round,
  ) as [number, number];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const scale = Math.min(width / camera.width, height / 480);
  const floor = height * (height > width ? 0.64 : 0.85);
  pen.setTransform(scale, 0, 0, -scale, width / 2 - (camera.x + shake) * scale, floor);
  pen.lineCap = pen.lineJoin = "round";
}

function fill(style: string | CanvasGradient, x: number, y: number, w: number, h: number): void {
  pen.fillStyle = style;
  pen.fillRect(x, y, w, h);
}

function fade(fromY: number, toY: number, ...colors: string[]): CanvasGradient {
  const gradient = pen.createLinearGradient(0, fromY, 0, toY);
  for (const [i, color] of colors.entries()) gradient.addColorStop(i / (colors.length - 1), color);
  return gradient;
}

function paintStage(): void {
  fill(fade(60, 480, "#ffb86b", "#f0647c", "#6a2f85", "#1d1240"), -FAR, 0, 2 * FAR, FAR);
  pen.fillStyle = "#ffe9b0";
  pen.beginPath();
  pen.arc(0.9 * camera.x, 190, 92, 0, 2 * Math.PI);
  pen.fill();
  for (const { color, height, drift } of RIDGES) {
    pen.fillStyle = color;
    pen.beginPath();
    pen.moveTo(-FAR, 0);
    for (let x = -FAR / 2; x <= FAR / 2; x += 60) {
      const peak = 0.3 * Math.sin(x / 130 + height) + 0.14 * Math.sin(x / 37 + height);
      pen.lineTo(x + drift * camera.x, height * (1 + peak));
    }
    pen.lineTo(FAR, 0);
    pen.fill();
  }
  fill(fade(-130, 24, "#1a0f2b", "#7a3f52"), -FAR, -FAR, 2 * FAR, FAR + 24);
  fill("#ffb86b88", -FAR, 22, 2 * FAR, 2);
  pen.beginPath();
  for (let x = -FAR / 2; x <= FAR / 2; x += 70) {
    pen.moveTo(x, 22);
    pen.lineTo(x + 1.6 * (x - camera.x), -300);
  }
  Object.assign(pen, { lineWidth: 1.5, strokeStyle: "#1a0f2b55" }).stroke();
  // A lantern on a post marks each end of the stage.
  for (const x of [-WALL_X - 60, WALL_X + 60]) {
    fill("#241234", x - 7, 10, 14, 200);
    fill("#ffd166", x - 17, 210, 34, 40);
    for (const [y, half] of [
      [204, 22],
      [250, 30],
      [258, 14],
    ] as const) {
      fill("#241234", x - half, y, 2 * half, 8);
    }
  }
}

function paintSpark({ x, y, blocked }: Spark, age: number): void {
  const size = blocked ? 40 : 76;
  pen.beginPath();
  for (let ray = 0; ray < 10; ray++) {
    const [cos, sin] = [Math.cos(2.4 * ray + x), Math.sin(2.4 * ray + x)];
    pen.moveTo(x + cos * size * age, y + sin * size * age);
    pen.lineTo(x + cos * size * (0.4 + 0.7 * age), y + sin * size * (0.4 + 0.7 * age));
  }
  Object.assign(pen, {
    lineWidth: 7 * (1 - age),
    strokeStyle: blocked ? "#8fe3ff" : "#fff6c9",
  }).stroke();
}

export function paintScene(
  fighters: readonly Fighter[],
  sparks: Set<Spark>,
  shakes: boolean,
): void {
  const nowMs = performance.now();
  aimCamera(fighters, shakes && !calm.matches ? 3 * Math.sin(nowMs / 9) : 0, nowMs);
  paintStage();
  for (const fighter of fighters) paintFighter(pen, fighter, nowMs);
  for (const fighter of fighters) paintFireball(pen, fighter);
  for (const spark of sparks) {
    const age = (nowMs - spark.atMs) / SPARK_MS;
    if (age < 1) paintSpark(spark, age);
    else sparks.delete(spark);
  }
}
