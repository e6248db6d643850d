/** Metrics by name, less the prefix. One that ends in `_total` is a counter, and any other a gauge. */
export type Readings = Record<string, readonly [help: string, value: number]>;
