// States whose objects point at each other.
import { checkpointOf, Generator } from "../../src/sim/math/random.ts";

export class Link {}

/** Each cell lists its neighbours, so a walk from the first goes through them all. */
export function boardOf(side) {
  const cells = Array.from({ length: side * side }, () => ({ owner: 0, next: [] }));
  cells.forEach((cell, i) => {
    for (const other of [i % side ? cells[i - 1] : undefined, cells[i - side]]) {
      other?.next.push(cell);
      if (other) cell.next.push(other);
    }
  });
  return { cells };
}

const CONTAINERS = [
  () => ({}),
  () => ({}),
  () => Object.create(null),
  () => new Link(),
  () => [],
  () => new Map(),
  () => new Set(),
];
const LEAVES = [
  ...[0, -0, 1.5, NaN, "", "\ud800", 7n, true, null, undefined].map((leaf) => () => leaf),
  () => ({ x: 1, y: 2 }),
  () => Array(2),
  () => Float32Array.of(1, NaN),
];
/** Enough items that the hash folds the container before its end. */
const LONG = 2100;

/** A chain of `size` containers of every kind, with leaves, holes, and links up and down the chain. */
export function graphOf(seed, size) {
  const random = new Generator().restore(checkpointOf(seed));
  const nodes = Array.from({ length: size }, () => random.pick(CONTAINERS)());
  const linkShare = random.pick([0, 0.02, 0.3]);
  const add = (node, value, count) => {
    if (node instanceof Set) node.add(value);
    else if (node instanceof Map)
      node.set(...(random.int(0, 1) ? [count, value] : [value ?? count, 1]));
    else if (Array.isArray(node)) node[node.length + +!random.int(0, 4)] = value;
    else node[count ? `k${count}` : "id"] = value;
  };
  nodes.forEach((node, i) => {
    const isLong = random.next() < 0.002;
    const count = isLong ? LONG : random.int(1, 4);
    const onward = random.int(0, count - 1);
    for (let at = 0; at < count; at++) {
      if (at === onward) add(node, nodes[i + 1], at);
      else if (isLong) add(node, at / 2, at);
      else add(node, random.next() < linkShare ? random.pick(nodes) : random.pick(LEAVES)(), at);
    }
  });
  return nodes[0];
}

/** Equal for two values only if they have the same contents, order, classes, holes and sharing. */
export function shapeOf(root) {
  const numbers = new Map([[[root], 0]]);
  const name = (value) => {
    if (Object(value) !== value) return `${typeof value} ${Object.is(value, -0) ? "-0" : value}`;
    if (!numbers.has(value)) numbers.set(value, numbers.size);
    return numbers.get(value);
  };
  const lines = [];
  for (const [object] of numbers) {
    const isKeyed = object instanceof Map || object instanceof Set;
    const entries = isKeyed ? [...object.entries()] : Object.entries(object);
    const type = Object.getPrototypeOf(object)?.constructor.name;
    lines.push([type, Array.isArray(object) && object.length, ...entries.flat().map(name)]);
  }
  return JSON.stringify(lines);
}
