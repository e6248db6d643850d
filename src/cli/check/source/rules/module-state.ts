// What a frame leaves outside the state is neither rolled back nor sent to a player who joins.
import type { Variable } from "eslint-scope";
import type { Node } from "estree";
import type { Analysis, Fault } from "../analysis.ts";
import { keyOf, methodCall } from "../tree.ts";

const CHANGES_ARRAY = /^(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin)$/;
/** Many classes have these, and not all change anything: a vector's `add` may make a new one. */
const CHANGES_COLLECTION = /^(set|add|delete|clear)$/;
const CHANGES_ARGUMENT = /^(Object\.(assign|defineProperty)|Reflect\.(set|deleteProperty))$/;

/** The objects whose members a pattern or an operator assigns to. */
function objectsIn(target: Node | null): Node[] {
  if (target?.type === "MemberExpression") return [target.object];
  if (target?.type === "ChainExpression") return objectsIn(target.expression);
  if (target?.type === "ArrayPattern") return target.elements.flatMap(objectsIn);
  if (target?.type === "ObjectPattern") return target.properties.flatMap(objectsIn);
  return target?.type === "Property" ? objectsIn(target.value) : [];
}

/** Every expression whose object is changed. */
function* changed({ tree, flow }: Analysis): Iterable<Node> {
  for (const { left } of tree.all("AssignmentExpression")) yield* objectsIn(left);
  for (const { operator, argument } of tree.all("UpdateExpression", "UnaryExpression")) {
    if (/^(\+\+|--|delete)$/.test(operator)) yield* objectsIn(argument);
  }
  const isBuiltIn = (origin: Node) =>
    origin.type === "NewExpression" && tree.globalOf(origin.callee) !== undefined;
  for (const call of tree.all("CallExpression")) {
    const method = methodCall(call);
    if (!method || flow.functionsOf(call.callee).length) continue;
    const { name, receiver } = method;
    const isShuffle = name === "shuffle" && (keyOf(receiver) ?? Object(receiver).name) === "random";
    if (isShuffle || CHANGES_ARGUMENT.test(tree.memberOfGlobal(call.callee) ?? "")) {
      yield* call.arguments.slice(0, 1);
    } else if (CHANGES_ARRAY.test(name)) yield receiver;
    else if (CHANGES_COLLECTION.test(name) && flow.originsOf(receiver).some(isBuiltIn)) {
      yield receiver;
    }
  }
}

const fault = (at: Node, { identifiers }: Variable): Fault => ({
  at,
  rule: "module-state",
  declared: identifiers[0],
  problem: "A frame changes something outside the state, which no rollback or snapshot covers.",
  fix: "Move it into the state. If it is scratch space or a pure cache, waive its declaration.",
});

export function* moduleState(analysis: Analysis): Iterable<Fault> {
  const { tree } = analysis;
  for (const variable of new Set(tree.all("Identifier").map((name) => tree.variableOf(name)))) {
    if (!(variable && analysis.outlivesFrames(variable))) continue;
    for (const use of variable.references) {
      const at = use.identifier as Node;
      if (use.isWrite() && analysis.runs(at, "play")) yield fault(at, variable);
    }
  }
  for (const at of changed(analysis)) {
    if (!analysis.runs(at, "play")) continue;
    for (const root of analysis.rootsOf(at)) if (root !== "state") yield fault(at, root);
  }
}
