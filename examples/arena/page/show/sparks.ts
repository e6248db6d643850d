import { PILLARS } from "../../rules/field.ts";
import type { Effects, Ship } from "../../rules/types.ts";
import type { Camera } from "./camera.ts";
import { colorOf, PRIZE_COLORS } from "./palette.ts";
import type { Burst, Particles } from "./particles.ts";
import type { Source } from "./source.ts";

/**
 * Turns effects into particles. `drawn` finds a ship where it was last drawn, which for another
 * player is a little behind where the effect happened. Returns a function that stops it.
 */
export function showEffects(
  source: Source,
  particles: Particles,
  camera: Camera,
  drawn: (id: number) => Ship | undefined,
): () => void {
  const on = <Name extends keyof Effects>(name: Name, play: (data: Effects[Name]) => Burst[]) =>
    source.onEffect(name, {
      play,
      cancel(bursts) {
        for (const burst of bursts) burst.cancel();
      },
    });

  const stops = [
    on("fired", (fired) => {
      const ship = drawn(fired.ship);
      if (!ship) return [];
      const muzzle = { x: ship.x + 26 * Math.cos(ship.aim), y: ship.y + 26 * Math.sin(ship.aim) };
      return [particles.add(muzzle, { color: colorOf(ship), lifeMs: 110, reach: 24, flash: true })];
    }),
    on("struck", (struck) => {
      const ship = drawn(struck.ship);
      const color = colorOf(ship);
      if (struck.what === "wall") {
        return [particles.add(struck, { color, lifeMs: 320, reach: 28, sparks: 6 })];
      }
      if (struck.what === "shield") {
        return [particles.add(struck, { color: "#ffffff", lifeMs: 300, reach: 44, ring: true })];
      }
      if (struck.ship === source.playerId) camera.shake(7);
      return [
        particles.add(ship ?? struck, { color, lifeMs: 450, reach: 64, sparks: 14 }),
        particles.add(ship ?? struck, { color: "#ffffff", lifeMs: 140, reach: 44, flash: true }),
      ];
    }),
    on("wrecked", (wrecked) => {
      const ship = drawn(wrecked.ship);
      const [at, color] = [ship ?? wrecked, colorOf(ship)];
      camera.shake([wrecked.ship, wrecked.by].includes(source.playerId ?? NaN) ? 14 : 3);
      return [
        particles.add(at, { color, lifeMs: 1000, reach: 160, sparks: 48, ring: true, flash: true }),
        particles.add(at, { color: "#ffffff", lifeMs: 550, reach: 90, sparks: 18, flash: true }),
        particles.add(at, {
          color: colorOf(drawn(wrecked.by)),
          lifeMs: 1100,
          reach: 0,
          text: "+1",
        }),
      ];
    }),
    on("collected", (pickup) => {
      const [color, text] = [PRIZE_COLORS[pickup.prize], pickup.prize.toUpperCase()];
      return [
        particles.add(pickup, { color, text, lifeMs: 800, reach: 60, sparks: 10, ring: true }),
      ];
    }),
    on("stance", ({ id, to }) => {
      const ship = drawn(Number(id));
      if (!ship || to !== "dashing") return [];
      return [particles.add(ship, { color: colorOf(ship), lifeMs: 350, reach: 56, ring: true })];
    }),
    on("victory", (winner) =>
      PILLARS.map((pillar) =>
        particles.add(pillar, { color: colorOf(winner), lifeMs: 2200, reach: 280, sparks: 70 }),
      ),
    ),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}
