import { differences } from "../../sim/state/diff.ts";
import type { TreeRow } from "../messages.ts";

const MAX_CHILDREN = 100;
const MAX_ROWS = 600;
const MAX_TEXT_LENGTH = 80;
/** Stands for what only the other state has. */
const MISSING = Symbol();

const isContainer = (value: unknown): value is object => typeof value === "object" && !!value;

function sizeOf(value: object): number {
  if (value instanceof Map || value instanceof Set) return value.size;
  const isList = Array.isArray(value) || ArrayBuffer.isView(value);
  return isList ? (value as unknown[]).length : Object.keys(value).length;
}

function textOf(value: unknown): string {
  if (value === MISSING) return "(none)";
  if (typeof value === "string") return JSON.stringify(value.slice(0, MAX_TEXT_LENGTH));
  if (!isContainer(value)) return String(value);
  const type = value.constructor?.name;
  return typeof type !== "string" || type === "Object"
    ? `{${sizeOf(value)}}`
    : `${type}(${sizeOf(value)})`;
}

/** The first children, by name. */
function childrenOf(value: unknown): Map<string, unknown> {
  const children = new Map<string, unknown>();
  if (!isContainer(value)) return children;
  const entries =
    Symbol.iterator in value ? (value as Map<unknown, unknown>).entries() : Object.entries(value);
  for (const [key, item] of entries) {
    if (children.size === MAX_CHILDREN) break;
    children.set(isContainer(key) ? `#${children.size}` : String(key), item);
  }
  return children;
}

/** Two states side by side, as the rows of a tree in which the `open` paths are unfolded. */
export function treeRows(a: unknown, b: unknown, open: ReadonlySet<string>): TreeRow[] {
  const rows: TreeRow[] = [];
  function add(name: string, path: string, depth: number, x: unknown, y: unknown): void {
    if (rows.length >= MAX_ROWS) return;
    const size = Math.max(...[x, y].map((value) => (isContainer(value) ? sizeOf(value) : 0)));
    const isOpen = size ? !depth || open.has(path) : undefined;
    const differs = x === MISSING || y === MISSING || differences(x, y, 1).length > 0;
    rows.push({ path, depth, name, values: [textOf(x), textOf(y)], differs, open: isOpen });
    if (!isOpen) return;
    const [inX, inY] = [childrenOf(x), childrenOf(y)];
    const child = (of: typeof inX, key: string): unknown => (of.has(key) ? of.get(key) : MISSING);
    for (const key of new Set([...inX.keys(), ...inY.keys()])) {
      add(key, `${path}/${JSON.stringify(key)}`, depth + 1, child(inX, key), child(inY, key));
    }
    if (size > MAX_CHILDREN) add(`${size - MAX_CHILDREN} more`, `${path}//`, depth + 1, "", "");
  }
  add("state", "", 0, a, b);
  return rows;
}
