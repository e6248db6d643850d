// When each function may run. One function can be in several phases.
import type { Node } from "estree";
import type { Flow } from "./flow.ts";
import { append, isFunction, keyOf, type Tree } from "./tree.ts";

export interface Phases {
  /** As the module loads. */
  readonly module: ReadonlySet<Node>;
  /** In the game's `load`. */
  readonly load: ReadonlySet<Node>;
  /** In a match. */
  readonly play: ReadonlySet<Node>;
  /** Those that Rollroom passes the state to. */
  readonly hooks: readonly Node[];
  /** `roots`, and all the functions that they may call. */
  calledBy(roots: Iterable<Node>): Set<Node>;
}

/** What the bundler wraps a CommonJS module in, and one that is imported on demand. */
const WRAPPER = /^__(commonJS|esm)\d*$/;
const TAKES_STATE = /^(step|on(Join|Leave|Command|Event)|afterRestore)$/;
const IMPLICIT_METHODS = ["constructor", "toString", "valueOf", "toJSON", "next"];

/** The bundler keeps a class whole, with a `draw` that only the page calls. */
function unusedMethods(tree: Tree): Set<Node> {
  const named = new Set<unknown>([
    ...IMPLICIT_METHODS,
    ...tree.all("MemberExpression", "Property").map(keyOf),
    ...tree.all("Literal").map(({ value }) => value),
  ]);
  const methods = tree
    .all("MethodDefinition")
    .filter((it) => !(it.computed || named.has(keyOf(it))));
  return new Set(methods.map(({ value }) => value));
}

function reach(roots: Iterable<Node>, ...graphs: Map<Node, Node[]>[]): Set<Node> {
  const reached = new Set(roots);
  for (const node of reached) {
    for (const graph of graphs) for (const next of graph.get(node) ?? []) reached.add(next);
  }
  return reached;
}

export function phasesOf(tree: Tree, flow: Flow): Phases {
  const calls = new Map<Node, Node[]>();
  for (const [callee, sites] of flow.calls) {
    for (const { at } of sites) append(calls, tree.ownerOf(at), callee);
  }
  /** The functions that each one hands to something else, which may well call them. */
  const passes = new Map<Node, Node[]>();
  const modules: Node[] = [tree.program];
  for (const call of tree.all("CallExpression", "NewExpression")) {
    for (const argument of call.arguments) {
      for (const fn of flow.functionsOf(argument)) append(passes, tree.ownerOf(call), fn);
      if (call.callee.type === "Identifier" && WRAPPER.test(call.callee.name)) {
        modules.push(...flow.membersOf([argument], undefined).filter(isFunction));
      }
    }
  }

  const module = reach(modules, calls);
  const hooksNamed = (names: RegExp): Node[] =>
    tree
      .all("Property")
      .filter((property) => names.test(keyOf(property) ?? "") && module.has(tree.ownerOf(property)))
      .flatMap(({ value }) => flow.functionsOf(value));
  const load = reach(hooksNamed(/^load$/), calls, passes);
  const hooks = hooksNamed(TAKES_STATE);

  const unused = unusedMethods(tree);
  const isUnused = (fn: Node): boolean =>
    unused.has(fn) || (fn !== tree.program && isUnused(tree.ownerOf(fn)));
  const all = tree.all(
    "FunctionDeclaration",
    "FunctionExpression",
    "ArrowFunctionExpression",
    "ClassExpression",
  );
  const forPage = reach(all.filter(isUnused), calls);
  // Whatever has no other use, Rollroom or a package may call in a match.
  const rest = all.filter((fn) => !(module.has(fn) || load.has(fn) || forPage.has(fn)));
  const play = reach([...hooks, ...hooksNamed(/^setup$/), ...rest], calls, passes);
  return { module, load, play, hooks, calledBy: (roots) => reach(roots, calls) };
}
