import { slab, table } from "rollroom";

export const world = slab({ ants: table(100, { x: "f32" }) });

export class Ship {
  x = 0;
}
export class World {
  wave = 1;
  boss: string | undefined = "Kraken";
  scores = new Map([[1, 0.5]]);
  ships = [new Ship()];
}
export type Grid = Map<number, Ship>;
export const buildGrid = (ships: Ship[]): Grid => new Map(ships.map((ship) => [ship.x, ship]));
export type Vector3 = { x: number; y: number; z: number };
export declare const floorGeometry: never;
