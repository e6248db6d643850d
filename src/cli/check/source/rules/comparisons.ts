// Comparisons whose answer depends on the engine, or on whether the state was ever copied.
import type { Node } from "estree";
import type { Analysis, Fault } from "../analysis.ts";
import { OTHER } from "../flow.ts";
import { keyOf, methodCall } from "../tree.ts";
import { constantOf } from "./arithmetic.ts";

const isTest = (node: Node): boolean =>
  node.type === "BinaryExpression" && /^([<>]=?|[=!]==?)$/.test(node.operator);

const ANY_SIGN = [-1, 0, 1];

/** The signs that the value of `node` may have. */
function signsOf(analysis: Analysis, node: Node, seen: readonly Node[] = []): number[] {
  const { tree, flow } = analysis;
  const value = tree.valueOf(node);
  if (seen.includes(value)) return [];
  const of = (part: Node): number[] => signsOf(analysis, part, [...seen, value]);
  const constant = constantOf(tree, value);
  if (!Number.isNaN(constant)) return [Math.sign(constant)];
  switch (value.type) {
    case "ConditionalExpression":
      return [value.consequent, value.alternate].flatMap(of);
    case "LogicalExpression":
      return value.operator === "||"
        ? [...of(value.left).filter(Boolean), ...of(value.right)]
        : ANY_SIGN;
    case "UnaryExpression":
      return value.operator === "-" ? of(value.argument).map((sign) => -sign) : ANY_SIGN;
    case "BinaryExpression": {
      // As in `direction * (a.x < b.x ? -1 : 1)`.
      const order = [value.left, value.right].find((it) => /^[<>]/.test(Object(it).test?.operator));
      return value.operator === "*" && order && !of(order).includes(0) ? [-1, 1] : ANY_SIGN;
    }
    case "CallExpression": {
      const callees = flow.functionsOf(value.callee);
      return callees.length
        ? callees.flatMap((fn) => resultsOf(analysis, fn)).flatMap(of)
        : ANY_SIGN;
    }
    default:
      return ANY_SIGN;
  }
}

/** What a function returns. To run off its end counts as 0, as it does for `sort`. */
function resultsOf({ flow }: Analysis, fn: Node): Node[] {
  const returns = (last: Node | null | undefined): boolean =>
    last?.type === "BlockStatement"
      ? returns(last.body.at(-1))
      : last?.type === "IfStatement"
        ? returns(last.consequent) && returns(last.alternate)
        : last?.type === "ReturnStatement";
  const { body } = Object(fn);
  const runsOff = body.type === "BlockStatement" && !returns(body);
  return [...flow.returnsOf(fn), ...(runsOff ? [{ type: "Literal", value: 0 } as const] : [])];
}

/** As in `a > b ? 1 : -1`, where items that tie are the same, and their order cannot show. */
function comparesWholeItems({ tree }: Analysis, fn: Node): boolean {
  const items = Object(fn).params.map((name: Node) => tree.variableOf(name));
  const tests = tree.all("BinaryExpression").filter((it) => tree.ownerOf(it) === fn && isTest(it));
  const isItem = (side: Node) =>
    side.type === "Identifier" && items.includes(tree.variableOf(side));
  return tests.length > 0 && tests.every(({ left, right }) => isItem(left) && isItem(right));
}

function missingSign(analysis: Analysis, fn: Node): string | undefined {
  const signs = resultsOf(analysis, fn).flatMap((result) => signsOf(analysis, result));
  if (signs.includes(1) !== signs.includes(-1)) {
    return `a number ${signs.includes(1) ? "below" : "above"} 0`;
  }
  return signs.includes(0) || comparesWholeItems(analysis, fn) ? undefined : "0";
}

export function* comparators(analysis: Analysis): Iterable<Fault> {
  const { tree, flow, phases } = analysis;
  const isRandom = (node: Node): boolean => (keyOf(node) ?? Object(node).name) === "random";
  const drawing = new Set(
    tree
      .all("CallExpression")
      .filter((call) => isRandom(call.callee) || isRandom(methodCall(call)?.receiver ?? OTHER))
      .map((call) => tree.ownerOf(call)),
  );
  for (const call of tree.all("CallExpression")) {
    const [at] = call.arguments;
    if (!(at && /^(sort|toSorted)$/.test(methodCall(call)?.name ?? ""))) continue;
    if (flow.functionsOf(call.callee).length) continue;
    const functions = flow.functionsOf(at);
    const common = { at, rule: "comparator", acrossEngines: true };
    if ([...phases.calledBy(functions)].some((fn) => drawing.has(fn))) {
      yield {
        ...common,
        problem: "This comparator is random, and each engine calls it in an order of its own.",
        fix: "Use ctx.random.shuffle.",
      };
    } else if (functions.some((fn) => flow.returnsOf(fn).some(isTest))) {
      yield {
        ...common,
        problem: "This comparator returns a boolean, which engines sort differently by.",
        fix: "Return a number below, at or above zero, such as a.score - b.score.",
      };
    } else {
      const missing = functions.map((fn) => missingSign(analysis, fn)).find(Boolean);
      if (!missing) continue;
      yield {
        ...common,
        problem: `This comparator never returns ${missing}, so engines order ${missing === "0" ? "ties" : "items"} differently.`,
        fix: "Return a number below, at or above zero, such as a.score - b.score.",
      };
    }
  }
}

export function* identity(analysis: Analysis): Iterable<Fault> {
  const { tree, flow } = analysis;
  const areObjects = (origins: Node[]) => origins.length > 0 && !origins.includes(OTHER);
  const isOnly = (node: Node, ofState: boolean): boolean => {
    const roots = [...analysis.rootsOf(node)];
    return roots.length > 0 && roots.every((root) => (root === "state") === ofState);
  };
  const clash = (kept: Node, constant: Node, origins = flow.originsOf(constant)): boolean =>
    areObjects(origins) && isOnly(constant, false) && isOnly(kept, true);
  const fault = (at: Node): Fault => ({
    at,
    rule: "identity",
    problem: "The state is compared with a constant object, but after a rollback it holds a copy.",
    fix: "Keep a name or an index in the state, and compare that.",
  });

  for (const at of tree.all("BinaryExpression")) {
    if (!/^[=!]==?$/.test(at.operator)) continue;
    if (clash(at.left, at.right) || clash(at.right, at.left)) yield fault(at);
  }
  for (const { discriminant, cases } of tree.all("SwitchStatement")) {
    for (const { test } of cases) if (test && clash(discriminant, test)) yield fault(test);
  }
  for (const at of tree.all("CallExpression")) {
    const [method, sought] = [methodCall(at), at.arguments[0]];
    if (!(method && sought && /^(includes|indexOf|lastIndexOf|has|get)$/.test(method.name)))
      continue;
    const { receiver, name } = method;
    if (flow.functionsOf(at.callee).length) continue;
    const isKeyed = name === "has" || name === "get";
    const elements = !isKeyed ? flow.membersOf(flow.originsOf(receiver), undefined) : [];
    if (clash(receiver, sought) || clash(sought, receiver, elements)) yield fault(at);
  }
}
