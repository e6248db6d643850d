// Which function a call may reach, and which literal a name may hold. It takes no account of order
// or conditions, and gives up on what it cannot see: the sync test is there for that.
import type { Node } from "estree";
import { append, isClass, isFunction, keyOf, methodCall, type Of, type Tree } from "./tree.ts";

/** A value is `from`, or is reached from it by `keys`. An `undefined` key is any element. */
export interface Source {
  readonly from: Node;
  readonly keys: readonly (string | undefined)[];
  /** The call that passes it, if it is an argument. */
  readonly call?: Node;
}

export interface Call {
  readonly at: Node;
  readonly receiver: Node | undefined;
  readonly args: readonly Source[];
}

/** A primitive, or whatever cannot be followed. */
export const OTHER: Node = { type: "EmptyStatement" };

const MAX_ROUNDS = 6;
const MAX_DEPTH = 200;
const CALLS_WITH_ELEMENT = /^(forEach|map|flatMap|filter|some|every|find(Last)?(Index)?)$/;
const CALLS_BACK = /^(from|reduce(Right)?|sort|toSorted|groupBy|replace(All)?|then|catch|finally)$/;

export class Flow {
  readonly #tree: Tree;
  readonly #returns = new Map<Node, Node[]>();
  #calls = new Map<Node, Call[]>();
  #known = new Map<unknown, Node[]>();
  #depth = 0;

