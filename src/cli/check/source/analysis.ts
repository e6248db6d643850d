import type { Variable } from "eslint-scope";
import type { Node, Program } from "estree";
import { Flow, type Source } from "./flow.ts";
import { type Phases, phasesOf } from "./phases.ts";
import { methodCall, Tree } from "./tree.ts";

/** What a rule reports. */
export interface Fault {
  readonly at: Node;
  readonly rule: string;
  readonly problem: string;
  readonly fix: string;
  /** It does no harm while a single machine runs the game. */
  readonly acrossEngines?: boolean;
  /** A declaration, where one waiver covers all the faults that come of it. */
  readonly declared?: Node | undefined;
}

export type Rule = (analysis: Analysis) => Iterable<Fault>;

/** Methods that give a collection's items, and how many levels of new containers they wrap them in. */
const FRESH_LEVELS = new Map(
  Object.entries({
    get: 0,
    at: 0,
    find: 0,
    findLast: 0,
    values: 1,
    filter: 1,
    slice: 1,
    entries: 2,
  }),
);

/** What the rules know of a game's source. */
export class Analysis {
  readonly tree: Tree;
  readonly flow: Flow;
  readonly phases: Phases;
  /** The parameters that Rollroom passes the state to. */
  readonly #states: ReadonlySet<Node>;

  constructor(program: Program) {
    this.tree = new Tree(program);
    this.flow = new Flow(this.tree);
    this.phases = phasesOf(this.tree, this.flow);
    this.#states = new Set(this.phases.hooks.map((hook) => Object(hook).params[0]));
  }

  runs(node: Node, ...phases: ("module" | "load" | "play")[]): boolean {
    return phases.some((phase) => this.phases[phase].has(this.tree.ownerOf(node)));
  }

  /** It lasts from frame to frame: a module's variable, or a closure's that was made at load. */
  outlivesFrames({ defs: [definition] }: Variable): boolean {
    if (!definition || definition.type === "ImportBinding") return false;
    const isOwnName = definition.type === "FunctionName";
    return !this.runs(isOwnName ? definition.node : definition.name, "play");
  }

  /** What the value of `node` is, or is a part of: lasting variables, and the game's state. */
  rootsOf(node: Node): Set<Variable | "state"> {
    const { tree, flow } = this;
    const roots = new Set<Variable | "state">();
    /** Each expression that holds the value, and how many steps down. */
    const holders = new Map([[node, 0]]);
    for (const [at, depth] of holders) {
      const add = (holder: Node, steps: number): void => {
        if (!holders.has(holder)) holders.set(holder, depth + steps);
      };
      const follow = (sources: Source[]): void => {
        for (const { from, keys, call } of sources) {
          if (!call || this.runs(call, "play")) add(from, keys.length);
        }
      };
      const variable = tree.variableOf(at);
      const method = methodCall(at);
      if (variable && this.outlivesFrames(variable)) roots.add(variable);
      else if (variable?.defs[0]) {
        const { name } = variable.defs[0];
        // After `copy = { ...copy }`, a name no longer is what it began as.
        if (variable.references.some((use) => use.isWrite() && use.identifier !== name)) continue;
        if (this.#isState(name)) roots.add("state");
        follow(flow.sourcesOf(name));
      } else if (at.type === "ThisExpression") follow(flow.receiversOf(at));
      else if (at.type === "MemberExpression") add(at.object, 1);
      else if (at.type === "ChainExpression") add(at.expression, 0);
      else if (at.type === "CallExpression" && method && !flow.functionsOf(at.callee).length) {
        const fresh = FRESH_LEVELS.get(method.name) ?? Infinity;
        const source = tree.globalOf(method.receiver) ? at.arguments[0] : method.receiver;
        if (source && depth >= fresh) add(source, 1 - fresh);
      }
    }
    return roots;
  }

  #isState(name: Node): boolean {
    const parent = this.tree.parentOf(name);
    const isPart = parent.type === "Property" || parent.type === "ObjectPattern";
    return this.#states.has(name) || (isPart && this.#isState(parent));
  }
}
