import { analyze, type Variable } from "eslint-scope";
import type { Function as FunctionNode, Node, Program } from "estree";

export type Of<Type extends Node["type"]> = Extract<Node, { type: Type }>;

export const isFunction = (node: Node): node is FunctionNode =>
  /^(Arrow)?Function(Expression|Declaration)$/.test(node.type);

export const isClass = (node: Node): node is Of<"ClassExpression" | "ClassDeclaration"> =>
  node.type === "ClassExpression" || node.type === "ClassDeclaration";

/** The name in `a.name`, `a["name"]` or `{ name: ... }`, unless it is only known at run time. */
export function keyOf(node: Node): string | undefined {
  const key = "property" in node ? node.property : "key" in node ? node.key : undefined;
  if (key?.type === "Literal") return String(key.value);
  return key && "name" in key && !Object(node).computed ? key.name : undefined;
}

/** The parts of `receiver.name(...)`. */
export function methodCall(node: Node): { receiver: Node; name: string } | undefined {
  if (node.type !== "CallExpression" || node.callee.type !== "MemberExpression") return undefined;
  return { receiver: node.callee.object, name: keyOf(node.callee) ?? "" };
}

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** A module's syntax, with each node's parent and each name's variable. */
export class Tree {
  readonly program: Program;
  readonly #byType = new Map<string, Node[]>();
  readonly #parents = new Map<Node, Node>();
  readonly #owners = new Map<Node, Node>();
  readonly #variables = new Map<Node, Variable>();
  /** Every use of a global. */
  readonly globals = new Set<Node>();

  constructor(program: Program) {
    this.program = program;
    this.#index(program, program);
    const options = { ecmaVersion: 2022, sourceType: "module", ignoreEval: true } as const;
    for (const { references, variables } of analyze(program, options).scopes) {
      for (const variable of variables) {
        for (const name of variable.identifiers) this.#variables.set(name, variable);
      }
      for (const { identifier, resolved } of references) {
        if (resolved) this.#variables.set(identifier as Node, resolved);
        else this.globals.add(identifier as Node);
      }
    }
  }

  #index(node: Node, owner: Node): void {
    append(this.#byType, node.type, node);
    this.#owners.set(node, owner);
    const isField = node.type === "PropertyDefinition" && !node.static;
    const inner = isFunction(node) ? node : isField ? this.parentOf(this.parentOf(node)) : owner;
    for (const child of Object.values(node).flat()) {
      if (typeof child?.type !== "string") continue;
      this.#parents.set(child, node);
      this.#index(child, inner);
    }
  }

  all<Type extends Node["type"]>(...types: Type[]): Of<Type>[] {
    return types.flatMap((type) => (this.#byType.get(type) ?? []) as Of<Type>[]);
  }

  parentOf(node: Node): Node {
    return this.#parents.get(node) ?? this.program;
  }

  /** What runs `node`: a function, the program, or for an instance's field its class. */
  ownerOf(node: Node): Node {
    return this.#owners.get(node) ?? this.program;
  }

  variableOf(node: Node): Variable | undefined {
    return this.#variables.get(node);
  }

  /** The expression behind a name that is given its value once, or else `node` itself. */
  valueOf(node: Node): Node {
    const seen = new Set<Node>();
    let at = node;
    while (!seen.has(at)) {
      seen.add(at);
      const writes = this.variableOf(at)?.references.filter((use) => use.isWrite());
      const parent = writes?.length === 1 && this.parentOf(writes[0]?.identifier as Node);
      if (parent && parent.type === "VariableDeclarator" && parent.init) at = parent.init;
    }
    return at;
  }

  /** `Math` for `Math`, for `globalThis.Math`, and for a constant that holds one of those. */
  globalOf(node: Node, depth = 0): string | undefined {
    const value = this.valueOf(node);
    if (value.type === "Identifier") return this.globals.has(value) ? value.name : undefined;
    if (value.type !== "MemberExpression" || depth > 1) return undefined;
    return isGlobalObject(this.globalOf(value.object, depth + 1)) ? keyOf(value) : undefined;
  }

  /** `Math.sin` for that member of a global. */
  memberOfGlobal(node: Node): string | undefined {
    const global = node.type === "MemberExpression" && this.globalOf(node.object);
    return global ? `${global}.${keyOf(node)}` : undefined;
  }
}

export const isGlobalObject = (name: string | undefined): boolean =>
  ["globalThis", "window", "self", "global"].includes(name as string);
