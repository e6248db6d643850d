// Just enough of a module's syntax to find its uses of `Math`, in JavaScript, TypeScript or JSX.
import { type ParserPlugin, parse } from "@babel/parser";
import type { Node } from "@babel/types";

/** A node, with the way back to the module. */
export interface Path {
  readonly node: Node;
  /** The field of the parent that holds it. */
  readonly field: string;
  readonly parent: Path | undefined;
}

/** Syntax that only TypeScript sees. */
const CASTS = new Set([
  "TSAsExpression",
  "TSSatisfiesExpression",
  "TSNonNullExpression",
  "TSTypeAssertion",
]);

/** Where an expression's value is passed on, as `PARENT.FIELD`. */
const PASSES_ON =
  /\.(init|arguments|consequent|alternate)$|^(Assignment\w+\.right|LogicalExpression\.\w+|(Array|Sequence)Expression\.\w+|ReturnStatement\.argument|ArrowFunctionExpression\.body|ExportDefaultDeclaration\.declaration|Class\w*Property\.value)$/;

/**
 * Every node of a module.
 *
 * @throws a `SyntaxError`
 */
export function pathsOf(code: string, file: string): Path[] {
  const plugins: ParserPlugin[] = ["decorators", "decoratorAutoAccessors"];
  if (/\.[cm]?tsx?$/.test(file)) plugins.push("typescript");
  if (!/\.[cm]?ts$/.test(file)) plugins.push("jsx");
  const { program } = parse(code, {
    plugins,
    sourceType: "unambiguous",
    errorRecovery: true,
    attachComment: false,
  });
  const paths: Path[] = [{ node: program, field: "", parent: undefined }];
  const add = (node: Node | null, field: string, parent: Path): void => {
    if (!node?.type) return;
    paths.push(CASTS.has(parent.node.type) ? { ...parent, node } : { node, field, parent });
  };
  for (const path of paths) {
    for (const field in path.node) {
      const value = Object(path.node)[field];
      if (Array.isArray(value)) for (const node of value) add(node, field, path);
      else if (typeof value === "object") add(value, field, path);
    }
  }
  return paths;
}

/** The name in `a.name`, `a["name"]` or `{ name: ... }`, unless it is only known at run time. */
export function nameOf(node: Node | undefined): string | undefined {
  const { property, key = property, computed } = Object(node);
  return key?.type === "StringLiteral" ? key.value : computed ? undefined : key?.name;
}

/** Whether the value goes somewhere, as opposed to being called, tested or assigned to. */
export function isPassedOn({ field, parent }: Path): boolean {
  if (parent?.node.type === "ObjectProperty") {
    const isLiteral = parent.parent?.node.type === "ObjectExpression";
    return isLiteral && field === "value" && !parent.node.shorthand;
  }
  if (field === "object") return nameOf(parent?.node) === "bind";
  return PASSES_ON.test(`${parent?.node.type}.${field}`);
}

/** What the value is declared as or assigned to. */
export function targetOf({ field, parent }: Path): Node | undefined {
  const { type, id, left } = Object(parent?.node);
  if (field === "init") return id;
  return field === "right" && type.startsWith("Assignment") ? left : undefined;
}

export function startsStatement({ node, parent }: Path): boolean {
  for (let at = parent; at && at.node.start === node.start; at = at.parent) {
    if (at.node.type === "ExpressionStatement") return true;
  }
  return false;
}
