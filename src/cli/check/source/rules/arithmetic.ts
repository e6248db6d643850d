// The approximated arithmetic that the swap of `Math` cannot reach.
import type { Node } from "estree";
import { math } from "../../../../sim/math/scope.ts";
import type { Analysis, Fault } from "../analysis.ts";
import { keyOf, type Tree } from "../tree.ts";

const MAX_DEPTH = 8;

export function constantOf(tree: Tree, node: Node, depth = 0): number {
  const value = tree.valueOf(node);
  const of = (part: Node) => (depth < MAX_DEPTH ? constantOf(tree, part, depth + 1) : NaN);
  if (value.type === "Literal" && typeof value.value === "number") return value.value;
  if (value.type === "UnaryExpression" && value.operator === "-") return -of(value.argument);
  if (value.type === "UnaryExpression" && value.operator === "+") return of(value.argument);
  if (value.type !== "BinaryExpression") return NaN;
  const [a, b] = [of(value.left), of(value.right)];
  return { "+": a + b, "-": a - b, "*": a * b }[value.operator as string] ?? NaN;
}

function isInteger(tree: Tree, node: Node, depth = 0): boolean {
  const is = (part: Node) => depth < MAX_DEPTH && isInteger(tree, part, depth + 1);
  switch (node.type) {
    case "Literal":
      return Number.isInteger(node.value);
    case "UnaryExpression":
      return node.operator === "~" || is(node.argument);
    case "BinaryExpression":
      if (/^([&|^]|<<|>>>?)$/.test(node.operator)) return true;
      return /^[-+*%]$/.test(node.operator) && is(node.left) && is(node.right);
    case "CallExpression":
      return /^Math\.(floor|ceil|round|trunc)$/.test(tree.memberOfGlobal(node.callee) ?? "");
    case "Identifier": {
      // A constant or a counter.
      const variable = tree.variableOf(node);
      const writes = variable?.references.filter((use) => use.isWrite()) ?? [];
      const keepsWhole = (write: Node) =>
        write.type === "UpdateExpression" ||
        (write.type === "VariableDeclarator" && !!write.init && is(write.init));
      return (
        variable?.defs[0]?.type === "Variable" &&
        writes.every(({ identifier }) => keepsWhole(tree.parentOf(identifier as Node)))
      );
    }
    default:
      return false;
  }
}

function isBigInt(tree: Tree, node: Node): boolean {
  const value = tree.valueOf(node);
  if (value.type === "CallExpression") return tree.globalOf(value.callee) === "BigInt";
  return "bigint" in value;
}

/** Engines multiply for a square, and agree on the powers that need no rounding. */
function isExact(tree: Tree, base: Node, exponent: Node): boolean {
  const [x, y] = [constantOf(tree, base), constantOf(tree, exponent)];
  if (y === 2 || isBigInt(tree, base) || isBigInt(tree, exponent)) return true;
  if (x === 2 || x === -1) return isInteger(tree, exponent);
  return y >= 0 && [x, y, math.pow(x, y)].every(Number.isSafeInteger);
}

/** Whether `member` is the `pow` of a call that needs no rounding. */
export function isExactPower(tree: Tree, member: Node): boolean {
  const call = tree.parentOf(member);
  const isPower = call.type === "CallExpression" && keyOf(member) === "pow";
  const [base, exponent] = isPower ? call.arguments : [];
  return !!(base && exponent) && isExact(tree, base, exponent);
}

export function* powers({ tree }: Analysis): Iterable<Fault> {
  for (const at of tree.all("BinaryExpression", "AssignmentExpression")) {
    if (!at.operator.startsWith("**") || isExact(tree, at.left, at.right)) continue;
    yield {
      at,
      rule: "power",
      acrossEngines: true,
      problem: "** is rounded differently by different engines.",
      fix: 'Import math from "rollroom" and use math.pow.',
    };
  }
}

export function* mathAtLoad(analysis: Analysis): Iterable<Fault> {
  const { tree, flow } = analysis;
  const reads = [
    ...tree.all("MemberExpression").map((at) => ({ at, objects: [at.object] })),
    ...tree.all("ObjectPattern").flatMap((pattern) => {
      const objects = flow
        .sourcesOf(pattern)
        .flatMap(({ from, keys }) => (keys.length ? [] : from));
      return pattern.properties.flatMap((at) => (at.type === "Property" ? { at, objects } : []));
    }),
  ];
  for (const { at, objects } of reads) {
    if (!analysis.runs(at, "module", "load")) continue;
    if (!objects.some((object) => tree.globalOf(object) === "Math")) continue;
    const name = keyOf(at);
    if (isExactPower(tree, at)) continue;
    if (name === "random") {
      yield {
        at,
        rule: "math-at-load",
        problem: "Math.random is not seeded while the game loads, and a captured one never is.",
        fix: "Call Math.random in setup or in a frame, and keep what it gives in the state.",
      };
    } else if (name === undefined || Object.hasOwn(math, name)) {
      const member = name ? `.${name}` : "[...]";
      yield {
        at,
        rule: "math-at-load",
        acrossEngines: true,
        problem: `Math${member} is read while the game loads, when it is still the engine's own.`,
        fix: `Import math from "rollroom" and use math${member}.`,
      };
    }
  }
}
