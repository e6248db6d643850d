import type { Light } from "../rules/light.ts";
import type { Tree } from "../rules/types.ts";
import { CAMP, CAMP_RADIUS, distance, HEIGHT, WIDTH } from "../rules/wood.ts";
import { around, disc, glow, newPen, type Pen, TURN } from "./pen.ts";

const GRASS = ["#55713a", "#3a5530", "#6b8040", "#8a7a3c"];

/** The ground as it looks in full light. It never changes, so it is painted once. */
export function paintGround(): HTMLCanvasElement {
  const pen = newPen();
  Object.assign(pen.canvas, { width: WIDTH, height: HEIGHT });
  const somewhere = () => ({ x: WIDTH * Math.random(), y: HEIGHT * Math.random() });
  pen.fillStyle = "#465f34";
  pen.fillRect(0, 0, WIDTH, HEIGHT);
  for (let i = 0; i < 90; i++) glow(pen, somewhere(), 50 + (i % 7) * 12, `${GRASS[i % 4]}90`);
  pen.lineWidth = 1.5;
  for (let i = 0; i < 2400; i++) {
    const { x, y } = somewhere();
    pen.strokeStyle = GRASS[i % 4] as string;
    pen.beginPath();
    pen.moveTo(x - 2, y - 5);
    pen.lineTo(x, y);
    pen.lineTo(x + 3, y - 6);
    pen.stroke();
  }
  glow(pen, CAMP, 1.4 * CAMP_RADIUS, "#9a7444", 0.65);
  for (let i = 0; i < 26; i++)
    disc(pen, around(CAMP, (TURN * i) / 26, CAMP_RADIUS), 3 + (i % 3) / 2, "#d8c9a8");
  return pen.canvas;
}

/** Narrows what can be drawn to the places that no tree hides from `light`. */
export function clipToLight(pen: Pen, light: Light, trees: Tree[]): void {
  for (const tree of trees) {
    const gap = distance(light, tree);
    if (gap - tree.radius > light.reach) continue;
    const bearing = Math.atan2(tree.y - light.y, tree.x - light.x);
    const spread = Math.asin(Math.min(1, tree.radius / gap));
    const [left, right] = [bearing - spread, bearing + spread];
    const edge = gap * Math.cos(spread);
    // All the way round but for the shadow's wedge, which is lit only as far as the trunk.
    pen.beginPath();
    pen.arc(light.x, light.y, 2 * light.reach, right, left + TURN);
    for (const { x, y } of [around(light, left, edge), around(light, right, edge)])
      pen.lineTo(x, y);
    pen.clip();
  }
}

/** `brightness` is from 0 to 1. */
export function drawTree(pen: Pen, tree: Tree, brightness: number): void {
  const { radius } = tree;
  for (let tier = 0; tier < 3; tier++) {
    const size = radius * (1.18 - 0.33 * tier);
    const hue = 205 - 75 * brightness;
    pen.fillStyle = `hsl(${hue} 36% ${9 + 2.5 * tier + (8 + 6 * tier) * brightness}%)`;
    pen.beginPath();
    for (let i = 0; i < 22; i++) {
      const { x, y } = around(tree, tree.x + tier + (TURN * i) / 22, size * (i % 2 ? 0.8 : 1));
      pen.lineTo(x, y);
    }
    pen.fill();
  }
}
