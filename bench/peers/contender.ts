// What the files in contenders/ export. Each export runs in a process of its own, so that none
// meets another's garbage or compiled code.

/** Where to find an export: a file of contenders/, and a name in it. */
export type Address = readonly [file: string, name: string];

/** Sets up an operation. What it returns runs it once, and gives its cost. */
export type Trial = (entities: number) => Promise<() => number>;

/** A server and its clients, on real sockets. */
export interface Netcode {
  /** Listens on loopback, with one room. `frame` counts the steps that the room has run. */
  serve(entities: number): Promise<{ url: string; frame(): number }>;
  /**
   * Resolves once the player has the state, to a function that sends a direction. An `idle` client
   * puts the same bytes on the wire and otherwise works as little as it can, to spare the machine.
   */
  join(url: string, entities: number, idle: boolean): Promise<(direction: number) => void>;
}

export function microsecondsOf(operation: () => unknown): number {
  const startMs = performance.now();
  operation();
  return 1000 * (performance.now() - startMs);
}