  constructor(tree: Tree) {
    this.#tree = tree;
    for (const node of tree.all("ReturnStatement")) {
      append(this.#returns, tree.ownerOf(node), node.argument ?? OTHER);
    }
    // Each round's calls feed parameters, through which the next round finds more calls.
    for (let round = 0, count = -1; round < MAX_ROUNDS; round++) {
      const calls = new Map<Node, Call[]>();
      const found = tree.all("CallExpression", "NewExpression").flatMap((at) => this.#reach(at));
      for (const [callee, call] of found) append(calls, callee, call);
      this.#calls = calls;
      this.#known = new Map();
      if (found.length === count) break;
      count = found.length;
    }
  }

  /** The calls of each function, and the `new`s of each class. */
  get calls(): ReadonlyMap<Node, readonly Call[]> {
    return this.#calls;
  }

  returnsOf(fn: Node): Node[] {
    if (isFunction(fn) && fn.body.type !== "BlockStatement") return [fn.body];
    return this.#returns.get(fn) ?? [];
  }

  functionsOf(node: Node): Node[] {
    return this.originsOf(node).filter(isFunction);
  }

  /** The functions, classes, object and array literals and `new`s that `node` may be, or OTHER. */
  originsOf(node: Node): Node[] {
    const key = this.#tree.variableOf(node) ?? node;
    const known = this.#known.get(key);
    if (known || this.#depth > MAX_DEPTH) return known ?? [OTHER];
    this.#known.set(key, []);
    this.#depth++;
    const origins = [...new Set(this.#origins(node))];
    this.#depth--;
    this.#known.set(key, origins);
    return origins;
  }

  /** The values under `key` in any of `objects`. */
  membersOf(objects: readonly Node[], key: string | undefined): Node[] {
    const seen = new Set<Node>();
    const lookUp = (object: Node, ofInstance = false): Node[] => {
      if (seen.has(object)) return [];
      seen.add(object);
      const within = (node: Node, instance = false) =>
        this.originsOf(node).flatMap((origin) => lookUp(origin, instance));
      const read = (part: Node | null): Node[] => {
        if (part?.type === "SpreadElement") return within(part.argument);
        if (!(part && "key" in part)) return this.originsOf(part ?? OTHER);
        const value = Object(part).kind === "get" ? OTHER : (part.value ?? OTHER);
        return !key || keyOf(part) === key ? this.originsOf(value) : [];
      };
      if (object.type === "ObjectExpression") return object.properties.flatMap(read);
      if (object.type === "NewExpression") return within(object.callee, true);
      if (isClass(object)) {
        const own = object.body.body.filter((part) => Object(part).static === !ofInstance);
        const found = own.flatMap(read);
        return found.length || !object.superClass ? found : within(object.superClass, ofInstance);
      }
      const isIndex = !key || /^\d+$/.test(key);
      return object.type === "ArrayExpression" && isIndex ? object.elements.flatMap(read) : [OTHER];
    };
    return [...new Set(objects.flatMap((object) => lookUp(object)))];
  }

  /** What a name or a pattern is given, where it is declared or assigned. */
  sourcesOf(target: Node): Source[] {
    const tree = this.#tree;
    const parent = tree.parentOf(target);
    const whole = (from: Node): Source[] => [{ from, keys: [] }];
    const partOf = (pattern: Node, key?: string): Source[] =>
      this.sourcesOf(pattern).map((source) => ({ ...source, keys: [...source.keys, key] }));
    if (parent.type === "AssignmentExpression") return whole(parent.right);
    if (parent.type === "AssignmentPattern")
      return [...whole(parent.right), ...this.sourcesOf(parent)];
    if (parent.type === "Property") return partOf(tree.parentOf(parent), keyOf(parent));
    if (parent.type === "ArrayPattern") return partOf(parent);
    if (parent.type === "VariableDeclarator") {
      const loop = tree.parentOf(tree.parentOf(parent));
      if (parent.init) return whole(parent.init);
      return loop.type === "ForOfStatement" ? [{ from: loop.right, keys: [undefined] }] : [];
    }
    const index = isFunction(parent) ? parent.params.indexOf(target as never) : -1;
    if (index < 0) return whole(isFunction(parent) || isClass(parent) ? parent : OTHER);
    return (this.#calls.get(parent) ?? []).flatMap(({ at, args }) =>
      args[index] ? [{ ...args[index], call: at }] : [],
    );
  }

  /** What the `this` at `node` is given. */
  receiversOf(node: Node): Source[] {
    let owner = this.#tree.ownerOf(node);
    while (owner.type === "ArrowFunctionExpression") owner = this.#tree.ownerOf(owner);
    return (this.#calls.get(owner) ?? []).flatMap(({ at, receiver }) =>
      receiver ? [{ from: receiver, keys: [], call: at }] : [],
    );
  }

  #origins(node: Node): Node[] {
    const any = (nodes: Node[]) => nodes.flatMap((it) => this.originsOf(it));
    const valuesOf = (sources: Source[]) =>
      sources.flatMap(({ from, keys }) =>
        keys.reduce((objects, key) => this.membersOf(objects, key), this.originsOf(from)),
      );
    switch (node.type) {
      case "Identifier": {
        const variable = this.#tree.variableOf(node);
        if (!variable) return [OTHER];
        const writes = variable.references.filter((use) => use.isWrite());
        const targets = new Set([...variable.identifiers, ...writes.map((use) => use.identifier)]);
        return valuesOf([...targets].flatMap((target) => this.sourcesOf(target as Node)));
      }
      case "ThisExpression":
        return valuesOf(this.receiversOf(node));
      case "MemberExpression":
        return this.membersOf(this.originsOf(node.object), keyOf(node));
      case "ChainExpression":
        return any([node.expression]);
      case "ConditionalExpression":
        return any([node.consequent, node.alternate]);
      case "LogicalExpression":
        return any([node.left, node.right]);
      case "CallExpression": {
        const isFreeze = this.#tree.memberOfGlobal(node.callee) === "Object.freeze";
        if (isFreeze) return any(node.arguments);
        const method = methodCall(node);
        if (method?.name === "bind") return any([method.receiver]);
        const returned = this.functionsOf(node.callee).flatMap((fn) => this.returnsOf(fn));
        return returned.length ? any(returned) : [OTHER];
      }
      default: {
        const isObject = /^(Object|Array|New)Expression$/.test(node.type);
        return [isObject || isFunction(node) || isClass(node) ? node : OTHER];
      }
    }
  }

  #reach(at: Of<"CallExpression" | "NewExpression">): [Node, Call][] {
    const method = methodCall(at);
    const args = at.arguments.map((from) => ({ from, keys: [] }));
    if (at.type === "NewExpression" && this.#tree.globalOf(at.callee) !== "Promise") {
      const constructors = this.membersOf([at], "constructor");
      const callees = [...this.originsOf(at.callee), ...constructors].filter((it) => it !== OTHER);
      return callees.map((callee) => [callee, { at, receiver: at, args }]);
    }
    const callees = this.functionsOf(at.callee);
    if (callees.length) return callees.map((fn) => [fn, { at, receiver: method?.receiver, args }]);

    const element = method && CALLS_WITH_ELEMENT.test(method.name) && method.receiver;
    if (!(element || CALLS_BACK.test(method?.name ?? "") || at.type === "NewExpression")) return [];
    const passed = element ? [{ from: element, keys: [undefined] }] : [];
    return at.arguments
      .flatMap((argument) => this.functionsOf(argument))
      .map((fn) => [fn, { at, receiver: undefined, args: passed }]);
  }
}
