export const SLAB = "Rollroom, slab";
export const SLAB_AT_20 = "Rollroom, 20 sends a second";
export const PLAIN = "Rollroom, plain";
export const COMPILED = "Rollroom, plain, compiled";
export const NO_ENTITIES = "Rollroom, no entities";
export const OBJECT_STEPS = "The steps alone";
export const FLOOR = "Floor";
export const COLYSEUS = "Colyseus";
export const NETPLAYJS = "netplayjs";
export const ROLLBACK_NETCODE = "rollback-netcode";

export const MEASURES = {
  down: "Bytes a second to each client",
  up: "Bytes a second from each client",
  cpu: "Room CPU, ms a second",
  frames: "Frames a second that the room kept up, of 60",
  rollback: "8-frame rollback, µs",
  plain: "8-frame rollback of plain objects, µs",
  match: "CPU of a room and two players at 100 ms, µs a frame",
  hash: "Hash of a plain state, µs",
  join: "Late join on loopback, ms",
  memory: "Memory of a client, kB",
  garbage: "Bytes allocated by an 8-frame rollback",
};

export type Measure = keyof typeof MEASURES;

/** By the number of entities. */
export type Series = Record<number, number>;

/** By measure, then by contender. A run of some parts leaves the others' measures out. */
export type Results = { [M in Measure]?: Record<string, Series> };

/** Three significant digits, which is more than two runs agree on. */
export const format = (value: number): string =>
  value.toLocaleString("en", { maximumSignificantDigits: 3 });
