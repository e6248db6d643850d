import type { Ember, Fire, Walker, Wraith } from "../rules/types.ts";
import { FLARE_FRAMES } from "../rules/walkers.ts";
import { BODY_RADIUS } from "../rules/wood.ts";
import { around, cloakOf, disc, EMBER, glow, type Pen, ring, TURN, WRAITH } from "./pen.ts";

export function drawFire(pen: Pen, fire: Fire, frame: number, seconds: number): void {
  const size = fire.litUntil === Infinity ? 15 : 10;
  disc(pen, fire, size + 3, "#59607a");
  disc(pen, fire, size, "#1b1720");
  if (frame >= fire.litUntil) return;
  glow(pen, fire, 4 * size, "#ff8a2a90");
  for (let i = 0; i < 9; i++) {
    const age = (1.3 * seconds + i / 9) % 1;
    const tongue = { x: fire.x + 0.4 * size * Math.sin(7 * i), y: fire.y - 1.9 * size * age };
    disc(pen, tongue, 0.8 * size * (1 - age), `hsl(${52 - 48 * age} 100% ${74 - 24 * age}%)`);
  }
}

export function drawEmber(pen: Pen, ember: Ember, seconds: number): void {
  glow(pen, ember, 19 + 4 * Math.sin(4 * seconds + ember.id), `${EMBER}c0`);
  disc(pen, ember, 4.5, "#fff3c9");
}

export function drawWraith(pen: Pen, wraith: Wraith, seconds: number): void {
  const { heading, hunting, id } = wraith;
  glow(pen, wraith, 36, `${WRAITH}80`);
  for (let i = 6; i >= 0; i--) {
    const sway = 0.3 * Math.sin(7 * seconds + id - 0.7 * i);
    disc(pen, around(wraith, heading + sway, -5 * i), 13 - 1.7 * i, i ? "#1d1438b0" : "#150e2b");
  }
  for (const side of [-0.7, 0.7])
    disc(pen, around(wraith, heading + side, 7), 2.8, hunting ? "#ff4d5e" : "#e6deff");
}

export function drawWalker(pen: Pen, walker: Walker, frame: number, seconds: number): void {
  const cloak = cloakOf(walker.slot);
  disc(pen, walker, BODY_RADIUS + 2, "#10131c");
  disc(pen, walker, BODY_RADIUS, cloak);
  glow(pen, walker, 9, "#fffbe6", 0.4);
  pen.lineWidth = 2;
  const charge = Math.min(1, 1 - (walker.flareReadyAt - frame) / FLARE_FRAMES);
  ring(pen, walker, BODY_RADIUS + 6, charge < 1 ? `${cloak}70` : cloak, charge);
  for (let i = 0; i < walker.embers; i++) {
    const place = around(walker, 2 * seconds + (TURN * i) / walker.embers, 27);
    glow(pen, place, 8, EMBER);
    disc(pen, place, 2.5, "#fff3c9");
  }
}
