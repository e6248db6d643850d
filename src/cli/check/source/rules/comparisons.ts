// Comparisons whose answer depends on the engine, or on whether the state was ever copied.
import type { Node } from "estree";
import type { Analysis, Fault } from "../analysis.ts";
import { OTHER } from "../flow.ts";
import { keyOf, methodCall } from "../tree.ts";

const isTest = (node: Node): boolean =>
  node.type === "BinaryExpression" && /^([<>]=?|[=!]==?)$/.test(node.operator);

export function* comparators({ tree, flow, phases }: Analysis): Iterable<Fault> {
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
