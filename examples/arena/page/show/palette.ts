import type { Prize } from "../../rules/types.ts";

const SHIPS = [
  "#3de8ff",
  "#b6ff4d",
  "#ffffff",
  "#6d8dff",
  "#c77dff",
  "#ffd23d",
  "#ff8a3d",
  "#ff4d88",
];

export const NEUTRAL = "#9fb0e0";
export const FONT = "ui-rounded, system-ui, sans-serif";
export const PRIZE_COLORS: Record<Prize, string> = {
  repair: "#52ffa8",
  spread: "#ffe98a",
  rapid: "#8fd0ff",
};

/** A shot can outlast the ship that fired it. */
export const colorOf = (ship: { color: number } | undefined): string =>
  SHIPS[ship?.color ?? -1] ?? NEUTRAL;
