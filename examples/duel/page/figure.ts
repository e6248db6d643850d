import { ATTACKS } from "../rules/attacks.ts";
import type { Fighter } from "../rules/types.ts";
import { type Point, poseOf } from "./poses.ts";

type Pen = CanvasRenderingContext2D;

const INK = "#1a0f2b";
const SKIN = "#f7c9a0";
const COLORS = [
  { cloth: "#f4f1ff", shade: "#b9b2dc", band: "#27c2f0" },
  { cloth: "#ff4d5e", shade: "#b82c50", band: "#ffd166" },
] as const;

function line(pen: Pen, points: Point[], width: number, color: string, outline = 5): void {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  for (const [lineWidth, strokeStyle] of [
    [width + outline, INK],
    [width, color],
  ]) {
    Object.assign(pen, { lineWidth, strokeStyle }).stroke();
  }
}

const dot = (pen: Pen, [x, y]: Point, radius: number, color: string, outline?: number): void =>
  line(
    pen,
    [
      [x, y],
      [x + 0.01, y],
    ],
    2 * radius,
    color,
    outline,
  );

/** The elbow or knee between two points. The sign of `bone`, its length, says which way it bends. */
function joint([ax, ay]: Point, [bx, by]: Point, bone: number): Point {
  const length = Math.hypot(bx - ax, by - ay);
  const out = (Math.sign(bone) * Math.sqrt(Math.max(0, bone ** 2 - length ** 2 / 4))) / length;
  return [(ax + bx) / 2 - (by - ay) * out, (ay + by) / 2 + (bx - ax) * out];
}

export function paintFighter(pen: Pen, fighter: Fighter, nowMs: number): void {
  const { cloth, shade, band } = COLORS[fighter.slot ? 1 : 0];
  const [hip, neck, frontHand, backHand, frontFoot, backFoot] = poseOf(fighter, nowMs);
  const shoulder: Point = [neck[0], neck[1] - 8];
  const arm = (hand: Point, color: string): void => {
    line(pen, [shoulder, joint(shoulder, hand, -32), hand], 15, color);
    dot(pen, hand, 10, band);
  };
  const leg = (foot: Point, color: string): void => {
    line(pen, [foot, [foot[0] + 12, foot[1] - 1]], 11, SKIN);
    const [kneeX, kneeY] = joint(hip, foot, 41);
    line(pen, [hip, [kneeX, Math.max(11, kneeY)], [foot[0], foot[1] + 7]], 21, color);
  };
  pen.save();
  pen.translate(fighter.x, 0);
  pen.fillStyle = "#12081f66";
  pen.beginPath();
  pen.ellipse(0, -2, 56 - fighter.y / 8, 9, 0, 0, 2 * Math.PI);
  pen.fill();
  pen.translate(0, fighter.y);
  pen.scale(fighter.facing, 1);
  arm(backHand, shade);
  leg(backFoot, shade);
  leg(frontFoot, cloth);
  line(pen, [hip, shoulder], 34, cloth);

  // The belt and the head lean with the spine.
  const lean = Math.atan2(hip[0] - neck[0], neck[1] - hip[1]);
  const leaning = ([x, y]: Point, paint: () => void): void => {
    pen.save();
    pen.translate(x, y);
    pen.rotate(lean);
    paint();
    pen.restore();
  };
  leaning(hip, () =>
    line(
      pen,
      [
        [-16, 6],
        [16, 6],
        [20, -12],
      ],
      6,
      INK,
      1,
    ),
  );
  leaning(neck, () => {
    const flutter = 5 * Math.sin(nowMs / 110 + fighter.slot);
    line(
      pen,
      [
        [-14, 28],
        [-30, 24 - flutter],
        [-46, 24 + flutter],
      ],
      5,
      band,
      3,
    );
    dot(pen, [-2, 27], 16, INK);
    dot(pen, [2, 20], 16, SKIN);
    line(
      pen,
      [
        [-14, 28],
        [17, 28],
      ],
      6,
      band,
      3,
    );
    line(
      pen,
      [
        [8, 19],
        [13, fighter.action === "hurt" ? 20 : 17],
      ],
      3,
      INK,
      0,
    );
  });
  arm(frontHand, cloth);
  pen.restore();
}

export function paintFireball(pen: Pen, { fireball, slot }: Fighter): void {
  if (!fireball) return;
  const { band } = COLORS[slot ? 1 : 0];
  for (let behind = 6; behind >= 0; behind--) {
    const x = fireball.x - 1.6 * behind * fireball.vx;
    pen.globalAlpha = 1 - behind / 7;
    pen.fillStyle = behind ? band : "#fff";
    pen.beginPath();
    pen.arc(
      x,
      ATTACKS.fireball.height + Math.sin(x / 9) * behind,
      behind ? 29 - 3 * behind : 16,
      0,
      2 * Math.PI,
    );
    pen.fill();
  }
  pen.globalAlpha = 1;
}
